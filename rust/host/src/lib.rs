//! Algorithms that are sequential by nature, on slices.
