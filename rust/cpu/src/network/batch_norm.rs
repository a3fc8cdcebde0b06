//! The passes of a batch norm, for channels along any one axis of a dense array.
//!
//! Each block is summed in the array's own type, and the blocks' sums are joined in DOUBLE.

use nd4j_core::fast::ChannelAffine;
use nd4j_core::{Dims, Result, View};

use super::block::{Block, PerLane};
use super::lanes::{GRAIN, Lanes};
use super::{apart, is_packed};
use crate::math::Real;
use crate::memory::Scratch;
use crate::number::Number;
use crate::pool::{self, Shared};
use crate::simd::vectorised;

/// Elements in a block, and the most of one channel when the channels are adjacent.
const BLOCK: usize = 4096;
const MOST_ROWS: usize = 128;

/// Work on a block whose lanes are the channels from `channel` on. Its method must be `#[inline(always)]`.
trait Pass<T>: Sync {
    /// # Safety
    /// The block lies in the pass's arrays, nothing else writes to it, and `results` can be written for each lane.
    unsafe fn run<const ACROSS: bool>(&self, block: Block<ACROSS>, channel: usize, results: [PerLane<T>; 3]);
}

/// A dense array as `[outer, channels, inner]`, cut into slices that each hold as much of every channel.
#[derive(Clone, Copy)]
struct Channels {
    outer: usize,
    count: usize,
    inner: usize,
    /// The indices in a slice: along `outer` if the channels are adjacent, else along `inner`.
    step: usize,
}

impl Channels {
    /// The channels, if the arrays are dense and lie alike, and all `vectors` run along the same one of their axes.
    fn of(inputs: &[&View], output: Option<&View>, vectors: &[&View]) -> Result<Option<Channels>> {
        let (x, shape) = (inputs[0], vectors[0].shape());
        let axes: Dims = (0..shape.len()).filter(|&axis| shape[axis] != 1).collect();
        if shape.len() != x.rank() || axes.len() != 1 {
            return Ok(None);
        }
        let Some(Lanes { outer, length: count, inner }) = Lanes::of(inputs, output, &axes)? else { return Ok(None) };
        let fits = |vector: &&View| vector.shape() == shape && is_packed(vector, x.dtype(), count);
        let step = if inner == 1 { MOST_ROWS } else { BLOCK };
        let safe = output.is_none_or(|output| apart(&[output], vectors));
        Ok((safe && vectors.iter().all(fits)).then_some(Channels { outer, count, inner, step }))
    }

    fn slices(&self) -> usize {
        if self.inner == 1 { self.outer.div_ceil(self.step) } else { self.outer * self.inner.div_ceil(self.step) }
    }

    /// Where a slice starts, and how many elements of each channel it has.
    fn slice(&self, index: usize) -> (usize, usize) {
        if self.inner == 1 {
            return (index * self.step * self.count, self.step.min(self.outer - index * self.step));
        }
        let parts = self.inner.div_ceil(self.step);
        let start = index % parts * self.step;
        (index / parts * self.count * self.inner + start, self.step.min(self.inner - start))
    }

    /// Runs `pass` on every block, and returns its three rows of results for each slice.
    ///
    /// # Safety
    /// The pass's arrays are those that the channels were found in.
    unsafe fn run<T: Real>(&self, pass: &impl Pass<T>) -> Result<Scratch<T>> {
        let mut results = Scratch::new(self.slices() * 3 * self.count)?;
        let shared = results.shared();
        let longest = self.slice(0).1;
        let width = if self.inner == 1 { (16 * BLOCK / longest).next_multiple_of(16) } else { BLOCK / longest };
        let across = self.count.div_ceil(width);
        pool::for_each_range(self.slices() * across, 2 * GRAIN / (longest * width.min(self.count)), |blocks| {
            for index in blocks {
                let (slice, channel) = (index / across, index % across * width);
                let ((start, length), lanes) = (self.slice(slice), width.min(self.count - channel));
                let offset = start + channel * self.inner;
                let rows =
                    [0, 1, 2].map(|row| PerLane(shared.offset(((3 * slice + row) * self.count + channel) as isize)));
                // SAFETY: blocks lie inside the caller's arrays and apart, and each has its own part of the results.
                unsafe {
                    if self.inner == 1 {
                        let block = Block::<true> { offset, runs: length, columns: lanes, stride: self.count };
                        vectorised(
                            #[inline(always)]
                            || pass.run(block, channel, rows),
                        );
                    } else {
                        let block = Block::<false> { offset, runs: lanes, columns: length, stride: self.inner };
                        vectorised(
                            #[inline(always)]
                            || pass.run(block, channel, rows),
                        );
                    }
                }
            }
        });
        Ok(results)
    }

    /// For each channel, the sum over the slices of `term` of the slice's length, the channel and its three results.
    fn total<T: Number>(&self, results: &[T], term: impl Fn(f64, usize, [f64; 3]) -> f64) -> Vec<f64> {
        let mut totals = vec![0.0; self.count];
        for (slice, rows) in results.chunks_exact(3 * self.count).enumerate() {
            let length = self.slice(slice).1 as f64;
            for (channel, total) in totals.iter_mut().enumerate() {
                *total += term(length, channel, [0, 1, 2].map(|row| rows[row * self.count + channel].to_f64()));
            }
        }
        totals
    }
}

fn store<T: Real>(values: &[f64], vector: &View) -> Result {
    let values: Vec<T> = values.iter().map(|&value| T::of(value)).collect();
    crate::device().upload(bytemuck::cast_slice(&values), vector)
}

fn from_channel<T>(vector: Shared<T>, channel: usize) -> PerLane<T> {
    PerLane(vector.offset(channel as isize))
}

struct Moments<T>(Shared<T>);

impl<T: Real> Pass<T> for Moments<T> {
    #[inline(always)]
    unsafe fn run<const ACROSS: bool>(&self, block: Block<ACROSS>, _: usize, results: [PerLane<T>; 3]) {
        // SAFETY: the caller makes the same promise.
        unsafe { block.moments(block.of(self.0), results) }
    }
}

pub(super) fn moments<T: Real + Number>(x: &View, mean: &View, variance: &View) -> Result<bool> {
    let Some(channels) = Channels::of(&[x], None, &[mean, variance])? else { return Ok(false) };
    // SAFETY: the channels were found in this view.
    let results = unsafe { channels.run(&Moments::<T>(Shared::at(x.address()?)))? };
    let count = (channels.outer * channels.inner) as f64;
    let means = channels.total(&results, |length, _, [first, shift, _]| (first + shift) * (length / count));
    let variances = channels.total(&results, |length, channel, [first, shift, squares]| {
        (squares + length * (first + shift - means[channel]).powi(2)) * (1.0 / count)
    });
    store::<T>(&means, mean)?;
    store::<T>(&variances, variance).map(|()| true)
}

struct Sums<T> {
    x: Shared<T>,
    mean: Shared<T>,
    dy: Shared<T>,
}

impl<T: Real> Pass<T> for Sums<T> {
    #[inline(always)]
    unsafe fn run<const ACROSS: bool>(&self, block: Block<ACROSS>, channel: usize, results: [PerLane<T>; 3]) {
        let (x, mean, dy) = (block.of(self.x), from_channel(self.mean, channel), block.of(self.dy));
        // SAFETY: the caller vouches for the block and the results, and the mean has every channel.
        unsafe {
            block.sum(results[1], |at| dy.get(at) * (x.get(at) - mean.get(at)));
            block.sum(results[0], |at| dy.get(at));
            block.sum(results[2], |at| x.get(at) - mean.get(at));
        }
    }
}

pub(super) fn sums<T: Real + Number>(x: &View, mean: &View, dy: &View, sums: [&View; 3]) -> Result<bool> {
    let Some(channels) = Channels::of(&[x, dy], None, &[mean, sums[0], sums[1], sums[2]])? else { return Ok(false) };
    let pass =
        Sums::<T> { x: Shared::at(x.address()?), mean: Shared::at(mean.address()?), dy: Shared::at(dy.address()?) };
    // SAFETY: the channels were found in these views.
    let results = unsafe { channels.run(&pass)? };
    for (row, sum) in sums.into_iter().enumerate() {
        store::<T>(&channels.total(&results, |_, _, parts| parts[row]), sum)?;
    }
    Ok(true)
}

struct Affine<T> {
    x: Shared<T>,
    /// The mean, the slope and the intercept.
    vectors: [Shared<T>; 3],
    added: Option<[Shared<T>; 2]>,
    y: Shared<T>,
}

impl<T: Real> Pass<T> for Affine<T> {
    #[inline(always)]
    unsafe fn run<const ACROSS: bool>(&self, block: Block<ACROSS>, channel: usize, _: [PerLane<T>; 3]) {
        let (x, y) = (block.of(self.x), block.of(self.y));
        let [mean, slope, intercept] = self.vectors.map(|vector| from_channel(vector, channel));
        // SAFETY: the caller vouches for the block, and the vectors have every channel.
        unsafe {
            let line = |at| (x.get(at) - mean.get(at)).mul_add(slope.get(at), intercept.get(at));
            match self.added {
                None => block.store(y, line),
                Some([added, factor]) => {
                    let (added, factor) = (block.of(added), from_channel(factor, channel));
                    block.store(y, |at| added.get(at).mul_add(factor.get(at), line(at)));
                }
            }
        }
    }
}

pub(super) fn affine<T: Real>(affine: &ChannelAffine, y: &View) -> Result<bool> {
    let &ChannelAffine { x, mean, slope, intercept, added } = affine;
    let [other, factor] = added.unwrap_or([x, slope]);
    let Some(channels) = Channels::of(&[x, other], Some(y), &[mean, slope, intercept, factor])? else {
        return Ok(false);
    };
    let at = |view: &View| view.address().map(Shared::<T>::at);
    let pass = Affine {
        x: at(x)?,
        vectors: [at(mean)?, at(slope)?, at(intercept)?],
        added: added.and(Some([at(other)?, at(factor)?])),
        y: Shared::at(y.output_address()?),
    };
    // SAFETY: the channels were found in these views.
    unsafe { channels.run(&pass) }.map(|_| true)
}
