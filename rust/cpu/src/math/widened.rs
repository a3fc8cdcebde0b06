//! FLOAT functions that are computed in DOUBLE, whose spare digits let a plain formula round correctly almost always.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use super::{cos, erf, exp, expm1, log1p, sin};

/// Beyond this, `1 - erf` has too few digits even in DOUBLE.
pub(crate) const ERFC_LIMIT: f32 = 3.75;

/// The hyperbolic sine and cosine have overflowed FLOAT by here.
const HYPERBOLIC_LIMIT: f64 = 100.0;

/// For `|x|` up to DOUBLE's [`TRIGONOMETRIC_LIMIT`](super::Real::TRIGONOMETRIC_LIMIT).
#[inline(always)]
pub(crate) fn tan(x: f32) -> f32 {
    (sin(f64::from(x)) / cos(f64::from(x))) as f32
}

/// For `x` up to [`ERFC_LIMIT`].
#[inline(always)]
pub(crate) fn erfc(x: f32) -> f32 {
    (1.0 - erf(f64::from(x))) as f32
}

#[inline(always)]
fn hyperbolic_size(x: f32) -> f64 {
    let size = f64::from(x.abs());
    if size > HYPERBOLIC_LIMIT { HYPERBOLIC_LIMIT } else { size }
}

#[inline(always)]
pub(crate) fn sinh(x: f32) -> f32 {
    let grown = expm1(hyperbolic_size(x));
    ((0.5 * (grown + grown / (grown + 1.0))) as f32).copysign(x)
}

#[inline(always)]
pub(crate) fn cosh(x: f32) -> f32 {
    let power = exp(hyperbolic_size(x));
    (0.5 * (power + 1.0 / power)) as f32
}

#[inline(always)]
pub(crate) fn asinh(x: f32) -> f32 {
    let size = f64::from(x.abs());
    let result = log1p(size + size * size / (1.0 + size.mul_add(size, 1.0).sqrt())) as f32;
    if x.is_infinite() { x } else { result.copysign(x) }
}

#[inline(always)]
pub(crate) fn acosh(x: f32) -> f32 {
    let excess = f64::from(x) - 1.0;
    let result = log1p(excess + (excess * (excess + 2.0)).sqrt()) as f32;
    if x < 1.0 { f32::NAN } else { result }
}

#[inline(always)]
pub(crate) fn atanh(x: f32) -> f32 {
    let size = f64::from(x.abs());
    let result = ((0.5 * log1p(2.0 * size / (1.0 - size))) as f32).copysign(x);
    if size > 1.0 { f32::NAN } else { result }
}

/// The angle of the point `(x, y)`, with C's answers for zeros and infinities.
#[inline(always)]
fn angle(y: f64, x: f64) -> f32 {
    /// Taylor's series to this many terms is right to 10⁻¹⁰ up to an eighth of a half turn.
    const TERMS: i32 = 12;
    let both_infinite = x.is_infinite() & y.is_infinite();
    let (across, up) = if both_infinite { (1.0, 1.0) } else { (x.abs(), y.abs()) };
    let steep = up > across;
    let (less, more) = if steep { (across, up) } else { (up, across) };
    let turned = less > more * (SQRT_2 - 1.0);
    let slope = if turned { less - more } else { less } / if turned { less + more } else { more };
    let slope = if (less == 0.0) & (more == 0.0) { 0.0 } else { slope };
    let mut series = 0.0f64;
    for term in (0..TERMS).rev() {
        series = series.mul_add(-slope * slope, 1.0 / f64::from(2 * term + 1));
    }
    let result = series.mul_add(slope, if turned { FRAC_PI_4 } else { 0.0 });
    let result = if steep { FRAC_PI_2 - result } else { result };
    (if x.is_sign_negative() { PI - result } else { result }).copysign(y) as f32
}

#[inline(always)]
pub(crate) fn atan2(y: f32, x: f32) -> f32 {
    angle(y.into(), x.into())
}

#[inline(always)]
pub(crate) fn atan(x: f32) -> f32 {
    angle(x.into(), 1.0)
}

#[inline(always)]
fn other_leg(leg: f64) -> f64 {
    leg.mul_add(-leg, 1.0).sqrt()
}

#[inline(always)]
pub(crate) fn asin(x: f32) -> f32 {
    angle(x.into(), other_leg(x.into()))
}

#[inline(always)]
pub(crate) fn acos(x: f32) -> f32 {
    angle(other_leg(x.into()), x.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDGES: [f32; 9] = [0.0, -0.0, 1.0, -1.0, 89.4, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];

    fn everywhere(step: usize) -> impl Iterator<Item = f32> + Clone {
        (0..=u32::MAX).step_by(step).map(f32::from_bits).chain(EDGES)
    }

    fn assert_rounds(actual: f32, expected: f64, what: impl Fn() -> String) {
        let rounded = expected as f32;
        let unit = f64::from(rounded.abs().next_up() - rounded.abs());
        let close = rounded != 0.0 && (f64::from(actual) - expected).abs() <= 0.55 * unit;
        let same = actual.to_bits() == rounded.to_bits() || (actual.is_nan() && rounded.is_nan());
        assert!(close || same, "{} is {actual:e}, not {expected:e}", what());
    }

    #[test]
    fn functions_of_one_value_round_as_the_c_library_does() {
        type Row = (&'static str, fn(f32) -> f32, fn(f64) -> f64, f32);
        let rows: [Row; 10] = [
            ("tan", tan, f64::tan, 1e8),
            ("erfc", erfc, libm::erfc, ERFC_LIMIT),
            ("sinh", sinh, f64::sinh, f32::INFINITY),
            ("cosh", cosh, f64::cosh, f32::INFINITY),
            ("asinh", asinh, libm::asinh, f32::INFINITY),
            ("acosh", acosh, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }, f32::INFINITY),
            ("atanh", atanh, libm::atanh, f32::INFINITY),
            ("atan", atan, f64::atan, f32::INFINITY),
            ("asin", asin, f64::asin, f32::INFINITY),
            ("acos", acos, f64::acos, f32::INFINITY),
        ];
        for (name, ours, reference, limit) in rows {
            for x in everywhere(49_999).filter(|x| x.is_nan() || x.abs() <= limit) {
                assert_rounds(ours(x), reference(x.into()), || format!("{name}({x:e})"));
            }
        }
    }

    #[test]
    fn angles_round_as_the_c_library_does() {
        let values = everywhere(14_999_999).chain((-20..20).map(|k| k as f32 * 0.3));
        for (y, x) in values.clone().flat_map(|y| values.clone().map(move |x| (y, x))) {
            assert_rounds(atan2(y, x), f64::from(y).atan2(x.into()), || format!("atan2({y:e}, {x:e})"));
        }
    }
}
