//! The linear maps of Winograd's F(4 × 4, 3 × 3).
//!
//! They evaluate polynomials at 0, ±[`NEAR`], ±[`FAR`] and infinity. These points round several times better than the
//! usual ±1 and ±2.

use pulp::Simd;

use super::squares::Vector;

const NEAR: f32 = 0.625;
const FAR: f32 = 1.5;
const NEAR_2: f32 = NEAR * NEAR;
const FAR_2: f32 = FAR * FAR;

/// The reciprocals of the Lagrange denominators at 0, ±`NEAR` and ±`FAR`.
const ZERO_SCALE: f32 = 1.0 / (NEAR_2 * FAR_2);
const NEAR_SCALE: f32 = 0.5 / (NEAR_2 * (NEAR_2 - FAR_2));
const FAR_SCALE: f32 = 0.5 / (FAR_2 * (FAR_2 - NEAR_2));

/// A map from `FROM` values along a line to `TO`.
pub(super) trait Transform<const FROM: usize, const TO: usize> {
    /// Whether it leads from the points to a result.
    const FINAL: bool = TO < FROM;

    fn line<S: Simd>(values: [Vector<S>; FROM]) -> [Vector<S>; TO];
}

/// From a patch of the input to the points.
pub(super) struct Input;

impl Transform<6, 6> for Input {
    #[inline(always)]
    fn line<S: Simd>([a, b, c, d, e, f]: [Vector<S>; 6]) -> [Vector<S>; 6] {
        let (near_even, near_odd) = (e.plus(c, -FAR_2), d.plus(b, -FAR_2));
        let (far_even, far_odd) = (e.plus(c, -NEAR_2), d.plus(b, -NEAR_2));
        [
            e.plus(a, NEAR_2 * FAR_2).plus(c, -(NEAR_2 + FAR_2)),
            near_even.plus(near_odd, NEAR),
            near_even.plus(near_odd, -NEAR),
            far_even.plus(far_odd, FAR),
            far_even.plus(far_odd, -FAR),
            f.plus(b, NEAR_2 * FAR_2).plus(d, -(NEAR_2 + FAR_2)),
        ]
    }
}

/// From the weights to the points.
pub(super) struct Weights;

impl Transform<3, 6> for Weights {
    #[inline(always)]
    fn line<S: Simd>([a, b, c]: [Vector<S>; 3]) -> [Vector<S>; 6] {
        let (near_even, near_odd) = (a.plus(c, NEAR_2) * NEAR_SCALE, b * (NEAR * NEAR_SCALE));
        let (far_even, far_odd) = (a.plus(c, FAR_2) * FAR_SCALE, b * (FAR * FAR_SCALE));
        [a * ZERO_SCALE, near_even + near_odd, near_even - near_odd, far_even + far_odd, far_even - far_odd, c]
    }
}

/// From the points to a tile of the output.
pub(super) struct Output;

impl Transform<6, 4> for Output {
    #[inline(always)]
    fn line<S: Simd>([zero, near, minus_near, far, minus_far, infinity]: [Vector<S>; 6]) -> [Vector<S>; 4] {
        let (near_even, near_odd, far_even, far_odd) =
            (near + minus_near, near - minus_near, far + minus_far, far - minus_far);
        [
            zero + near_even + far_even,
            (near_odd * NEAR).plus(far_odd, FAR),
            (near_even * NEAR_2).plus(far_even, FAR_2),
            infinity.plus(near_odd, NEAR_2 * NEAR).plus(far_odd, FAR_2 * FAR),
        ]
    }
}

/// The transpose of [`Output`].
pub(super) struct OutputGradient;

impl Transform<4, 6> for OutputGradient {
    #[inline(always)]
    fn line<S: Simd>([a, b, c, d]: [Vector<S>; 4]) -> [Vector<S>; 6] {
        let (near_even, near_odd) = (a.plus(c, NEAR_2), b.plus(d, NEAR_2) * NEAR);
        let (far_even, far_odd) = (a.plus(c, FAR_2), b.plus(d, FAR_2) * FAR);
        [a, near_even + near_odd, near_even - near_odd, far_even + far_odd, far_even - far_odd, d]
    }
}

/// The transpose of [`Weights`].
pub(super) struct WeightGradient;

impl Transform<6, 3> for WeightGradient {
    #[inline(always)]
    fn line<S: Simd>([zero, near, minus_near, far, minus_far, infinity]: [Vector<S>; 6]) -> [Vector<S>; 3] {
        let (near_even, near_odd) = ((near + minus_near) * NEAR_SCALE, (near - minus_near) * NEAR_SCALE);
        let (far_even, far_odd) = ((far + minus_far) * FAR_SCALE, (far - minus_far) * FAR_SCALE);
        [
            zero * ZERO_SCALE + near_even + far_even,
            (near_odd * NEAR).plus(far_odd, FAR),
            near_even * NEAR_2 + far_even * FAR_2 + infinity,
        ]
    }
}
