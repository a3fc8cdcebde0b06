//! Algorithms that are sequential by nature, on slices.

pub mod hash;
pub mod npy;
