//! Softmax and its gradient, reading and writing memory once.

use nd4j_core::fast::Softmax;
use nd4j_core::{Result, View};

use super::block::{Block, PerLane};
use super::lanes::{Kernel, Lanes};
use crate::math::{self, Real};
use crate::pool::Shared;

pub(super) fn forward<T: Real>(form: Softmax, x: &View, axis: usize, y: &View) -> Result<bool> {
    let Some(lanes) = Lanes::of(&[x], Some(y), &[axis])?.filter(Lanes::are_short) else { return Ok(false) };
    let kernel = Forward::<T> { form, x: Shared::at(x.address()?), y: Shared::at(y.output_address()?) };
    // SAFETY: the lanes were found in these views.
    unsafe { lanes.run(&kernel, 1) }.map(|()| true)
}

pub(super) fn backward<T: Real>(form: Softmax, y: &View, dy: &View, axis: usize, dx: &View) -> Result<bool> {
    let Some(lanes) = Lanes::of(&[y, dy], Some(dx), &[axis])?.filter(Lanes::are_short) else { return Ok(false) };
    let (y, dy, dx) = (Shared::at(y.address()?), Shared::at(dy.address()?), Shared::at(dx.output_address()?));
    // SAFETY: the lanes were found in these views.
    unsafe { lanes.run(&Backward::<T> { form, y, dy, dx }, 1) }.map(|()| true)
}

/// One loop for the whole block, so that short lanes fill vectors too.
///
/// # Safety
/// `length` values can be read and written, and nothing else refers to them.
#[inline(always)]
unsafe fn exponentiate<T: Real>(values: *mut T, length: usize) {
    // SAFETY: the caller makes the same promise.
    for value in unsafe { std::slice::from_raw_parts_mut(values, length) } {
        *value = math::exp(*value);
    }
}

struct Forward<T> {
    form: Softmax,
    x: Shared<T>,
    y: Shared<T>,
}

impl<T: Real> Kernel<T> for Forward<T> {
    const ELEMENT_ARRAYS: usize = 1;
    const LANE_ARRAYS: usize = 2;

    #[inline(always)]
    unsafe fn run<const ACROSS: bool>(&self, block: Block<ACROSS>, _: usize, memory: *mut T) {
        let (x, y, powers) = (block.of(self.x), block.of(self.y), block.packed(memory));
        let largest = PerLane(memory.wrapping_add(block.len()));
        let total = PerLane(largest.0.wrapping_add(block.lanes()));
        // SAFETY: the caller vouches for the block and the memory, each part of which is written before it is read.
        unsafe {
            // This maximum passes over NaN, which reaches the whole lane through the total.
            let greater = |kept: T, value: T| if value > kept { value } else { kept };
            block.fold(largest, T::of(f64::NEG_INFINITY), greater, |at| x.get(at));
            block.store(powers, |at| x.get(at) - largest.get(at));
            exponentiate(memory, block.len());
            block.sum(total, |at| powers.get(at));
            if self.form == Softmax::Probabilities {
                block.update(total, |total| T::of(1.0) / total);
                block.store(y, |at| powers.get(at) * total.get(at));
            } else {
                block.update(total, math::log);
                block.store(y, |at| x.get(at) - largest.get(at) - total.get(at));
            }
        }
    }
}

struct Backward<T> {
    form: Softmax,
    y: Shared<T>,
    dy: Shared<T>,
    dx: Shared<T>,
}

impl<T: Real> Kernel<T> for Backward<T> {
    const ELEMENT_ARRAYS: usize = 1;
    const LANE_ARRAYS: usize = 1;

    #[inline(always)]
    unsafe fn run<const ACROSS: bool>(&self, block: Block<ACROSS>, _: usize, memory: *mut T) {
        let (y, dy, dx) = (block.of(self.y), block.of(self.dy), block.of(self.dx));
        let (probabilities, total) = (block.packed(memory), PerLane(memory.wrapping_add(block.len())));
        // SAFETY: the caller vouches for the block and the memory, each part of which is written before it is read.
        unsafe {
            if self.form == Softmax::Probabilities {
                block.sum(total, |at| y.get(at) * dy.get(at));
                block.store(dx, |at| y.get(at) * (dy.get(at) - total.get(at)));
            } else {
                block.store(probabilities, |at| y.get(at));
                exponentiate(memory, block.len());
                block.sum(total, |at| dy.get(at));
                block.store(dx, |at| dy.get(at) - probabilities.get(at) * total.get(at));
            }
        }
    }
}
