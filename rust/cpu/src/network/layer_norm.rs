//! Layer normalisation and its gradients, reading and writing memory once.

use nd4j_core::fast::LayerNorm;
use nd4j_core::{Result, View};

use super::block::{Block, Elements, PerLane, PerPlace};
use super::lanes::{Kernel, Lanes};
use super::{apart, is_packed};
use crate::math::Real;
use crate::memory::Scratch;
use crate::pool::Shared;

/// The most groups of blocks, each with sums of its own for the parameters' gradients.
const MOST_GROUPS: usize = 32;

pub(super) fn forward<T: Real>(norm: &LayerNorm, bias: Option<&View>, y: &View) -> Result<bool> {
    let Some(lanes) = lanes_of(norm, &[norm.x], y, [norm.gain, bias, None])? else { return Ok(false) };
    let (mut gain, mut bias) = (parameter::<T>(norm.gain, 1.0, lanes)?, parameter(bias, 0.0, lanes)?);
    let (x, y) = (Shared::at(norm.x.address()?), Shared::at(y.output_address()?));
    // SAFETY: the lanes were found in these views, and the parameters have a lane's length.
    unsafe { lanes.run(&Forward { x, gain: gain.shared(), bias: bias.shared(), y }, 1) }.map(|()| true)
}

pub(super) fn backward<T: Real>(
    norm: &LayerNorm,
    dy: &View,
    dx: &View,
    dparameters: [Option<&View>; 2],
) -> Result<bool> {
    let [dgain, dbias] = dparameters;
    let Some(lanes) = lanes_of(norm, &[norm.x, dy], dx, [norm.gain, dgain, dbias])? else { return Ok(false) };
    let group_size = lanes.blocks().div_ceil(MOST_GROUPS);
    let mut gain = parameter::<T>(norm.gain, 1.0, lanes)?;
    let mut sums = Scratch::new(lanes.blocks().div_ceil(group_size) * 2 * lanes.length)?;
    sums.fill(T::of(0.0));
    let (x, dy, dx) = (Shared::at(norm.x.address()?), Shared::at(dy.address()?), Shared::at(dx.output_address()?));
    // SAFETY: the lanes were found in these views, the gain has a lane's length, and each group has two rows of sums.
    unsafe { lanes.run(&Backward { x, gain: gain.shared(), dy, dx, sums: sums.shared() }, group_size)? };

    let (totals, others) = sums.split_at_mut(2 * lanes.length);
    for group in others.chunks_exact(totals.len()) {
        totals.iter_mut().zip(group).for_each(|(total, &sum)| *total = *total + sum);
    }
    for (gradient, totals) in dparameters.into_iter().zip(totals.chunks_exact(lanes.length)) {
        gradient.map_or(Ok(()), |gradient| crate::device().upload(bytemuck::cast_slice(totals), gradient))?;
    }
    Ok(true)
}

/// The lanes, if each of the parameters or their gradients is a vector along the one normalised axis.
fn lanes_of(norm: &LayerNorm, inputs: &[&View], output: &View, vectors: [Option<&View>; 3]) -> Result<Option<Lanes>> {
    let Some(lanes) = Lanes::of(inputs, Some(output), norm.axes)?.filter(Lanes::are_short) else { return Ok(None) };
    let fits = |vector: &View| {
        let along = |&axis: &usize| vector.rank() == norm.x.rank() && vector.shape()[axis] == lanes.length;
        norm.axes.iter().any(along) && is_packed(vector, norm.x.dtype(), lanes.length) && apart(&[output], &[vector])
    };
    Ok(vectors.into_iter().flatten().all(fits).then_some(lanes))
}

/// A copy of a parameter or, without one, `default` for each position.
fn parameter<T: Real>(given: Option<&View>, default: f64, lanes: Lanes) -> Result<Scratch<T>> {
    let mut values = Scratch::new(lanes.length)?;
    match given {
        Some(given) => crate::device().download(given, bytemuck::cast_slice_mut(&mut values))?,
        None => values.fill(T::of(default)),
    }
    Ok(values)
}

/// Stores `(x − mean) / deviation` at the start of `memory`, and returns it with three arrays of a value for each lane:
/// the inverse deviations, and two that are free again.
///
/// # Safety
/// `x` can be read throughout the block, and `memory` has room for its elements and three values for each lane.
#[inline(always)]
unsafe fn standardise<T: Real, const ACROSS: bool>(
    block: Block<ACROSS>,
    x: Elements<T>,
    memory: *mut T,
) -> (Elements<T>, [PerLane<T>; 3]) {
    let per_lane = |index: usize| PerLane(memory.wrapping_add(block.len() + index * block.lanes()));
    let (standard, [first, shift, inverse]) = (block.packed(memory), [per_lane(0), per_lane(1), per_lane(2)]);
    let (zero, count) = (T::of(0.0), T::of(block.places() as f64));
    // SAFETY: the caller makes the same promise, and each part of the memory is written before it is read.
    unsafe {
        block.moments(x, [first, shift, inverse]);
        block.update(inverse, |squares| if squares == zero { zero } else { T::of(1.0) / (squares / count).sqrt() });
        block.store(standard, |at| (x.get(at) - first.get(at) - shift.get(at)) * inverse.get(at));
    }
    (standard, [inverse, first, shift])
}

struct Forward<T> {
    x: Shared<T>,
    gain: Shared<T>,
    bias: Shared<T>,
    y: Shared<T>,
}

impl<T: Real> Kernel<T> for Forward<T> {
    const ELEMENT_ARRAYS: usize = 1;
    const LANE_ARRAYS: usize = 3;

    #[inline(always)]
    unsafe fn run<const ACROSS: bool>(&self, block: Block<ACROSS>, _: usize, memory: *mut T) {
        let (gain, bias) = (PerPlace(self.gain.offset(0)), PerPlace(self.bias.offset(0)));
        // SAFETY: the caller vouches for the block and the memory, and the parameters have a lane's length.
        unsafe {
            let (standard, _) = standardise(block, block.of(self.x), memory);
            block.store(block.of(self.y), |at| standard.get(at).mul_add(gain.get(at), bias.get(at)));
        }
    }
}

struct Backward<T> {
    x: Shared<T>,
    gain: Shared<T>,
    dy: Shared<T>,
    dx: Shared<T>,
    /// For each group, the sums for the gain's gradient and then those for the bias's.
    sums: Shared<T>,
}

impl<T: Real> Kernel<T> for Backward<T> {
    const ELEMENT_ARRAYS: usize = 1;
    const LANE_ARRAYS: usize = 3;

    #[inline(always)]
    unsafe fn run<const ACROSS: bool>(&self, block: Block<ACROSS>, group: usize, memory: *mut T) {
        let (gain, dy) = (PerPlace(self.gain.offset(0)), block.of(self.dy));
        let sums = |row: usize| PerPlace(self.sums.offset(((2 * group + row) * block.places()) as isize));
        let share = T::of(1.0 / block.places() as f64);
        // SAFETY: the caller vouches for the block, the memory and the group's sums. The gain has a lane's length.
        unsafe {
            let (standard, [inverse, level, slope]) = standardise(block, block.of(self.x), memory);
            block.add_across_lanes(sums(0), |at| dy.get(at) * standard.get(at));
            block.add_across_lanes(sums(1), |at| dy.get(at));
            block.sum(level, |at| dy.get(at) * gain.get(at));
            block.sum(slope, |at| dy.get(at) * gain.get(at) * standard.get(at));
            block.store(block.of(self.dx), |at| {
                let shared = standard.get(at).mul_add(slope.get(at), level.get(at)) * share;
                (dy.get(at) * gain.get(at) - shared) * inverse.get(at)
            });
        }
    }
}
