//! Vector loops on a strip of one column.

use pulp::Simd;

use crate::Real;

/// Runs `body` with the CPU's widest vectors. Only what is inlined into it gets them: mark it `#[inline(always)]`.
#[inline(always)]
pub(super) fn vectorised<R>(body: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(body)
}

/// Loops over slices of one length, which need not fill whole registers.
pub trait Strips: Real {
    /// The sum of `column · x` if `DOT`; and if `ADD`, adds `factor · column` to `y`. An unused slice may be empty.
    fn sweep<S: Simd, const DOT: bool, const ADD: bool>(
        simd: S,
        column: &[Self],
        x: &[Self],
        factor: f64,
        y: &mut [Self],
    ) -> f64;
}

macro_rules! strips {
    ($real:ty: $whole:ident, $whole_mut:ident, $load:ident, $store:ident, $splat:ident, $add:ident, $fma:ident, $total:ident) => {
        impl Strips for $real {
            #[inline(always)]
            fn sweep<S: Simd, const DOT: bool, const ADD: bool>(
                simd: S,
                column: &[$real],
                x: &[$real],
                factor: f64,
                y: &mut [$real],
            ) -> f64 {
                let ((column, column_rest), (x, x_rest)) = (S::$whole(column), S::$whole(x));
                let (y, y_rest) = S::$whole_mut(y);
                let (factor, mut sum, mut other) = (simd.$splat(factor as $real), simd.$splat(0.0), simd.$splat(0.0));
                for (k, &elements) in column.iter().enumerate() {
                    if DOT {
                        // Two sums take turns, so that neither waits for its last step.
                        (sum, other) = (other, simd.$fma(elements, x[k], sum));
                    }
                    if ADD {
                        y[k] = simd.$fma(elements, factor, y[k]);
                    }
                }
                if !column_rest.is_empty() {
                    let elements = simd.$load(column_rest);
                    if DOT {
                        sum = simd.$fma(elements, simd.$load(x_rest), sum);
                    }
                    if ADD {
                        let updated = simd.$fma(elements, factor, simd.$load(y_rest));
                        simd.$store(y_rest, updated);
                    }
                }
                if DOT { simd.$total(simd.$add(sum, other)).into() } else { 0.0 }
            }
        }
    };
}

strips!(f32: as_simd_f32s, as_mut_simd_f32s, partial_load_f32s, partial_store_f32s, splat_f32s, add_f32s, mul_add_e_f32s, reduce_sum_f32s);
strips!(f64: as_simd_f64s, as_mut_simd_f64s, partial_load_f64s, partial_store_f64s, splat_f64s, add_f64s, mul_add_e_f64s, reduce_sum_f64s);
