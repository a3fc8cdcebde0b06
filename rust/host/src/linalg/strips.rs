//! Vector loops on a strip of one column.

use pulp::{MemMask, Simd};

use crate::Real;

/// Runs `body` with the CPU's widest vectors. Only what is inlined into it gets them: mark it `#[inline(always)]`.
#[inline(always)]
pub(super) fn vectorised<R>(body: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(body)
}

/// A loop over a column of this type and vectors of type `V`. They have one length, which need not fill registers.
pub trait Sweep<V>: Real {
    /// The sum of `column · x` if `DOT`; and if `ADD`, adds `factor · column` to `y`. An unused slice may be empty.
    fn sweep<S: Simd, const DOT: bool, const ADD: bool>(
        simd: S,
        column: &[Self],
        x: &[V],
        factor: f64,
        y: &mut [V],
    ) -> f64;

    /// Adds `factor · column` to a part of `y` that the last column may just have written.
    #[inline(always)]
    fn accumulate<S: Simd>(simd: S, column: &[Self], factor: f64, y: &mut [V]) {
        Self::sweep::<S, false, true>(simd, column, &[], factor, y);
    }
}

/// A type whose columns meet vectors of the same type, or of DOUBLE.
pub trait Strips: Sweep<Self> + Sweep<f64> {}

impl Strips for f32 {}
impl Strips for f64 {}

macro_rules! sweep {
    (
        $real:ty: $whole:ident, $whole_mut:ident, $mask:ident, $load:ident, $store:ident,
        $splat:ident, $add:ident, $fma:ident, $total:ident
    ) => {
        impl Sweep<$real> for $real {
            #[inline(always)]
            fn sweep<S: Simd, const DOT: bool, const ADD: bool>(
                simd: S,
                column: &[$real],
                x: &[$real],
                factor: f64,
                y: &mut [$real],
            ) -> f64 {
                let (x, y) = (&x[..if DOT { column.len() } else { 0 }], &mut y[..if ADD { column.len() } else { 0 }]);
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
                    // A bare mask selects the masked instruction, where pulp's own would call a routine for each count.
                    let mask = MemMask::new(simd.$mask(0, column_rest.len() as _).mask());
                    // SAFETY: the mask enables only the lanes of the rest, which each slice in use has.
                    unsafe {
                        let elements = simd.$load(mask, column_rest.as_ptr());
                        if DOT {
                            sum = simd.$fma(elements, simd.$load(mask, x_rest.as_ptr()), sum);
                        }
                        if ADD {
                            let updated = simd.$fma(elements, factor, simd.$load(mask, y_rest.as_ptr()));
                            simd.$store(mask, y_rest.as_mut_ptr(), updated);
                        }
                    }
                }
                if DOT { simd.$total(simd.$add(sum, other)).into() } else { 0.0 }
            }

            #[inline(always)]
            fn accumulate<S: Simd>(simd: S, column: &[$real], factor: f64, y: &mut [$real]) {
                if !S::$whole(column).0.is_empty() {
                    Self::sweep::<S, false, true>(simd, column, &[], factor, y);
                    return;
                }
                // A load waits until a masked store has reached the cache, which takes longer than these few steps.
                for (y, element) in y.iter_mut().zip(column) {
                    *y = element.mul_add(factor as $real, *y);
                }
            }
        }
    };
}

sweep! {
    f32: as_simd_f32s, as_mut_simd_f32s, mask_between_m32s, mask_load_ptr_f32s, mask_store_ptr_f32s,
    splat_f32s, add_f32s, mul_add_e_f32s, reduce_sum_f32s
}

sweep! {
    f64: as_simd_f64s, as_mut_simd_f64s, mask_between_m64s, mask_load_ptr_f64s, mask_store_ptr_f64s,
    splat_f64s, add_f64s, mul_add_e_f64s, reduce_sum_f64s
}

impl Sweep<f64> for f32 {
    #[inline(always)]
    fn sweep<S: Simd, const DOT: bool, const ADD: bool>(
        _: S,
        column: &[f32],
        x: &[f64],
        factor: f64,
        y: &mut [f64],
    ) -> f64 {
        if ADD {
            for (y, &element) in y.iter_mut().zip(column) {
                *y += factor * f64::from(element);
            }
        }
        if DOT { sum_of_pairs(column, x, |element, x| f64::from(element) * x) } else { 0.0 }
    }
}

/// The sum of a term for each pair of elements, in a pattern of lanes that is the same on every instruction set.
#[inline(always)]
pub(super) fn sum_of_pairs<X: Copy, Y: Copy>(x: &[X], y: &[Y], term: impl Fn(X, Y) -> f64) -> f64 {
    const LANES: usize = 8;
    /// Independent chains hide the latency of each addition.
    const BLOCK: usize = 8 * LANES;
    let ((x_blocks, x), (y_blocks, y)) = (x.as_chunks::<BLOCK>(), y[..x.len()].as_chunks::<BLOCK>());
    let mut lanes = [0.0; LANES];
    if !x_blocks.is_empty() {
        let mut chains = [0.0; BLOCK];
        for (x, y) in x_blocks.iter().zip(y_blocks) {
            for k in 0..BLOCK {
                chains[k] += term(x[k], y[k]);
            }
        }
        // Without this barrier the compiler picks narrow vectors for the loop above, to suit the sums below.
        for chain in std::hint::black_box(chains).as_chunks::<LANES>().0 {
            for k in 0..LANES {
                lanes[k] += chain[k];
            }
        }
    }
    let ((x_vectors, x), (y_vectors, y)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
    for (x, y) in x_vectors.iter().zip(y_vectors) {
        for k in 0..LANES {
            lanes[k] += term(x[k], y[k]);
        }
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    x.iter().zip(y).fold(((a + e) + (c + g)) + ((b + f) + (d + h)), |sum, (&x, &y)| sum + term(x, y))
}
