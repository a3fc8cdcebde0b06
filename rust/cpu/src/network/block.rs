//! Passes over a block of elements that stays in cache from one pass to the next.
//!
//! A block is some runs of adjacent elements. Its lanes, which each have their own statistics, are either those runs or
//! the columns across them. A formula reads its operands by [`At`], and so serves both cases.

use std::ops::Range;

use crate::math::Real;
use crate::pool::Shared;

/// Elements that a pass computes before it stores any, so that it vectorises even when it works in place.
const WIDTH: usize = 16;

/// Runs that a fold of columns takes in before it stores its totals.
const RUNS_AT_ONCE: usize = 8;

/// An element of a block.
#[derive(Clone, Copy)]
pub(super) struct At {
    run: usize,
    column: usize,
    lane: usize,
    /// The position within the lane.
    place: usize,
}

/// A value for each element of a block.
#[derive(Clone, Copy)]
pub(super) struct Elements<T> {
    first: *mut T,
    stride: usize,
}

/// A value for each lane of a block.
#[derive(Clone, Copy)]
pub(super) struct PerLane<T>(pub(super) *mut T);

/// A value for each position within a lane.
#[derive(Clone, Copy)]
pub(super) struct PerPlace<T>(pub(super) *mut T);

impl<T: Real> Elements<T> {
    /// # Safety
    /// The operand can be read there.
    #[inline(always)]
    pub(super) unsafe fn get(self, at: At) -> T {
        // SAFETY: the caller makes the same promise.
        unsafe { *self.first.add(at.run * self.stride + at.column) }
    }
}

impl<T: Real> PerLane<T> {
    /// # Safety
    /// The operand can be read there.
    #[inline(always)]
    pub(super) unsafe fn get(self, at: At) -> T {
        // SAFETY: the caller makes the same promise.
        unsafe { *self.0.add(at.lane) }
    }
}

impl<T: Real> PerPlace<T> {
    /// # Safety
    /// The operand can be read there.
    #[inline(always)]
    pub(super) unsafe fn get(self, at: At) -> T {
        // SAFETY: the caller makes the same promise.
        unsafe { *self.0.add(at.place) }
    }
}

/// Where a block lies in a dense array. Its lanes are the columns if `ACROSS`, else the runs.
#[derive(Clone, Copy)]
pub(super) struct Block<const ACROSS: bool> {
    pub(super) offset: usize,
    pub(super) runs: usize,
    pub(super) columns: usize,
    /// Elements from one run to the next.
    pub(super) stride: usize,
}

impl<const ACROSS: bool> Block<ACROSS> {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.runs * self.columns
    }

    #[inline(always)]
    pub(super) fn lanes(&self) -> usize {
        if ACROSS { self.columns } else { self.runs }
    }

    /// The length of a lane.
    #[inline(always)]
    pub(super) fn places(&self) -> usize {
        if ACROSS { self.runs } else { self.columns }
    }

    /// The block's part of a whole array.
    #[inline(always)]
    pub(super) fn of<T>(&self, array: Shared<T>) -> Elements<T> {
        Elements { first: array.offset(self.offset as isize), stride: self.stride }
    }

    /// The block's elements with no gaps between the runs.
    #[inline(always)]
    pub(super) fn packed<T>(&self, first: *mut T) -> Elements<T> {
        Elements { first, stride: self.columns }
    }

    #[inline(always)]
    fn at(run: usize, column: usize) -> At {
        if ACROSS { At { run, column, lane: column, place: run } } else { At { run, column, lane: run, place: column } }
    }

    /// The columns that whole groups of [`WIDTH`] leave over.
    #[inline(always)]
    fn tail(&self) -> Range<usize> {
        self.columns / WIDTH * WIDTH..self.columns
    }

    /// Stores `value` of each element. It may read the element that it replaces.
    ///
    /// # Safety
    /// `output` can be written throughout the block.
    #[inline(always)]
    pub(super) unsafe fn store<T: Real>(&self, output: Elements<T>, value: impl Fn(At) -> T) {
        for run in 0..self.runs {
            let first = output.first.wrapping_add(run * output.stride);
            for group in 0..self.columns / WIDTH {
                keep_loop_as_written();
                let mut values = [T::of(0.0); WIDTH];
                for (index, slot) in values.iter_mut().enumerate() {
                    *slot = value(Self::at(run, group * WIDTH + index));
                }
                // SAFETY: the group lies inside the run.
                unsafe { first.add(group * WIDTH).cast::<[T; WIDTH]>().write(values) };
            }
            for column in self.tail() {
                keep_loop_as_written();
                // SAFETY: the column lies inside the run.
                unsafe { *first.add(column) = value(Self::at(run, column)) };
            }
        }
    }

    /// Stores, for each lane, what `join` makes of `start` and of its elements' terms.
    ///
    /// # Safety
    /// `output` can be written for each lane.
    #[inline(always)]
    pub(super) unsafe fn fold<T: Real>(
        &self,
        output: PerLane<T>,
        start: T,
        join: impl Fn(T, T) -> T,
        term: impl Fn(At) -> T,
    ) {
        // SAFETY: the lanes are the columns if `ACROSS`, else the runs.
        unsafe {
            if ACROSS {
                std::slice::from_raw_parts_mut(output.0, self.columns).fill(start);
                self.join_into_columns(output.0, &join, &term);
            } else {
                self.fold_runs(start, &join, &term, |run, total| *output.0.add(run) = total);
            }
        }
    }

    /// Stores the sum of each lane's terms.
    ///
    /// # Safety
    /// `output` can be written for each lane.
    #[inline(always)]
    pub(super) unsafe fn sum<T: Real>(&self, output: PerLane<T>, term: impl Fn(At) -> T) {
        // SAFETY: the caller makes the same promise.
        unsafe { self.fold(output, T::of(0.0), T::add, term) }
    }

    /// Adds to each position's total the terms of all lanes there.
    ///
    /// # Safety
    /// `totals` can be read and written for each position.
    #[inline(always)]
    pub(super) unsafe fn add_across_lanes<T: Real>(&self, totals: PerPlace<T>, term: impl Fn(At) -> T) {
        // SAFETY: the positions are the runs if `ACROSS`, else the columns.
        unsafe {
            if ACROSS {
                self.fold_runs(T::of(0.0), &T::add, &term, |run, sum| *totals.0.add(run) = *totals.0.add(run) + sum);
            } else {
                self.join_into_columns(totals.0, &T::add, &term);
            }
        }
    }

    /// Replaces each lane's value by `change` of it.
    ///
    /// # Safety
    /// `values` can be read and written for each lane, and `change` does not read them.
    #[inline(always)]
    pub(super) unsafe fn update<T: Real>(&self, values: PerLane<T>, change: impl Fn(T) -> T) {
        // SAFETY: the caller makes the same promise.
        for value in unsafe { std::slice::from_raw_parts_mut(values.0, self.lanes()) } {
            *value = change(*value);
        }
    }

    /// Stores each lane's mean, less the lane's first element, and the sum of its squared deviations.
    ///
    /// Measuring from the first element keeps a large offset from costing accuracy, and gives equal values a sum of zero.
    ///
    /// # Safety
    /// `x` can be read throughout the block, and the outputs written for each lane.
    #[inline(always)]
    pub(super) unsafe fn moments<T: Real>(&self, x: Elements<T>, [first, shift, squares]: [PerLane<T>; 3]) {
        let share = T::of(1.0 / self.places() as f64);
        // SAFETY: the caller makes the same promise, and each lane's values are stored before they are read.
        unsafe {
            for lane in 0..self.lanes() {
                *first.0.add(lane) = x.get(if ACROSS { Self::at(0, lane) } else { Self::at(lane, 0) });
            }
            self.sum(shift, |at| x.get(at) - first.get(at));
            self.update(shift, |sum| sum * share);
            self.sum(squares, |at| {
                let deviation = x.get(at) - first.get(at) - shift.get(at);
                deviation * deviation
            });
        }
    }

    /// Gives `keep` each run's number and total.
    #[inline(always)]
    fn fold_runs<T: Real>(
        &self,
        start: T,
        join: &impl Fn(T, T) -> T,
        term: &impl Fn(At) -> T,
        keep: impl Fn(usize, T),
    ) {
        for first in (0..self.runs).step_by(WIDTH) {
            let count = WIDTH.min(self.runs - first);
            let mut totals = [start; WIDTH];
            if self.columns >= WIDTH {
                let mut vectors = [totals; WIDTH];
                for (index, vector) in vectors[..count].iter_mut().enumerate() {
                    *vector = self.fold_groups(first + index, start, join, term);
                }
                totals = join_each(vectors, join);
            }
            for (run, total) in (first..first + count).zip(totals) {
                keep(run, self.tail().fold(total, |total, column| join(total, term(Self::at(run, column)))));
            }
        }
    }

    /// Folds a run's whole groups into one.
    #[inline(always)]
    fn fold_groups<T: Real>(
        &self,
        run: usize,
        start: T,
        join: &impl Fn(T, T) -> T,
        term: &impl Fn(At) -> T,
    ) -> [T; WIDTH] {
        let mut totals = [start; WIDTH];
        for group in 0..self.columns / WIDTH {
            keep_loop_as_written();
            for (index, total) in totals.iter_mut().enumerate() {
                *total = join(*total, term(Self::at(run, group * WIDTH + index)));
            }
        }
        totals
    }

    /// # Safety
    /// `totals` can be read and written for each column.
    #[inline(always)]
    unsafe fn join_into_columns<T: Real>(&self, totals: *mut T, join: &impl Fn(T, T) -> T, term: &impl Fn(At) -> T) {
        for first in (0..self.runs).step_by(RUNS_AT_ONCE) {
            let runs = first..self.runs.min(first + RUNS_AT_ONCE);
            for group in 0..self.columns / WIDTH {
                let stored = totals.wrapping_add(group * WIDTH).cast::<[T; WIDTH]>();
                // SAFETY: the group lies among the caller's totals.
                let mut values = unsafe { stored.read() };
                for run in runs.clone() {
                    keep_loop_as_written();
                    for (index, total) in values.iter_mut().enumerate() {
                        *total = join(*total, term(Self::at(run, group * WIDTH + index)));
                    }
                }
                // SAFETY: as above.
                unsafe { stored.write(values) };
            }
            for column in self.tail() {
                // SAFETY: the column has one of the caller's totals.
                let total = unsafe { &mut *totals.add(column) };
                *total = runs.clone().fold(*total, |total, run| join(total, term(Self::at(run, column))));
            }
        }
    }
}

/// Stops the compiler from vectorising across the turns of a loop. Where each turn is a vector's work already, it would
/// do that with gathers.
#[inline(always)]
fn keep_loop_as_written() {
    // SAFETY: there is no instruction.
    unsafe { std::arch::asm!("", options(nomem, nostack, preserves_flags)) };
}

/// Each vector's total. Joining the neighbours in two vectors at a time keeps every step a whole vector's work.
#[inline(always)]
fn join_each<T: Real>(mut vectors: [[T; WIDTH]; WIDTH], join: &impl Fn(T, T) -> T) -> [T; WIDTH] {
    for count in [WIDTH / 2, WIDTH / 4, WIDTH / 8, WIDTH / 16] {
        // Unrolled, the steps would be taken apart into single elements.
        for target in 0..std::hint::black_box(count) {
            keep_loop_as_written();
            let pairs = vectors[2 * target..][..2].as_flattened();
            let mut joined = vectors[target];
            for (index, total) in joined.iter_mut().enumerate() {
                *total = join(pairs[2 * index], pairs[2 * index + 1]);
            }
            vectors[target] = joined;
        }
    }
    vectors[0]
}
