//! The four types that the CPU computes in, and their casts from and to the stored types.

use nd4j_core::{Element, Scalar};

/// `f32`, `f64`, `i64` or `u64`. Integer arithmetic wraps.
pub(crate) trait Number: Element + PartialOrd {
    /// The type that sums of this one are kept in.
    type Wide: Number;

    const ZERO: Self;
    const ONE: Self;
    const LEAST: Self;
    const GREATEST: Self;

    fn from_f32(value: f32) -> Self;
    fn from_f64(value: f64) -> Self;
    fn from_i32(value: i32) -> Self;
    fn from_i64(value: i64) -> Self;
    fn from_u64(value: u64) -> Self;
    fn to_f32(self) -> f32;
    fn to_f64(self) -> f64;
    /// Floats saturate, and NaN is zero; integers wrap.
    fn to_i32(self) -> i32;
    fn to_i64(self) -> i64;
    fn to_u64(self) -> u64;
    fn widen(self) -> Self::Wide;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// An integer divided by zero is zero here: callers refuse it first.
    fn divided(self, other: Self) -> Self;

    #[inline(always)]
    fn from_bool(value: bool) -> Self {
        if value { Self::ONE } else { Self::ZERO }
    }

    #[inline(always)]
    fn from_scalar(value: Scalar) -> Self {
        match value {
            Scalar::Real(value) => Self::from_f64(value),
            Scalar::Integer(value) => Self::from_i64(value),
        }
    }

    #[inline(always)]
    #[expect(clippy::eq_op, reason = "only NaN differs from itself")]
    fn is_nan(self) -> bool {
        self != self
    }

    /// NaN if either is.
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        if (self < other) | self.is_nan() { self } else { other }
    }

    /// NaN if either is.
    #[inline(always)]
    fn greatest(self, other: Self) -> Self {
        if (self > other) | self.is_nan() { self } else { other }
    }
}

/// Writes `#[inline(always)]` functions from their one-line bodies.
macro_rules! inlined {
    ($(fn $name:ident $parameters:tt -> $result:ty = $body:expr;)+) => {
        $(#[inline(always)]
        fn $name $parameters -> $result {
            $body
        })+
    };
}

macro_rules! casts {
    ($wide:ty) => {
        type Wide = $wide;

        const ZERO: Self = 0 as Self;
        const ONE: Self = 1 as Self;

        inlined! {
            fn from_f32(value: f32) -> Self = value as Self;
            fn from_f64(value: f64) -> Self = value as Self;
            fn from_i32(value: i32) -> Self = value as Self;
            fn from_i64(value: i64) -> Self = value as Self;
            fn from_u64(value: u64) -> Self = value as Self;
            fn to_f32(self) -> f32 = self as f32;
            fn to_f64(self) -> f64 = self as f64;
            fn widen(self) -> $wide = self as $wide;
        }
    };
}

macro_rules! float {
    ($float:ty) => {
        impl Number for $float {
            const LEAST: Self = Self::NEG_INFINITY;
            const GREATEST: Self = Self::INFINITY;

            casts!(f64);

            inlined! {
                fn to_i32(self) -> i32 = saturate(self.into());
                fn to_i64(self) -> i64 = saturate_long(self.into());
                fn to_u64(self) -> u64 = if self < 0.0 { self as i64 as u64 } else { self as u64 };
                fn plus(self, other: Self) -> Self = self + other;
                fn minus(self, other: Self) -> Self = self - other;
                fn times(self, other: Self) -> Self = self * other;
                fn divided(self, other: Self) -> Self = self / other;
            }
        }
    };
}

macro_rules! integer {
    ($integer:ty) => {
        impl Number for $integer {
            const LEAST: Self = Self::MIN;
            const GREATEST: Self = Self::MAX;

            casts!($integer);

            inlined! {
                fn to_i32(self) -> i32 = self as i32;
                fn to_i64(self) -> i64 = self as i64;
                fn to_u64(self) -> u64 = self as u64;
                fn plus(self, other: Self) -> Self = self.wrapping_add(other);
                fn minus(self, other: Self) -> Self = self.wrapping_sub(other);
                fn times(self, other: Self) -> Self = self.wrapping_mul(other);
                fn divided(self, other: Self) -> Self = if other == 0 { 0 } else { self.wrapping_div(other) };
            }
        }
    };
}

float!(f32);
float!(f64);
integer!(i64);
integer!(u64);

/// `value as i32`, in a form that vectorises.
#[inline(always)]
fn saturate(value: f64) -> i32 {
    let bounded = if value.is_nan() { 0.0 } else { value.clamp(i32::MIN.into(), i32::MAX.into()) };
    // SAFETY: the value is not NaN, and lies within the range of `i32`.
    unsafe { bounded.to_int_unchecked() }
}

/// `value as i64`, in a form that vectorises.
#[inline(always)]
fn saturate_long(value: f64) -> i64 {
    let fits = value.abs() < -(i64::MIN as f64);
    // SAFETY: a value that fits is not NaN, and lies within the range of `i64`.
    let whole = unsafe { if fits { value } else { 0.0 }.to_int_unchecked() };
    let bound = if value > 0.0 { i64::MAX } else { i64::MIN };
    if fits | value.is_nan() { whole } else { bound }
}

/// Evaluates `$body` with `$number` as the Rust type of a [`Compute`](nd4j_core::expr::Compute).
macro_rules! with_number {
    ($compute:expr, $number:ident => $body:expr) => {
        match $compute {
            nd4j_core::expr::Compute::F32 => {
                type $number = f32;
                $body
            }
            nd4j_core::expr::Compute::F64 => {
                type $number = f64;
                $body
            }
            nd4j_core::expr::Compute::I64 => {
                type $number = i64;
                $body
            }
            nd4j_core::expr::Compute::U64 => {
                type $number = u64;
                $body
            }
        }
    };
}

/// Evaluates `$body` with `$word` as the unsigned integer of `$bytes` bytes, for code that only moves elements.
macro_rules! with_word {
    ($bytes:expr, $word:ident => $body:expr) => {
        match $bytes {
            1 => {
                type $word = u8;
                $body
            }
            2 => {
                type $word = u16;
                $body
            }
            4 => {
                type $word = u32;
                $body
            }
            _ => {
                type $word = u64;
                $body
            }
        }
    };
}

pub(crate) use {inlined, with_number, with_word};
