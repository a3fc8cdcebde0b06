//! FLOAT and DOUBLE vectors under one name, for kernels that place their own registers.

use std::ops::{Add, Mul};

use pulp::{MemMask, Simd};

use crate::number::Number;

/// A floating-point type, and its vectors on instruction set `S`.
pub(crate) trait Lanes: Number + Add<Output = Self> + Mul<Output = Self> {
    type Vector<S: Simd>: bytemuck::Pod;

    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;

    fn multiply<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;

    /// `a · b + c`, fused where the CPU can.
    fn multiply_add<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>, c: Self::Vector<S>) -> Self::Vector<S>;

    fn total<S: Simd>(simd: S, vector: Self::Vector<S>) -> Self;

    /// Loads the first `count` lanes, and clears the others.
    ///
    /// # Safety
    /// `count` is at most the number of lanes, and that many elements can be read.
    unsafe fn load_first<S: Simd>(simd: S, from: *const Self, count: usize) -> Self::Vector<S>;

    /// Stores the first `count` lanes.
    ///
    /// # Safety
    /// `count` is at most the number of lanes, and that many elements can be written.
    unsafe fn store_first<S: Simd>(simd: S, to: *mut Self, count: usize, vector: Self::Vector<S>);

    #[inline(always)]
    fn lanes<S: Simd>() -> usize {
        size_of::<Self::Vector<S>>() / size_of::<Self>()
    }

    /// # Safety
    /// A whole vector can be read. It need not be aligned.
    #[inline(always)]
    unsafe fn load<S: Simd>(from: *const Self) -> Self::Vector<S> {
        // SAFETY: the caller makes the same promise.
        unsafe { from.cast::<Self::Vector<S>>().read_unaligned() }
    }

    /// # Safety
    /// A whole vector can be written. It need not be aligned.
    #[inline(always)]
    unsafe fn store<S: Simd>(to: *mut Self, vector: Self::Vector<S>) {
        // SAFETY: the caller makes the same promise.
        unsafe { to.cast::<Self::Vector<S>>().write_unaligned(vector) }
    }
}

macro_rules! lanes {
    ($type:ty, $vector:ident: $splat:ident, $mul:ident, $fma:ident, $sum:ident, $mask:ident, $load:ident, $store:ident) => {
        impl Lanes for $type {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }

            #[inline(always)]
            fn multiply<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                simd.$mul(a, b)
            }

            #[inline(always)]
            fn multiply_add<S: Simd>(simd: S, a: S::$vector, b: S::$vector, c: S::$vector) -> S::$vector {
                simd.$fma(a, b, c)
            }

            #[inline(always)]
            fn total<S: Simd>(simd: S, vector: S::$vector) -> Self {
                simd.$sum(vector)
            }

            #[inline(always)]
            unsafe fn load_first<S: Simd>(simd: S, from: *const Self, count: usize) -> S::$vector {
                // A bare mask selects the masked instruction, where pulp's own would call a routine for each count.
                let mask = MemMask::new(simd.$mask(0, count as _).mask());
                // SAFETY: the mask enables only the lanes that the caller vouches for.
                unsafe { simd.$load(mask, from) }
            }

            #[inline(always)]
            unsafe fn store_first<S: Simd>(simd: S, to: *mut Self, count: usize, vector: S::$vector) {
                let mask = MemMask::new(simd.$mask(0, count as _).mask());
                // SAFETY: the mask enables only the lanes that the caller vouches for.
                unsafe { simd.$store(mask, to, vector) }
            }
        }
    };
}

lanes!(f32, f32s: splat_f32s, mul_f32s, mul_add_e_f32s, reduce_sum_f32s, mask_between_m32s, mask_load_ptr_f32s, mask_store_ptr_f32s);
lanes!(f64, f64s: splat_f64s, mul_f64s, mul_add_e_f64s, reduce_sum_f64s, mask_between_m64s, mask_load_ptr_f64s, mask_store_ptr_f64s);
