//! A checked array API over any device.
