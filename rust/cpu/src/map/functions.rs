//! The loop for each function of the expression language, on dense slices.

use nd4j_core::DType;
use nd4j_core::expr::{Binary, Ternary, Unary};

use crate::math::{self, Real, special, widened};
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
        // The library's gives numbers for some negative values.
        Unary::Acosh => |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) },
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
fn pairs_through_double<T: Number>(function: impl Fn(f64, f64) -> f64, output: &mut [T], x: &[T], y: &[T]) {
    each!(output, |x, y| T::from_f64(function(x.to_f64(), y.to_f64())));
}

/// Redoes the values that a vectorised function is not made for.
#[inline(always)]
fn mend<T: Number>(function: Unary, output: &mut [T], x: &[T], beyond: impl Fn(T) -> bool) {
    if x.iter().fold(false, |any, &x| any | beyond(x)) {
        let function = slow_unary(function);
        for (result, &x) in output.iter_mut().zip(x).filter(|(_, x)| beyond(**x)) {
            *result = T::from_f64(function(x.to_f64()));
        }
    }
}

/// The functions that only FLOAT has vectorised.
#[inline(always)]
fn widened_unary(function: Unary, output: &mut [f32], x: &[f32]) {
    match function {
        Unary::Tan => {
            each!(output, |x| widened::tan(x));
            mend(function, output, x, |x| x.abs() > f64::TRIGONOMETRIC_LIMIT as f32);
        }
        Unary::Erfc => {
            each!(output, |x| widened::erfc(x));
            mend(function, output, x, |x| x > widened::ERFC_LIMIT);
        }
        Unary::Asin => each!(output, |x| widened::asin(x)),
        Unary::Acos => each!(output, |x| widened::acos(x)),
        Unary::Atan => each!(output, |x| widened::atan(x)),
        Unary::Sinh => each!(output, |x| widened::sinh(x)),
        Unary::Cosh => each!(output, |x| widened::cosh(x)),
        Unary::Asinh => each!(output, |x| widened::asinh(x)),
        Unary::Acosh => each!(output, |x| widened::acosh(x)),
        Unary::Atanh => each!(output, |x| widened::atanh(x)),
        _ => through_double(function, output, x),
    }
}

/// What floats and integers do differently.
trait Division: Number {
    fn remainder(self, divisor: Self) -> Self;
    /// Whether the two functions below are exact for these operands.
    fn divides_quickly(self, divisor: Self) -> bool;
    /// [`Number::divided`], in a form that vectorises.
    fn quick_quotient(self, divisor: Self) -> Self;
    /// [`Division::remainder`], in a form that vectorises.
    fn quick_remainder(self, divisor: Self) -> Self;
    /// The quotient rounded down, given [`Number::divided`].
    fn floored(self, divisor: Self, quotient: Self) -> Self;
    fn power(self, exponent: Self) -> Self;
    fn angle(self, across: Self) -> Self;
    fn shifted_right(self, count: u32) -> Self;
    /// Whether the whole part fits INT, and that part if it does.
    fn narrowed(self) -> (bool, i32);
    fn times_plus(self, factor: Self, addend: Self) -> Self;
}

#[inline(always)]
fn opposed<T: Number>(remainder: T, divisor: T) -> bool {
    (remainder != T::ZERO) & ((remainder < T::ZERO) != (divisor < T::ZERO))
}

/// Gives a remainder the sign of its divisor.
#[inline(always)]
fn floored_remainder<T: Number>(remainder: T, divisor: T) -> T {
    if opposed(remainder, divisor) { remainder.plus(divisor) } else { remainder }
}

#[inline(always)]
fn all_divide_quickly<T: Division>(x: &[T], y: &[T]) -> bool {
    let mut all = true;
    for (&x, &y) in x.iter().zip(y) {
        all &= x.divides_quickly(y);
    }
    all
}

/// Floats go through INT if all fit it, which takes a quarter of the instructions that LONG does.
#[inline(always)]
fn join_bits<T: Division>(output: &mut [T], x: &[T], y: &[T], join: impl Fn(i64, i64) -> i64) {
    if T::DTYPE.is_float() {
        let mut all_fit = true;
        each!(output, |x, y| {
            let ((x_fits, x), (y_fits, y)) = (x.narrowed(), y.narrowed());
            all_fit &= x_fits & y_fits;
            T::from_i32(join(x.into(), y.into()) as i32)
        });
        if all_fit {
            return;
        }
    }
    each!(output, |x, y| T::from_i64(join(x.to_i64(), y.to_i64())));
}

#[inline(always)]
fn binary<T: Division>(function: Binary, output: &mut [T], x: &[T], y: &[T]) {
    let integers = T::DTYPE.is_integer();
    // DOUBLE needs all its digits. FLOAT needs fewer, and so fewer terms.
    let precision = if T::DTYPE == DType::F32 { 1e-10 } else { f64::EPSILON };
    match function {
        Binary::Add => each!(output, |x, y| x.plus(y)),
        Binary::Sub => each!(output, |x, y| x.minus(y)),
        Binary::Mul => each!(output, |x, y| x.times(y)),
        Binary::Div if integers && all_divide_quickly(x, y) => each!(output, |x, y| x.quick_quotient(y)),
        Binary::Div => each!(output, |x, y| x.divided(y)),
        Binary::FloorDiv if integers && all_divide_quickly(x, y) => {
            each!(output, |x, y| x.floored(y, x.quick_quotient(y)));
        }
        Binary::FloorDiv => each!(output, |x, y| x.floored(y, x.divided(y))),
        Binary::Rem | Binary::FloorMod => {
            if all_divide_quickly(x, y) {
                each!(output, |x, y| x.quick_remainder(y));
            } else {
                each!(output, |x, y| x.remainder(y));
            }
            if function == Binary::FloorMod {
                for (remainder, &y) in output.iter_mut().zip(y) {
                    *remainder = floored_remainder(*remainder, y);
                }
            }
        }
        Binary::Pow => each!(output, |x, y| x.power(y)),
        Binary::Min => each!(output, |x, y| x.least(y)),
        Binary::Max => each!(output, |x, y| x.greatest(y)),
        Binary::Equal => each!(output, |x, y| T::from_bool(x == y)),
        Binary::NotEqual => each!(output, |x, y| T::from_bool(x != y)),
        Binary::Less => each!(output, |x, y| T::from_bool(x < y)),
        Binary::LessOrEqual => each!(output, |x, y| T::from_bool(x <= y)),
        Binary::BitAnd => join_bits(output, x, y, |x, y| x & y),
        Binary::BitOr => join_bits(output, x, y, |x, y| x | y),
        Binary::BitXor => join_bits(output, x, y, |x, y| x ^ y),
        Binary::ShiftLeft => each!(output, |x, y| T::from_i64(x.to_i64().wrapping_shl(y.to_i64() as u32))),
        Binary::ShiftRight => each!(output, |x, y| x.shifted_right(y.to_i64() as u32)),
        Binary::Atan2 => each!(output, |x, y| x.angle(y)),
        Binary::Igamma => pairs_through_double(|a, x| special::incomplete_gamma(a, x, precision).0, output, x, y),
        Binary::Igammac => pairs_through_double(|a, x| special::incomplete_gamma(a, x, precision).1, output, x, y),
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

/// Has no early exit, so that it vectorises.
fn has_zero<T: Number>(values: &[T]) -> bool {
    vectorised(
        #[inline(always)]
        || values.iter().fold(false, |any, &value| any | (value == T::ZERO)),
    )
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
                !(divides && <Self as nd4j_core::Element>::DTYPE.is_integer() && has_zero(y))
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
    ($float:ty, $unary:ident, $other_unary:path, $power:path, $angle:path) => {
        #[inline(always)]
        fn $unary(function: Unary, output: &mut [$float], x: &[$float]) {
            let is_large_angle = |x: $float| x.abs() > <$float>::TRIGONOMETRIC_LIMIT as $float;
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
                    mend(function, output, x, is_large_angle);
                }
                Unary::Cos => {
                    each!(output, |x| math::cos(x));
                    mend(function, output, x, is_large_angle);
                }
                _ => $other_unary(function, output, x),
            }
        }

        impl Division for $float {
            inlined! {
                fn remainder(self, divisor: Self) -> Self = self % divisor;
                fn divides_quickly(self, divisor: Self) -> bool =
                    (self.abs() * <$float>::EPSILON < divisor.abs()) & divisor.is_finite();
                fn quick_quotient(self, divisor: Self) -> Self = self / divisor;
                fn floored(self, _divisor: Self, quotient: Self) -> Self = quotient.floor();
                fn angle(self, across: Self) -> Self = $angle(self, across);
                fn power(self, exponent: Self) -> Self = $power(self, exponent);
                fn shifted_right(self, count: u32) -> Self = (self as i64).wrapping_shr(count) as Self;
                fn times_plus(self, factor: Self, addend: Self) -> Self = self.mul_add(factor, addend);
            }

            #[inline(always)]
            fn narrowed(self) -> (bool, i32) {
                let fits = self.abs() < -(i32::MIN as Self);
                // SAFETY: a value that fits is not NaN, and lies within the range of `i32`.
                (fits, unsafe { if fits { self } else { 0.0 }.to_int_unchecked() })
            }

            /// The rounded quotient is one too large at worst, and either way the fused difference is exact.
            #[inline(always)]
            fn quick_remainder(self, divisor: Self) -> Self {
                let (size, step) = (self.abs(), divisor.abs());
                let rest = (size / step).trunc().mul_add(-step, size);
                (if rest < 0.0 { rest + step } else { rest }).copysign(self)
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
                fn divides_quickly(self, divisor: Self) -> bool =
                    (self.to_f64().abs().max(divisor.to_f64().abs()) <= i32::MAX.into()) & (divisor != 0);
                fn quick_quotient(self, divisor: Self) -> Self =
                    Self::from_i32((f64::from(self as i32) / f64::from(divisor as i32)).to_i32());
                fn quick_remainder(self, divisor: Self) -> Self = self.minus(self.quick_quotient(divisor).times(divisor));
                fn floored(self, divisor: Self, quotient: Self) -> Self =
                    quotient.minus(Self::from(opposed(self.minus(quotient.times(divisor)), divisor)));
                fn angle(self, across: Self) -> Self = Self::from_f64(self.to_f64().atan2(across.to_f64()));
                fn power(self, exponent: Self) -> Self = integer_power(self, exponent);
                fn shifted_right(self, count: u32) -> Self = self.wrapping_shr(count);
                fn narrowed(self) -> (bool, i32) = (i32::try_from(self).is_ok(), self as i32);
                fn times_plus(self, factor: Self, addend: Self) -> Self = self.times(factor).plus(addend);
            }
        }

        functions!($integer, integer_unary);
    };
}

float!(f32, single_unary, widened_unary, math::pow_single, widened::atan2);
float!(f64, double_unary, through_double, f64::powf, f64::atan2);
integer!(i64);
integer!(u64);

#[cfg(test)]
mod tests {
    use super::*;

    fn applied<T: Functions>(function: Binary, x: T, y: T) -> T {
        let mut output = [T::ZERO];
        T::binary(function, &mut output, &[x], &[y]);
        output[0]
    }

    #[test]
    fn remainders_of_floats_are_exact() {
        let edges = [0.0, -0.0, 1.0, 3.0, 0.1, 0.3, -0.7, 8_388_607.0, 1e-45, f32::MAX, f32::INFINITY, f32::NAN];
        let values = (0..=u32::MAX).step_by(13_999_999).map(f32::from_bits).chain(edges);
        for (x, y) in values.clone().flat_map(|x| values.clone().map(move |y| (x, y))) {
            // Near a multiple of the divisor, the quotient may round either way.
            for x in [x, y * 7.0, (y * 1001.0).next_down()] {
                let same = |a: f64, b: f64| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
                assert!(same(applied(Binary::Rem, x, y).into(), (x % y).into()), "{x:e} % {y:e}");
                let (x, y) = (f64::from(x) / 3.0, f64::from(y) / 3.0);
                assert!(same(applied(Binary::Rem, x, y), x % y), "{x:e} % {y:e} in DOUBLE");
            }
        }
    }

    #[test]
    fn bits_of_floats_join_alike_on_both_sides_of_the_range_of_int() {
        let sizes = [0.0, 0.9, 5.5, 2_147_483_647.5, 2_147_483_648.0, 1e15, 1e30, f64::NAN];
        let values = sizes.into_iter().flat_map(|size| [size, -size]);
        for (x, y) in values.clone().flat_map(|x| values.clone().map(move |y| (x, y))) {
            let expected = [x as i64 & y as i64, x as i64 | y as i64, x as i64 ^ y as i64].map(|bits| bits as f64);
            let functions = [Binary::BitAnd, Binary::BitOr, Binary::BitXor];
            assert_eq!(functions.map(|function| applied(function, x, y)), expected, "{x} and {y}");
        }
    }

    #[test]
    fn integers_divide_alike_on_both_sides_of_the_quick_range() {
        let sizes = [1, 2, 7, 46_341, (1 << 31) - 2, (1 << 31) - 1, 1 << 31, (1 << 53) + 1, i64::MAX];
        let values = sizes.into_iter().flat_map(|size| [size, -size]);
        for (x, y) in values.clone().flat_map(|x| values.clone().map(move |y| (x, y))) {
            let floor = (x * y.signum()).div_euclid(y.abs());
            let expected = [x / y, x % y, floor, x.wrapping_sub(floor.wrapping_mul(y))];
            let functions = [Binary::Div, Binary::Rem, Binary::FloorDiv, Binary::FloorMod];
            assert_eq!(functions.map(|function| applied(function, x, y)), expected, "{x} by {y}");
        }
    }
}
