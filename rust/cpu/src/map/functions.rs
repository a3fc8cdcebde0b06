//! The loop for each function of the expression language, on dense slices.

use nd4j_core::expr::{Binary, Ternary, Unary};

use crate::math::{self, Real, special};
use crate::number::{Number, inlined};
use crate::simd::vectorised;

/// A compute type's loops. All slices have one length.
pub(crate) trait Functions: Number {
    fn unary(function: Unary, output: &mut [Self], x: &[Self]);

    /// Returns false if an integer was divided by zero.
    fn binary(function: Binary, output: &mut [Self], x: &[Self], y: &[Self]) -> bool;

    fn ternary(function: Ternary, output: &mut [Self], x: &[Self], y: &[Self], z: &[Self]);

    fn fill(output: &mut [Self], value: Self) {
        vectorised(
            #[inline(always)]
            || output.fill(value),
        );
    }
}

/// The loops are macros, since a closure as large as `exp` would not be inlined, and so not vectorised.
macro_rules! each {
    ($output:ident, |$x:ident| $body:expr) => {
        for (result, &$x) in $output.iter_mut().zip($x) {
            *result = $body;
        }
    };
    ($output:ident, |$x:ident, $y:ident| $body:expr) => {
        for ((result, &$x), &$y) in $output.iter_mut().zip($x).zip($y) {
            *result = $body;
        }
    };
    ($output:ident, |$x:ident, $y:ident, $z:ident| $body:expr) => {
        for (((result, &$x), &$y), &$z) in $output.iter_mut().zip($x).zip($y).zip($z) {
            *result = $body;
        }
    };
}

/// A unary function that goes through DOUBLE, one value at a time.
fn slow_unary(function: Unary) -> fn(f64) -> f64 {
    match function {
        Unary::Neg => |x| -x,
        Unary::Abs => f64::abs,
        Unary::Sign => f64::signum,
        Unary::Floor => f64::floor,
        Unary::Ceil => f64::ceil,
        Unary::Trunc => f64::trunc,
        Unary::Round => f64::round,
        Unary::Rint => f64::round_ties_even,
        Unary::Sqrt => f64::sqrt,
        Unary::Exp => f64::exp,
        Unary::Expm1 => f64::exp_m1,
        Unary::Log => f64::ln,
        Unary::Log1p => f64::ln_1p,
        Unary::Sigmoid => math::sigmoid,
        Unary::Tanh => f64::tanh,
        Unary::Erf => libm::erf,
        Unary::Erfc => libm::erfc,
        Unary::Sin => f64::sin,
        Unary::Cos => f64::cos,
        Unary::Tan => f64::tan,
        Unary::Asin => f64::asin,
        Unary::Acos => f64::acos,
        Unary::Atan => f64::atan,
        Unary::Sinh => f64::sinh,
        Unary::Cosh => f64::cosh,
        Unary::Asinh => libm::asinh,
        Unary::Acosh => libm::acosh,
        Unary::Atanh => libm::atanh,
        Unary::Lgamma => libm::lgamma,
        Unary::Digamma => special::digamma,
        Unary::CountOnes => |x| (x as i64).count_ones().into(),
    }
}

#[inline(never)]
fn through_double<T: Number>(function: Unary, output: &mut [T], x: &[T]) {
    let function = slow_unary(function);
    each!(output, |x| T::from_f64(function(x.to_f64())));
}

#[inline(never)]
fn pairs_through_double<T: Number>(function: fn(f64, f64) -> f64, output: &mut [T], x: &[T], y: &[T]) {
    each!(output, |x, y| T::from_f64(function(x.to_f64(), y.to_f64())));
}

/// Redoes the angles that are too large for the vectorised sine and cosine.
#[inline(always)]
fn mend_large_angles<T: Number + Real>(function: fn(f64) -> f64, output: &mut [T], x: &[T]) {
    let large = |x: T| x.abs() > T::of(T::TRIGONOMETRIC_LIMIT);
    if x.iter().fold(false, |any, &x| any | large(x)) {
        for (result, &x) in output.iter_mut().zip(x).filter(|(_, x)| large(**x)) {
            *result = T::from_f64(function(x.to_f64()));
        }
    }
}

/// What floats and integers do differently.
trait Division: Number {
    fn remainder(self, divisor: Self) -> Self;
    fn floor_divided(self, divisor: Self) -> Self;
    fn power(self, exponent: Self) -> Self;
    fn shifted_right(self, count: u32) -> Self;
    fn times_plus(self, factor: Self, addend: Self) -> Self;

    #[inline(always)]
    fn floor_remainder(self, divisor: Self) -> Self {
        let remainder = self.remainder(divisor);
        let opposed = remainder != Self::ZERO && (remainder < Self::ZERO) != (divisor < Self::ZERO);
        if opposed { remainder.plus(divisor) } else { remainder }
    }
}

#[inline(always)]
fn binary<T: Division>(function: Binary, output: &mut [T], x: &[T], y: &[T]) {
    match function {
        Binary::Add => each!(output, |x, y| x.plus(y)),
        Binary::Sub => each!(output, |x, y| x.minus(y)),
        Binary::Mul => each!(output, |x, y| x.times(y)),
        Binary::Div => each!(output, |x, y| x.divided(y)),
        Binary::Rem => each!(output, |x, y| x.remainder(y)),
        Binary::FloorDiv => each!(output, |x, y| x.floor_divided(y)),
        Binary::FloorMod => each!(output, |x, y| x.floor_remainder(y)),
        Binary::Pow => each!(output, |x, y| x.power(y)),
        Binary::Min => each!(output, |x, y| x.least(y)),
        Binary::Max => each!(output, |x, y| x.greatest(y)),
        Binary::Equal => each!(output, |x, y| T::from_bool(x == y)),
        Binary::NotEqual => each!(output, |x, y| T::from_bool(x != y)),
        Binary::Less => each!(output, |x, y| T::from_bool(x < y)),
        Binary::LessOrEqual => each!(output, |x, y| T::from_bool(x <= y)),
        Binary::BitAnd => each!(output, |x, y| T::from_i64(x.to_i64() & y.to_i64())),
        Binary::BitOr => each!(output, |x, y| T::from_i64(x.to_i64() | y.to_i64())),
        Binary::BitXor => each!(output, |x, y| T::from_i64(x.to_i64() ^ y.to_i64())),
        Binary::ShiftLeft => each!(output, |x, y| T::from_i64(x.to_i64().wrapping_shl(y.to_i64() as u32))),
        Binary::ShiftRight => each!(output, |x, y| x.shifted_right(y.to_i64() as u32)),
        Binary::Atan2 => pairs_through_double(f64::atan2, output, x, y),
        Binary::Igamma => pairs_through_double(|a, x| special::incomplete_gamma(a, x).0, output, x, y),
        Binary::Igammac => pairs_through_double(|a, x| special::incomplete_gamma(a, x).1, output, x, y),
        Binary::Zeta => pairs_through_double(special::zeta, output, x, y),
    }
}

#[inline(always)]
fn ternary<T: Division>(function: Ternary, output: &mut [T], x: &[T], y: &[T], z: &[T]) {
    match function {
        Ternary::Select => each!(output, |x, y, z| if x != T::ZERO { y } else { z }),
        Ternary::MulAdd => each!(output, |x, y, z| x.times_plus(y, z)),
        Ternary::Betainc => {
            each!(output, |x, y, z| T::from_f64(special::incomplete_beta(x.to_f64(), y.to_f64(), z.to_f64())));
        }
    }
}

/// The loops that have one form for every type, round the type's own `$unary`.
macro_rules! functions {
    ($number:ty, $unary:ident) => {
        impl Functions for $number {
            fn unary(function: Unary, output: &mut [Self], x: &[Self]) {
                vectorised(
                    #[inline(always)]
                    || $unary(function, output, x),
                );
            }

            fn binary(function: Binary, output: &mut [Self], x: &[Self], y: &[Self]) -> bool {
                vectorised(
                    #[inline(always)]
                    || binary(function, output, x, y),
                );
                let divides = matches!(function, Binary::Div | Binary::Rem | Binary::FloorDiv | Binary::FloorMod);
                !(divides && <Self as nd4j_core::Element>::DTYPE.is_integer() && y.contains(&Self::ZERO))
            }

            fn ternary(function: Ternary, output: &mut [Self], x: &[Self], y: &[Self], z: &[Self]) {
                vectorised(
                    #[inline(always)]
                    || ternary(function, output, x, y, z),
                );
            }
        }
    };
}

macro_rules! float {
    ($float:ty, $unary:ident, $power:path) => {
        #[inline(always)]
        fn $unary(function: Unary, output: &mut [$float], x: &[$float]) {
            match function {
                Unary::Neg => each!(output, |x| -x),
                Unary::Abs => each!(output, |x| x.abs()),
                Unary::Sign => each!(output, |x| if x.abs() > 0.0 { <$float>::ONE.copysign(x) } else { x }),
                Unary::Floor => each!(output, |x| x.floor()),
                Unary::Ceil => each!(output, |x| x.ceil()),
                Unary::Trunc => each!(output, |x| x.trunc()),
                Unary::Round => each!(output, |x| x.round()),
                Unary::Rint => each!(output, |x| x.round_ties_even()),
                Unary::Sqrt => each!(output, |x| x.sqrt()),
                Unary::Exp => each!(output, |x| math::exp(x)),
                Unary::Expm1 => each!(output, |x| math::expm1(x)),
                Unary::Log => each!(output, |x| math::log(x)),
                Unary::Log1p => each!(output, |x| math::log1p(x)),
                Unary::Sigmoid => each!(output, |x| math::sigmoid(x)),
                Unary::Tanh => each!(output, |x| math::tanh(x)),
                Unary::Erf => each!(output, |x| math::erf(x)),
                Unary::Sin => {
                    each!(output, |x| math::sin(x));
                    mend_large_angles(f64::sin, output, x);
                }
                Unary::Cos => {
                    each!(output, |x| math::cos(x));
                    mend_large_angles(f64::cos, output, x);
                }
                _ => through_double(function, output, x),
            }
        }

        impl Division for $float {
            inlined! {
                fn remainder(self, divisor: Self) -> Self = self % divisor;
                fn floor_divided(self, divisor: Self) -> Self = (self / divisor).floor();
                fn power(self, exponent: Self) -> Self = $power(self, exponent);
                fn shifted_right(self, count: u32) -> Self = (self as i64).wrapping_shr(count) as Self;
                fn times_plus(self, factor: Self, addend: Self) -> Self = self.mul_add(factor, addend);
            }
        }

        functions!($float, $unary);
    };
}

#[inline(always)]
fn integer_unary<T: Number>(function: Unary, output: &mut [T], x: &[T]) {
    match function {
        Unary::Neg => each!(output, |x| T::ZERO.minus(x)),
        Unary::Abs => each!(output, |x| if x < T::ZERO { T::ZERO.minus(x) } else { x }),
        Unary::Sign => each!(output, |x| T::from_bool(x > T::ZERO).minus(T::from_bool(x < T::ZERO))),
        Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::Round | Unary::Rint => output.copy_from_slice(x),
        Unary::CountOnes => each!(output, |x| T::from_u64(x.to_u64().count_ones().into())),
        _ => through_double(function, output, x),
    }
}

/// Exact but for wrapping. A negative exponent truncates to zero unless the base is 1 or -1.
fn integer_power<T: Number>(mut base: T, exponent: T) -> T {
    if exponent < T::ZERO && base != T::ONE && base != T::from_i64(-1) {
        return T::ZERO;
    }
    let (mut result, mut bits) = (T::ONE, exponent.to_u64());
    while bits != 0 {
        if bits & 1 == 1 {
            result = result.times(base);
        }
        (base, bits) = (base.times(base), bits >> 1);
    }
    result
}

macro_rules! integer {
    ($integer:ty) => {
        impl Division for $integer {
            inlined! {
                fn remainder(self, divisor: Self) -> Self = self.minus(self.divided(divisor).times(divisor));
                fn floor_divided(self, divisor: Self) -> Self =
                    self.divided(divisor).minus(Self::from(self.floor_remainder(divisor) != self.remainder(divisor)));
                fn power(self, exponent: Self) -> Self = integer_power(self, exponent);
                fn shifted_right(self, count: u32) -> Self = self.wrapping_shr(count);
                fn times_plus(self, factor: Self, addend: Self) -> Self = self.times(factor).plus(addend);
            }
        }

        functions!($integer, integer_unary);
    };
}

float!(f32, single_unary, math::pow_single);
float!(f64, double_unary, f64::powf);
integer!(i64);
integer!(u64);
