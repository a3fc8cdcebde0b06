//! Algorithms that are sequential by nature, on slices.

pub mod codec;
pub mod ctc;
#[cfg(test)]
mod draws;
pub mod hash;
pub mod linalg;
pub mod npy;
mod real;
pub mod shape_info;
pub mod sparse;
pub mod suppression;
pub mod word2vec;

pub use real::Real;
