//! Exponentials, logarithms, sines and the activations made from them.

use std::f64::consts::{FRAC_1_PI, LOG2_E};

use super::Real;

#[inline(always)]
fn polynomial<T: Real>(coefficients: &[T], x: T) -> T {
    let mut sum = coefficients[0];
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// Keeps NaN.
#[inline(always)]
fn clamp<T: Real>(x: T, low: f64, high: f64) -> T {
    let x = if x < T::of(low) { T::of(low) } else { x };
    if x > T::of(high) { T::of(high) } else { x }
}

/// `(n, q)` with `eˣ = 2ⁿ (1 + q)` and `n` an integer.
#[inline(always)]
fn reduce_exponent<T: Real>(x: T) -> (T, T) {
    let n = x.mul_add(T::of(LOG2_E), T::ROUNDER) - T::ROUNDER;
    let r = n.mul_add(-T::LN_2_PARTS[1], n.mul_add(-T::LN_2_PARTS[0], x));
    (n, polynomial(T::EXPM1, r).mul_add(r * r, r))
}

#[inline(always)]
pub(crate) fn exp<T: Real>(x: T) -> T {
    // A product that underflows is a hundred times slower on some CPUs, and masked scores all lie down there.
    let vanishes = x < T::of(T::EXP_RANGE.0);
    let x = if vanishes { T::of(0.0) } else { x };
    let (n, q) = reduce_exponent(clamp(x, f64::NEG_INFINITY, T::EXP_RANGE.1));
    // Two factors reach both the subnormals and the greatest numbers.
    let half = n.mul_add(T::of(0.5), T::ROUNDER);
    let (first, second) = (half.power_of_two(), (n - (half - T::ROUNDER) + T::ROUNDER).power_of_two());
    let result = q.mul_add(first, first) * second;
    if vanishes { T::of(0.0) } else { result }
}

#[inline(always)]
pub(crate) fn expm1<T: Real>(x: T) -> T {
    let (n, q) = reduce_exponent(clamp(x, -40.0, T::EXP_RANGE.1));
    // Half the power, since the whole may overflow when the result does not.
    let half = (n + (T::ROUNDER - T::of(1.0))).power_of_two();
    let result = q.mul_add(half, half - T::of(0.5)) * T::of(2.0);
    if x.abs() < T::of(1e-17) { x } else { result }
}

#[inline(always)]
pub(crate) fn tanh<T: Real>(x: T) -> T {
    let (n, q) = reduce_exponent(clamp(x.abs() * T::of(2.0), f64::NEG_INFINITY, 40.0));
    let power = (n + T::ROUNDER).power_of_two();
    let grown = q.mul_add(power, power - T::of(1.0));
    (grown / (grown + T::of(2.0))).copysign(x)
}

#[inline(always)]
pub(crate) fn sigmoid<T: Real>(x: T) -> T {
    let decay = exp(-x.abs());
    (if x >= T::of(0.0) { T::of(1.0) } else { decay }) / (T::of(1.0) + decay)
}

#[inline(always)]
pub(crate) fn log<T: Real>(x: T) -> T {
    let subnormal = x < T::LEAST_NORMAL;
    let (mantissa, k) = (if subnormal { x * T::of((1u64 << T::FRACTION_BITS) as f64) } else { x }).split();
    let k = if subnormal { k - T::of(f64::from(T::FRACTION_BITS)) } else { k };
    // ln(1 + f) = 2 atanh(s), and 2s = f - sf: so the exact f leads, and the rounded terms are small.
    let f = mantissa - T::of(1.0);
    let s = f / (f + T::of(2.0));
    let correction = polynomial(T::LOG, s * s).mul_add(s * s, -f);
    let result = k.mul_add(T::LN_2_PARTS[0], f + s.mul_add(correction, k * T::LN_2_PARTS[1]));
    let result = if x < T::of(f64::INFINITY) { result } else { x };
    let result = if x < T::of(0.0) { T::of(f64::NAN) } else { result };
    if x == T::of(0.0) { T::of(f64::NEG_INFINITY) } else { result }
}

#[inline(always)]
pub(crate) fn log1p<T: Real>(x: T) -> T {
    let sum = x + T::of(1.0);
    let lost = (x - (sum - T::of(1.0))) / sum;
    let result = log(sum) + if lost.abs() < T::of(1.0) { lost } else { T::of(0.0) };
    if sum == T::of(1.0) { x } else { result }
}

#[inline(always)]
pub(crate) fn erf<T: Real>(x: T) -> T {
    let size = clamp(x.abs(), f64::NEG_INFINITY, T::ERF_LIMIT);
    let near = polynomial(T::ERF, size * size).mul_add(size, size);
    let (n, q) = reduce_exponent(polynomial(T::ERF_TAIL, size - T::of(1.0)));
    let power = (n + T::ROUNDER).power_of_two();
    let far = T::of(1.0) - q.mul_add(power, power);
    (if size < T::of(1.0) { near } else { far }).copysign(x)
}

/// `sin(x - turns · π)`, where that angle is at most a quarter turn.
#[inline(always)]
fn reduced_sine<T: Real>(x: T, turns: T) -> T {
    let [high, middle, low] = T::PI_PARTS;
    let r = turns.mul_add(-low, turns.mul_add(-middle, turns.mul_add(-high, x)));
    (polynomial(T::SIN, r * r) * (r * r)).mul_add(r, r)
}

/// For `|x|` up to [`Real::TRIGONOMETRIC_LIMIT`].
#[inline(always)]
pub(crate) fn sin<T: Real>(x: T) -> T {
    let turns = x.mul_add(T::of(FRAC_1_PI), T::ROUNDER);
    let result = turns.negate_if_odd(reduced_sine(x, turns - T::ROUNDER));
    if x == T::of(0.0) { x } else { result }
}

/// For `|x|` up to [`Real::TRIGONOMETRIC_LIMIT`].
#[inline(always)]
pub(crate) fn cos<T: Real>(x: T) -> T {
    let turns = x.abs().mul_add(T::of(FRAC_1_PI), T::of(0.5)) + T::ROUNDER;
    let result = turns.negate_if_odd(reduced_sine(x.abs(), turns - T::ROUNDER - T::of(0.5)));
    if x.abs() < T::of(1e-9) { T::of(1.0) } else { clamp(result, -1.0, 1.0) }
}

/// C's `powf`. DOUBLE has the digits to spare that `exp(y · ln x)` needs.
#[inline(always)]
pub(crate) fn pow_single(x: f32, y: f32) -> f32 {
    let magnitude = exp(f64::from(y) * log(f64::from(x.abs()))) as f32;
    let magnitude = if (x.abs() == 1.0) | (y == 0.0) { 1.0 } else { magnitude };
    let whole = y.floor() == y;
    let odd = whole & ((y * 0.5).floor() != y * 0.5);
    let result = if odd { magnitude.copysign(x) } else { magnitude };
    if (x < 0.0) & x.is_finite() & !whole { f32::NAN } else { result }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Row = (&'static str, fn(f32) -> f32, fn(f64) -> f64, fn(f64) -> f64, f64);

    /// Ours in both types, a reference, and the bound in units in the last place.
    const FUNCTIONS: [Row; 9] = [
        ("exp", exp, exp, f64::exp, 1.5),
        ("expm1", expm1, expm1, f64::exp_m1, 2.0),
        ("log", log, log, f64::ln, 1.5),
        ("log1p", log1p, log1p, f64::ln_1p, 2.0),
        ("tanh", tanh, tanh, f64::tanh, 3.0),
        ("sigmoid", sigmoid, sigmoid, |x| x.min(0.0).exp() / (1.0 + (-x.abs()).exp()), 3.0),
        ("erf", erf, erf, libm::erf, 2.0),
        ("sin", sin, sin, f64::sin, 3.0),
        ("cos", cos, cos, f64::cos, 3.0),
    ];

    fn check(name: &str, x: f64, actual: f64, expected: f64, rounded: f64, allowed: f64) {
        if rounded.is_finite() {
            assert!((actual - expected).abs() <= allowed, "{name}({x:e}) is {actual:e}, not {expected:e}");
            assert!(expected != 0.0 || actual.is_sign_negative() == expected.is_sign_negative(), "{name}({x:e})");
        } else {
            assert!(actual == rounded || actual.is_nan() && rounded.is_nan(), "{name}({x:e}) is {actual:e}");
        }
    }

    fn in_domain<T: Real>(name: &str, x: f64) -> bool {
        !matches!(name, "sin" | "cos") || x.abs() <= T::TRIGONOMETRIC_LIMIT
    }

    const EDGES: [f32; 9] = [0.0, -0.0, 1.0, -1.0, 88.72, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];

    #[test]
    fn floats_are_within_their_bounds_over_the_whole_range() {
        for (name, ours, _, reference, bound) in FUNCTIONS {
            let everywhere = (0..=u32::MAX).step_by(9973).map(f32::from_bits).chain(EDGES);
            for x in everywhere.filter(|&x| in_domain::<f32>(name, x.into())) {
                let expected = reference(x.into());
                let rounded = expected as f32;
                let unit = f64::from(rounded.abs().next_up() - rounded.abs());
                check(name, x.into(), ours(x).into(), expected, rounded.into(), bound * unit);
            }
        }
    }

    #[test]
    fn doubles_are_within_their_bounds_over_the_whole_range() {
        for (name, _, ours, reference, bound) in FUNCTIONS {
            let everywhere = (0..100_000u64).map(|k| f64::from_bits(k.wrapping_mul(0x9E37_79B9_7F4A_7C15)));
            let usual = (-100_000..100_000).map(|k| f64::from(k).powi(3) * 7.5e-13);
            for x in everywhere.chain(usual).chain(EDGES.map(f64::from)).filter(|&x| in_domain::<f64>(name, x)) {
                let expected = reference(x);
                // The reference is itself rounded.
                let allowed = (bound + 1.0) * (expected.abs().next_up() - expected.abs());
                check(name, x, ours(x), expected, expected, allowed);
            }
        }
    }

    #[test]
    fn powers_agree_with_the_c_library() {
        let values = EDGES.into_iter().chain([2.0, -2.0, 3.0, -3.0, 0.5, -0.5, 1e-20, 17.0, 1e10, -1e10]);
        for (x, y) in values.clone().flat_map(|x| values.clone().map(move |y| (x, y))) {
            let (actual, expected) = (pow_single(x, y), f64::from(x).powf(y.into()) as f32);
            assert!(actual.to_bits() == expected.to_bits() || actual.is_nan() && expected.is_nan(), "{x} ^ {y}");
        }
    }
}
