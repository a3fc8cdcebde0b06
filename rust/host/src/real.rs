//! The types in which host code computes.

use nd4j_core::Element;
use pulp::Simd;

/// `f32` or `f64`.
pub trait Real: Element + Into<f64> {
    /// The distance from 1 to the next number.
    const EPSILON: f64;

    /// The nearest number to `value`.
    fn nearest(value: f64) -> Self;

    /// The dot product of two slices that fill whole registers.
    fn dot<S: Simd>(simd: S, first: &[Self], second: &[Self]) -> f64;

    /// `sums += factor · values`, for slices that fill whole registers.
    fn add_multiple<S: Simd>(simd: S, sums: &mut [Self], factor: f64, values: &[Self]);
}

macro_rules! real {
    ($real:ident: $registers:ident, $registers_mut:ident, $splat:ident, $multiply_add:ident, $total:ident) => {
        impl Real for $real {
            const EPSILON: f64 = $real::EPSILON as f64;

            #[inline]
            fn nearest(value: f64) -> $real {
                value as $real
            }

            #[inline(always)]
            fn dot<S: Simd>(simd: S, first: &[$real], second: &[$real]) -> f64 {
                let mut sums = simd.$splat(0.0);
                for (&first, &second) in S::$registers(first).0.iter().zip(S::$registers(second).0) {
                    sums = simd.$multiply_add(first, second, sums);
                }
                simd.$total(sums).into()
            }

            #[inline(always)]
            fn add_multiple<S: Simd>(simd: S, sums: &mut [$real], factor: f64, values: &[$real]) {
                let factor = simd.$splat(Self::nearest(factor));
                for (sum, &value) in S::$registers_mut(sums).0.iter_mut().zip(S::$registers(values).0) {
                    *sum = simd.$multiply_add(factor, value, *sum);
                }
            }
        }
    };
}

real!(f32: as_simd_f32s, as_mut_simd_f32s, splat_f32s, mul_add_e_f32s, reduce_sum_f32s);
real!(f64: as_simd_f64s, as_mut_simd_f64s, splat_f64s, mul_add_e_f64s, reduce_sum_f64s);
