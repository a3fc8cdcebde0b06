//! Where the thirteen stored types meet the four compute types.

use std::mem::MaybeUninit;
use std::num::Wrapping;
use std::ops::AddAssign;
use std::slice;

use half::{bf16, f16};
use nd4j_core::{DType, Generator};

use super::{MOST_ELEMENTS, Operand, Place, Tile, halves, move_tile};
use crate::number::Number;
use crate::simd::vectorised;

/// A tile in its stored type, on its way between a strided place and a cast.
type Staging = MaybeUninit<[u64; MOST_ELEMENTS]>;

/// Reads the tile of `operand` at `offset` into `values`, densely.
///
/// # Safety
/// The tile lies inside the operand and has at most [`MOST_ELEMENTS`]. `values` is as long, and lies apart from it.
#[inline]
pub(crate) unsafe fn load<T: Number>(operand: &Operand, offset: isize, tile: Tile, values: &mut [T]) {
    let place = operand.at(offset);
    // SAFETY: the caller's promises are those that each branch needs.
    unsafe {
        match operand.view.generator() {
            Some(generator) => generate(generator, place, tile, values),
            None if operand.dtype == T::DTYPE => {
                move_tile(size_of::<T>(), place, Place::dense(values.as_mut_ptr() as usize, tile), tile);
            }
            None if place.is_dense(tile) => decode(operand.dtype, place.start, values),
            None => load_staged(operand.dtype, place, tile, values),
        }
    }
}

/// Writes dense `values` to the tile of `operand` at `offset`.
///
/// # Safety
/// As for [`load`], and the operand is an output.
#[inline]
pub(crate) unsafe fn store<T: Number>(values: &[T], operand: &Operand, offset: isize, tile: Tile) {
    let place = operand.at(offset);
    // SAFETY: the caller's promises are those that each branch needs.
    unsafe {
        if operand.dtype == T::DTYPE {
            move_tile(size_of::<T>(), Place::dense(values.as_ptr() as usize, tile), place, tile);
        } else if place.is_dense(tile) {
            encode(values, operand.dtype, place.start);
        } else {
            store_staged(values, operand.dtype, place, tile);
        }
    }
}

/// # Safety
/// As for [`load`], at a place that holds elements of `dtype`.
#[inline(never)]
unsafe fn load_staged<T: Number>(dtype: DType, place: Place, tile: Tile, values: &mut [T]) {
    let mut staging = Staging::uninit();
    let address = staging.as_mut_ptr() as usize;
    // SAFETY: the staging area holds any tile, and is filled before it is read.
    unsafe {
        move_tile(dtype.size(), place, Place::dense(address, tile), tile);
        decode(dtype, address, values);
    }
}

/// # Safety
/// As for [`store`], at a place that holds elements of `dtype`.
#[inline(never)]
unsafe fn store_staged<T: Number>(values: &[T], dtype: DType, place: Place, tile: Tile) {
    let mut staging = Staging::uninit();
    let address = staging.as_mut_ptr() as usize;
    // SAFETY: the staging area holds any tile, and is filled before it is read.
    unsafe {
        encode(values, dtype, address);
        move_tile(dtype.size(), Place::dense(address, tile), place, tile);
    }
}

#[inline(always)]
fn convert<From: Copy, To>(from: &[From], to: &mut [To], cast: impl Fn(From) -> To) {
    for (to, &from) in to.iter_mut().zip(from) {
        *to = cast(from);
    }
}

/// HALF goes through FLOAT in pieces of this length, since only whole slices get the CPU's own conversion.
const HALF_PIECE: usize = 128;

/// # Safety
/// `address` holds `values.len()` elements of `dtype`, apart from `values`.
unsafe fn decode<T: Number>(dtype: DType, address: usize, values: &mut [T]) {
    let length = values.len();
    macro_rules! stored {
        ($stored:ty) => {
            // SAFETY: each arm names the Rust type of its own `dtype`, for which any bits are valid.
            unsafe { slice::from_raw_parts(address as *const $stored, length) }
        };
    }
    vectorised(
        #[inline(always)]
        || match dtype {
            DType::Bool => convert(stored!(u8), values, |x| T::from_bool(x != 0)),
            DType::F16 if T::DTYPE == DType::F32 => halves::widen(stored!(f16), bytemuck::cast_slice_mut(values)),
            DType::F16 => {
                let mut floats = [0.0; HALF_PIECE];
                for (halves, values) in stored!(f16).chunks(HALF_PIECE).zip(values.chunks_mut(HALF_PIECE)) {
                    halves::widen(halves, &mut floats[..halves.len()]);
                    convert(&floats, values, T::from_f32);
                }
            }
            DType::BF16 => convert(stored!(bf16), values, |x| T::from_f32(x.to_f32())),
            DType::F32 => convert(stored!(f32), values, T::from_f32),
            DType::F64 => convert(stored!(f64), values, T::from_f64),
            DType::I8 => convert(stored!(i8), values, |x| T::from_i32(x.into())),
            DType::I16 => convert(stored!(i16), values, |x| T::from_i32(x.into())),
            DType::I32 => convert(stored!(i32), values, T::from_i32),
            DType::I64 | DType::Utf8 => convert(stored!(i64), values, T::from_i64),
            DType::U8 => convert(stored!(u8), values, |x| T::from_i32(x.into())),
            DType::U16 => convert(stored!(u16), values, |x| T::from_i32(x.into())),
            DType::U32 => convert(stored!(u32), values, |x| T::from_i64(x.into())),
            DType::U64 => convert(stored!(u64), values, T::from_u64),
        },
    );
}

/// # Safety
/// `address` has room for `values.len()` elements of `dtype`, apart from `values`.
unsafe fn encode<T: Number>(values: &[T], dtype: DType, address: usize) {
    macro_rules! stored {
        ($stored:ty) => {
            // SAFETY: each arm names the Rust type of its own `dtype`, for which any bits are valid.
            unsafe { slice::from_raw_parts_mut(address as *mut $stored, values.len()) }
        };
    }
    vectorised(
        #[inline(always)]
        || match dtype {
            DType::Bool => convert(values, stored!(u8), |x| u8::from(x != T::ZERO)),
            DType::F16 if T::DTYPE == DType::F32 => halves::narrow(bytemuck::cast_slice(values), stored!(f16)),
            DType::F16 => {
                let mut floats = [0.0; HALF_PIECE];
                for (halves, values) in stored!(f16).chunks_mut(HALF_PIECE).zip(values.chunks(HALF_PIECE)) {
                    convert(values, &mut floats, T::to_f32);
                    halves::narrow(&floats[..values.len()], halves);
                }
            }
            DType::BF16 => convert(values, stored!(bf16), |x| bf16::from_f32(x.to_f32())),
            DType::F32 => convert(values, stored!(f32), T::to_f32),
            DType::F64 => convert(values, stored!(f64), T::to_f64),
            DType::I8 | DType::U8 => convert(values, stored!(u8), |x| x.to_i32() as u8),
            DType::I16 | DType::U16 => convert(values, stored!(u16), |x| x.to_i32() as u16),
            DType::I32 => convert(values, stored!(i32), T::to_i32),
            DType::U32 => convert(values, stored!(u32), |x| x.to_i64() as u32),
            DType::I64 | DType::Utf8 => convert(values, stored!(i64), T::to_i64),
            DType::U64 => convert(values, stored!(u64), T::to_u64),
        },
    );
}

fn generate<T: Number>(generator: Generator, place: Place, tile: Tile, values: &mut [T]) {
    /// Positions count in the type that `narrow` gives.
    #[inline(always)]
    fn each<T, Position: Copy>(
        (place, tile): (Place, Tile),
        values: &mut [T],
        narrow: impl Fn(i64) -> Position,
        element: impl Fn(Position) -> T,
    ) where
        Wrapping<Position>: AddAssign,
    {
        let step = Wrapping(narrow(place.column_stride as i64));
        for (row, values) in values.chunks_exact_mut(tile.columns).enumerate() {
            let mut position =
                Wrapping(narrow((place.start as i64).wrapping_add(row as i64 * place.row_stride as i64)));
            for value in values {
                *value = element(position.0);
                position += step;
            }
        }
    }
    // A draw depends only on the low half of its position, so twice as many fit in a vector.
    let (at, low) = ((place, tile), |position: i64| position as u32);
    vectorised(
        #[inline(always)]
        || match generator {
            Generator::Counter => each(at, values, |position| position, T::from_i64),
            Generator::Uniform(state) => each(at, values, low, move |k| T::from_f32(state.uniform(k.into()))),
            Generator::Bits(state) => each(at, values, low, move |k| T::from_i64(state.bits(k.into()).into())),
        },
    );
}
