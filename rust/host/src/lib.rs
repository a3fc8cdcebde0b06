//! Algorithms that are sequential by nature, on slices.
//!
//! [`linalg`] has the decompositions and the BLAS kernels; [`ctc`], [`word2vec`], [`suppression`] and [`sparse`] the
//! searches and updates; and [`npy`], [`codec`], [`shape_info`] and [`hash`] the formats that ND4J and NumPy lay down.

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
