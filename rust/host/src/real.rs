//! The types in which host code computes.

use std::ops::{AddAssign, Mul};

use nd4j_core::Element;

/// `f32` or `f64`.
pub trait Real: Element + Into<f64> + AddAssign + Mul<Output = Self> {
    /// The distance from 1 to the next number.
    const EPSILON: f64;

    /// The nearest number to `value`.
    fn nearest(value: f64) -> Self;
}

impl Real for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;

    #[inline]
    fn nearest(value: f64) -> f32 {
        value as f32
    }
}

impl Real for f64 {
    const EPSILON: f64 = f64::EPSILON;

    #[inline]
    fn nearest(value: f64) -> f64 {
        value
    }
}
