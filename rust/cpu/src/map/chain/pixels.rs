//! Staging three operands at once if they are the interleaved channels of an image, which shuffles can part and join.

use std::slice;

use crate::number::Number;
use crate::simd::vectorised;
use crate::tile::{Operand, Tile};

const CHANNELS: usize = 3;

/// Whether `operands` are just the channels of one row of pixels, in order.
pub(super) fn are_channels<T: Number>(operands: &[Operand], matrix: Tile) -> bool {
    let is_channel = |(channel, operand): (usize, &Operand)| {
        let place = operand.at(0);
        operand.is_stored_as(T::DTYPE)
            && place.column_stride == CHANNELS as isize
            && place.start == operands[0].at(0).start + channel * size_of::<T>()
    };
    matrix.rows == 1 && operands.len() == CHANNELS && operands.iter().enumerate().all(is_channel)
}

/// # Safety
/// `count` pixels lie at `address`, and as many elements in each of `rooms`, all apart.
pub(super) unsafe fn part<T: Number>(address: usize, rooms: &[usize], count: usize) {
    #[inline(always)]
    fn run<T: Copy>(pixels: &[[T; CHANNELS]], first: &mut [T], second: &mut [T], third: &mut [T]) {
        for (((pixel, first), second), third) in pixels.iter().zip(first).zip(second).zip(third) {
            [*first, *second, *third] = *pixel;
        }
    }
    vectorised(
        #[inline(always)]
        // SAFETY: the caller answers for all four places.
        || unsafe {
            let room = |channel: usize| slice::from_raw_parts_mut(rooms[channel] as *mut T, count);
            run(slice::from_raw_parts(address as *const _, count), room(0), room(1), room(2));
        },
    );
}

/// # Safety
/// As for [`part`].
pub(super) unsafe fn join<T: Number>(rooms: &[usize], address: usize, count: usize) {
    #[inline(always)]
    fn run<T: Copy>(pixels: &mut [[T; CHANNELS]], first: &[T], second: &[T], third: &[T]) {
        for (((pixel, &first), &second), &third) in pixels.iter_mut().zip(first).zip(second).zip(third) {
            *pixel = [first, second, third];
        }
    }
    vectorised(
        #[inline(always)]
        // SAFETY: the caller answers for all four places.
        || unsafe {
            let room = |channel: usize| slice::from_raw_parts(rooms[channel] as *const T, count);
            run(slice::from_raw_parts_mut(address as *mut _, count), room(0), room(1), room(2));
        },
    );
}
