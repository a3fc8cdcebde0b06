//! A single number.

/// A number that keeps 64-bit integers exact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Real(f64),
    /// An integer. UINT64 values above `i64::MAX` are held by their bits.
    Integer(i64),
}

impl From<f64> for Scalar {
    #[inline]
    fn from(value: f64) -> Scalar {
        Scalar::Real(value)
    }
}

impl From<i64> for Scalar {
    #[inline]
    fn from(value: i64) -> Scalar {
        Scalar::Integer(value)
    }
}
