//! The linear maps of Winograd's F(4 × 4, 3 × 3), on sixteen channels at a time.
//!
//! They evaluate polynomials at 0, ±[`NEAR`], ±[`FAR`] and infinity. These points round several times better than the
//! usual ±1 and ±2.

use std::ops::{Add, Mul, Sub};

use crate::spatial::planes::{CHANNELS, Pixel, pixel};

const NEAR: f32 = 0.625;
const FAR: f32 = 1.5;
const NEAR_2: f32 = NEAR * NEAR;
const FAR_2: f32 = FAR * FAR;

/// The reciprocals of the Lagrange denominators at 0, ±`NEAR` and ±`FAR`.
const ZERO_SCALE: f32 = 1.0 / (NEAR_2 * FAR_2);
const NEAR_SCALE: f32 = 0.5 / (NEAR_2 * (NEAR_2 - FAR_2));
const FAR_SCALE: f32 = 0.5 / (FAR_2 * (FAR_2 - NEAR_2));

/// A pixel with arithmetic.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Wide(pub(super) Pixel<f32>);

impl Wide {
    pub(super) const ZERO: Wide = Wide([0.0; CHANNELS]);

    /// A running check that starts at [`Wide::ZERO`], and stays there while each `value` is finite.
    #[inline(always)]
    pub(super) fn watching(self, value: Wide) -> Wide {
        self + value * 0.0
    }

    pub(super) fn is_zero(self) -> bool {
        self.0 == Wide::ZERO.0
    }
}

impl Add for Wide {
    type Output = Wide;

    #[inline(always)]
    fn add(self, other: Wide) -> Wide {
        Wide(pixel(|lane| self.0[lane] + other.0[lane]))
    }
}

impl Sub for Wide {
    type Output = Wide;

    #[inline(always)]
    fn sub(self, other: Wide) -> Wide {
        Wide(pixel(|lane| self.0[lane] - other.0[lane]))
    }
}

impl Mul<f32> for Wide {
    type Output = Wide;

    #[inline(always)]
    fn mul(self, factor: f32) -> Wide {
        Wide(pixel(|lane| self.0[lane] * factor))
    }
}

/// A map from `FROM` values along a line to `TO`.
pub(super) trait Transform<const FROM: usize, const TO: usize> {
    fn line(values: [Wide; FROM]) -> [Wide; TO];

    /// Applies the map down the columns of a square, and then along its rows.
    #[inline(always)]
    fn square(read: impl Fn(usize, usize) -> Wide, mut write: impl FnMut(usize, usize, Wide)) {
        let mut halfway = [[Wide::ZERO; FROM]; TO];
        for column in 0..FROM {
            let mut values = [Wide::ZERO; FROM];
            for (row, value) in values.iter_mut().enumerate() {
                *value = read(row, column);
            }
            for (row, value) in halfway.iter_mut().zip(&Self::line(values)) {
                row[column] = *value;
            }
        }
        for (row, values) in halfway.iter().enumerate() {
            for (column, value) in Self::line(*values).iter().enumerate() {
                write(row, column, *value);
            }
        }
    }
}

/// From a patch of the input to the points.
pub(super) struct Input;

impl Transform<6, 6> for Input {
    #[inline(always)]
    fn line([a, b, c, d, e, f]: [Wide; 6]) -> [Wide; 6] {
        let (near_even, near_odd) = (e - c * FAR_2, (d - b * FAR_2) * NEAR);
        let (far_even, far_odd) = (e - c * NEAR_2, (d - b * NEAR_2) * FAR);
        let zero = a * (NEAR_2 * FAR_2) - c * (NEAR_2 + FAR_2) + e;
        let infinity = b * (NEAR_2 * FAR_2) - d * (NEAR_2 + FAR_2) + f;
        [zero, near_even + near_odd, near_even - near_odd, far_even + far_odd, far_even - far_odd, infinity]
    }
}

/// From the weights to the points.
pub(super) struct Weights;

impl Transform<3, 6> for Weights {
    #[inline(always)]
    fn line([a, b, c]: [Wide; 3]) -> [Wide; 6] {
        let (near_even, near_odd) = ((a + c * NEAR_2) * NEAR_SCALE, b * (NEAR * NEAR_SCALE));
        let (far_even, far_odd) = ((a + c * FAR_2) * FAR_SCALE, b * (FAR * FAR_SCALE));
        [a * ZERO_SCALE, near_even + near_odd, near_even - near_odd, far_even + far_odd, far_even - far_odd, c]
    }
}

/// From the points to a tile of the output.
pub(super) struct Output;

impl Transform<6, 4> for Output {
    #[inline(always)]
    fn line([zero, near, minus_near, far, minus_far, infinity]: [Wide; 6]) -> [Wide; 4] {
        let (near_even, near_odd, far_even, far_odd) =
            (near + minus_near, near - minus_near, far + minus_far, far - minus_far);
        [
            zero + near_even + far_even,
            near_odd * NEAR + far_odd * FAR,
            near_even * NEAR_2 + far_even * FAR_2,
            near_odd * (NEAR_2 * NEAR) + far_odd * (FAR_2 * FAR) + infinity,
        ]
    }
}

/// The transpose of [`Output`].
pub(super) struct OutputGradient;

impl Transform<4, 6> for OutputGradient {
    #[inline(always)]
    fn line([a, b, c, d]: [Wide; 4]) -> [Wide; 6] {
        let (near_even, near_odd) = (a + c * NEAR_2, (b + d * NEAR_2) * NEAR);
        let (far_even, far_odd) = (a + c * FAR_2, (b + d * FAR_2) * FAR);
        [a, near_even + near_odd, near_even - near_odd, far_even + far_odd, far_even - far_odd, d]
    }
}

/// The transpose of [`Weights`].
pub(super) struct WeightGradient;

impl Transform<6, 3> for WeightGradient {
    #[inline(always)]
    fn line([zero, near, minus_near, far, minus_far, infinity]: [Wide; 6]) -> [Wide; 3] {
        let (near_even, near_odd) = ((near + minus_near) * NEAR_SCALE, (near - minus_near) * NEAR_SCALE);
        let (far_even, far_odd) = ((far + minus_far) * FAR_SCALE, (far - minus_far) * FAR_SCALE);
        [
            zero * ZERO_SCALE + near_even + far_even,
            near_odd * NEAR + far_odd * FAR,
            near_even * NEAR_2 + far_even * FAR_2 + infinity,
        ]
    }
}
