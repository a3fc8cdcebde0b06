//! The `gather` and `scatter` primitives.

use std::ops::Range;

use nd4j_core::expr::Compute;
use nd4j_core::{Combine, DType, Error, Loops, Result, View, operands};

use crate::arrays;
use crate::copy::copy;
use crate::number::{Number, with_number, with_word};
use crate::pool::{Shared, for_each_range, threads};
use crate::simd::vectorised;

/// The least number of elements that is worth a thread.
const GRAIN: usize = 16 << 10;

/// Slices at least this long are moved as a whole.
const LONG_RUN: usize = 8;

/// A walk over a plain operand and its indices, which pick positions along one axis of an indexed operand.
struct Walk {
    /// Over the plain operand, the indices, and the indexed operand at position 0 of its axis.
    loops: Loops,
    /// Slices too short to be a loop of their own: their length, and the step in the plain and in the indexed operand.
    short: (usize, [isize; 2]),
    indices: Shared<i64>,
    length: usize,
    stride: isize,
}

impl Walk {
    /// Checks the shapes and every index. `None` means that there is nothing to do.
    fn new(plain: &View, indices: &View, indexed: &View, axis: usize) -> Result<Option<Walk>> {
        let first = operands::first_slice(plain, indices, indexed, axis)?;
        let length = indexed.shape()[axis];
        check_range(indices, length)?;
        let mut loops = Loops::plan(plain.shape(), &[plain.layout(), indices.layout(), &first])?;
        let mut short = (1, [0; 2]);
        if loops.lengths()[0] < LONG_RUN && loops.strides(0)[1] == 0 && !plain.is_empty() {
            let (length, strides) = loops.remove(0);
            short = (length, [strides[0], strides[2]]);
        }
        let (indices, stride) = (Shared::at(indices.address()?), indexed.strides()[axis]);
        let walk = Walk { loops, short, indices, length, stride };
        Ok((!plain.is_empty()).then_some(walk))
    }

    /// Whether one index serves a whole run of the innermost loop.
    fn moves_slices(&self) -> bool {
        self.loops.strides(0)[1] == 0 && self.loops.lengths()[0] >= LONG_RUN
    }

    /// Visits the elements of `turns` whose index is in `owned`, with their offsets in the plain and the indexed
    /// operand: as `dense(plain, indexed, length)` where both are contiguous, else as `single(plain, indexed)`.
    #[inline(always)]
    fn visit(
        &self,
        turns: Range<usize>,
        owned: Range<usize>,
        dense: impl Fn(isize, isize, usize),
        single: impl Fn(isize, isize),
    ) {
        let &[plain_step, index_step, indexed_step] = self.loops.strides(0) else { return };
        // Another Java thread may have changed an index since it was checked: `owned` keeps it inside all the same.
        let position = |offset: isize| {
            // SAFETY: the loops stay inside the indices.
            let index = unsafe { *self.indices.offset(offset) } as usize;
            owned.contains(&index).then(|| index as isize * self.stride)
        };
        let contiguous = self.short.0 == 1 && self.moves_slices() && plain_step == 1 && indexed_step == 1;
        self.loops.for_each_run(turns, |at, run| {
            if contiguous {
                position(at[1]).into_iter().for_each(|position| dense(at[0], at[2] + position, run));
                return;
            }
            let (corner, (width, [plain_along, indexed_along])) = ([at[0], at[1], at[2]], self.short);
            for k in 0..run as isize {
                let Some(position) = position(corner[1] + k * index_step) else { continue };
                let (plain, indexed) = (corner[0] + k * plain_step, corner[2] + k * indexed_step + position);
                single(plain, indexed);
                // A bound that is known makes this a few tests, where a loop would first ask whether it can vectorise.
                for along in (1..LONG_RUN as isize).take_while(|&along| along < width as isize) {
                    single(plain + along * plain_along, indexed + along * indexed_along);
                }
            }
        });
    }
}

fn check_range(indices: &View, length: usize) -> Result {
    let start = Shared::<i64>::at(indices.address()?);
    let distinct = operands::without_repeats(indices)?;
    let loops = Loops::plan(distinct.shape(), &[&distinct])?;
    let (step, mut outside) = (loops.strides(0)[0], None);
    loops.for_each_run(0..loops.count(), |at, run| {
        // SAFETY: the loops stay inside the indices.
        let values = |step: isize| (0..run as isize).map(move |k| unsafe { *start.offset(at[0] + k * step) });
        // A search vectorises only if it has no early exit.
        let all_inside = step == 1
            && vectorised(
                #[inline(always)]
                || values(1).fold(0, |greatest, index| greatest.max(index as u64)) < length as u64,
            );
        if !all_inside {
            outside = outside.or(values(step).find(|&index| index as u64 >= length as u64));
        }
    });
    outside.map_or(Ok(()), |index| Err(Error::IndexOutOfRange { index, length }))
}

pub(crate) fn gather(source: &View, indices: &View, axis: usize, output: &View) -> Result {
    let Some(walk) = Walk::new(output, indices, source, axis)? else { return Ok(()) };
    with_word!(source.dtype().size(), Word => {
        let (from, to) = (Shared::<Word>::at(source.address()?), Shared::<Word>::at(output.output_address()?));
        for_each_range(walk.loops.count(), GRAIN / walk.short.0, |turns| {
            // SAFETY: the walk stays inside both views, and each task has its own part of the output.
            unsafe {
                walk.visit(
                    turns,
                    0..walk.length,
                    |plain, indexed, run| std::ptr::copy(from.offset(indexed), to.offset(plain), run),
                    |plain, indexed| *to.offset(plain) = *from.offset(indexed),
                );
            }
        });
    });
    Ok(())
}

pub(crate) fn scatter(how: Combine, updates: &View, indices: &View, axis: usize, target: &View) -> Result {
    let Some(walk) = Walk::new(updates, indices, target, axis)? else { return Ok(()) };
    operands::check_updates(updates, axis, target)?;
    let (from, to) = (updates.address()?, target.output_address()?);
    if how == Combine::Assign {
        with_word!(target.dtype().size(), Word => combine(&walk, from, to, |_, update: Word| update));
        return Ok(());
    }
    let compute = Compute::covering([target.dtype()]);
    with_number!(compute, T => match target.dtype() == <T as nd4j_core::Element>::DTYPE {
        true => arithmetic::<T>(how, &walk, updates, to),
        false => scatter_widened(how, <T as nd4j_core::Element>::DTYPE, updates, indices, axis, target),
    })
}

fn arithmetic<T: Number>(how: Combine, walk: &Walk, updates: &View, to: usize) -> Result {
    let from = updates.address()?;
    if how == Combine::Divide && T::DTYPE.is_integer() {
        let mut zero = false;
        let (width, [along, _]) = walk.short;
        walk.loops.for_each(0..walk.loops.count(), |at| {
            // SAFETY: the loops and the short slices stay inside the updates.
            let update = |k: isize| unsafe { *Shared::<T>::at(from).offset(at[0] + k * along) };
            zero |= (0..width as isize).any(|k| update(k) == T::ZERO);
        });
        if zero {
            return Err(Error::DivisionByZero);
        }
    }
    match how {
        Combine::Assign => combine(walk, from, to, |_, update: T| update),
        Combine::Add => combine(walk, from, to, T::plus),
        Combine::Subtract => combine(walk, from, to, T::minus),
        Combine::Multiply => combine(walk, from, to, T::times),
        Combine::Divide => combine(walk, from, to, T::divided),
        Combine::Min => combine(walk, from, to, T::least),
        Combine::Max => combine(walk, from, to, T::greatest),
    }
    Ok(())
}

/// Narrow types are combined in a copy of their compute type, so a half-precision sum is rounded only once.
fn scatter_widened(how: Combine, wide: DType, updates: &View, indices: &View, axis: usize, target: &View) -> Result {
    let widened = |view: &View| {
        let copied = arrays::allocate(wide, view.compacted()?)?;
        copy(view, &copied).map(|()| copied)
    };
    let wide_target = widened(target)?;
    scatter(how, &widened(updates)?, indices, axis, &wide_target)?;
    copy(&wide_target, target)
}

fn combine<T: Copy>(walk: &Walk, from: usize, to: usize, join: impl Fn(T, T) -> T + Sync) {
    let (from, to, count) = (Shared::<T>::at(from), Shared::<T>::at(to), walk.loops.count());
    // Each task reads all the indices and takes those in its own range, so repeated ones stay in order.
    let tasks = if walk.moves_slices() { threads().min(count / GRAIN).max(1) } else { 1 };
    for_each_range(walk.length, walk.length / tasks, |owned| {
        let join = &join;
        // SAFETY: the walk stays inside both views, and tasks write at different indices.
        let single =
            move |plain, indexed| unsafe { *to.offset(indexed) = join(*to.offset(indexed), *from.offset(plain)) };
        let dense = |plain, indexed, run| (0..run as isize).for_each(|k| single(plain + k, indexed + k));
        walk.visit(0..count, owned, dense, single);
    });
}
