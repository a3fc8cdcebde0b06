//! The CPU device, on SIMD and rayon.
