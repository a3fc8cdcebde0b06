//! Cutting dense arrays into blocks of whole lanes, and running a kernel on each.

use std::ops::Range;

use nd4j_core::{Result, View};

use super::block::Block;
use crate::math::Real;
use crate::memory::Scratch;
use crate::pool;
use crate::simd::vectorised;

/// Elements in a block whose lanes are runs: it stays in L1.
const BLOCK: usize = 2048;

/// Elements in a block whose lanes are columns. It needs long runs to stream from memory, so it stays only in L2.
const WIDE_BLOCK: usize = 32 << 10;
const LEAST_COLUMNS: usize = 64;

/// Longer lanes would lose accuracy in FLOAT sums, which have a sixteenth of a run's terms, or all of a column's.
const LONGEST_RUN: usize = 64 << 10;
const LONGEST_COLUMN: usize = 4 << 10;

/// Elements that are worth a thread.
pub(super) const GRAIN: usize = 8 << 10;

/// Work on one block. Its method must be `#[inline(always)]`, to be compiled for each instruction set.
pub(super) trait Kernel<T>: Sync {
    /// The arrays of working memory that it needs with a value for each element, and for each lane.
    const ELEMENT_ARRAYS: usize;
    const LANE_ARRAYS: usize;

    /// Works on `block`, which is in group number `group`.
    ///
    /// # Safety
    /// The block lies in the kernel's arrays, nothing else uses it or its group, and `memory` has the room asked for.
    unsafe fn run<const ACROSS: bool>(&self, block: Block<ACROSS>, group: usize, memory: *mut T);
}

/// A dense array as `[outer, length, inner]`, with lanes along the middle axis.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub(super) outer: usize,
    pub(super) length: usize,
    pub(super) inner: usize,
}

impl Lanes {
    /// The lanes along `axes`, if those are adjacent in memory, and all views are dense and lie alike. The output, if
    /// there is one, must coincide with an input or lie apart from it.
    pub(super) fn of(inputs: &[&View], output: Option<&View>, axes: &[usize]) -> Result<Option<Lanes>> {
        let model = inputs[0];
        let alike = |view: &View| view.dtype() == model.dtype() && view.steps_like(model) && view.generator().is_none();
        let safe = |output: &View| {
            alike(output) && inputs.iter().all(|input| input.coincides(output) || !input.overlaps(output))
        };
        let dense = model.is_row_major() || model.compacted()?.steps_like(model);
        if model.is_empty() || !dense || !inputs.iter().all(|input| alike(input)) || !output.is_none_or(safe) {
            return Ok(None);
        }
        let (mut length, mut inner, mut reach) = (1, usize::MAX, 0);
        for &axis in axes {
            let (count, stride) = (model.length_of(axis)?, model.strides()[axis].unsigned_abs());
            if count > 1 {
                (length, inner, reach) = (length * count, inner.min(stride), reach.max(count * stride));
            }
        }
        Ok((length > 1 && reach == length * inner).then(|| Lanes { outer: model.len() / reach, length, inner }))
    }

    /// Whether a lane fits a block.
    pub(super) fn are_short(&self) -> bool {
        self.length <= if self.inner == 1 { LONGEST_RUN } else { LONGEST_COLUMN }
    }

    /// The most lanes in a block.
    fn per_block(&self) -> usize {
        if self.inner == 1 {
            (BLOCK / self.length).clamp(1, self.outer)
        } else {
            (WIDE_BLOCK / self.length).max(1).next_multiple_of(LEAST_COLUMNS).min(self.inner)
        }
    }

    pub(super) fn blocks(&self) -> usize {
        let lanes = self.per_block();
        if self.inner == 1 { self.outer.div_ceil(lanes) } else { self.outer * self.inner.div_ceil(lanes) }
    }

    /// Runs `kernel` on every block. Each `group_size` consecutive blocks run in order, on one thread.
    ///
    /// # Safety
    /// The kernel's arrays are those that the lanes were found in.
    pub(super) unsafe fn run<T: Real, K: Kernel<T>>(&self, kernel: &K, group_size: usize) -> Result {
        let (lanes, blocks) = (self.per_block(), self.blocks());
        let grain = GRAIN / (group_size * lanes * self.length);
        pool::try_for_each_range(blocks.div_ceil(group_size), grain, |groups: Range<usize>| {
            let mut memory = Scratch::<T>::new(lanes * (K::ELEMENT_ARRAYS * self.length + K::LANE_ARRAYS))?;
            let memory = memory.as_mut_ptr();
            for index in groups.start * group_size..blocks.min(groups.end * group_size) {
                let group = index / group_size;
                // SAFETY: blocks lie inside the caller's arrays and apart, and a group is in one task.
                unsafe {
                    if self.inner == 1 {
                        vectorised(
                            #[inline(always)]
                            || kernel.run(self.of_runs(index), group, memory),
                        );
                    } else {
                        vectorised(
                            #[inline(always)]
                            || kernel.run(self.of_columns(index), group, memory),
                        );
                    }
                }
            }
            Ok(())
        })
    }

    fn of_runs(&self, index: usize) -> Block<false> {
        let first = index * self.per_block();
        let runs = self.per_block().min(self.outer - first);
        Block { offset: first * self.length, runs, columns: self.length, stride: self.length }
    }

    fn of_columns(&self, index: usize) -> Block<true> {
        let across = self.inner.div_ceil(self.per_block());
        let first = index % across * self.per_block();
        let offset = index / across * self.length * self.inner + first;
        Block { offset, runs: self.length, columns: self.per_block().min(self.inner - first), stride: self.inner }
    }
}
