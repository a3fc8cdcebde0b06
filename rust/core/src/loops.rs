//! The loop planner: turns the layouts of several operands into the fewest nested loops.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Dims, Layout, Result};

/// One position or stride for each operand, in elements.
pub type Offsets = SmallVec<[isize; 8]>;

/// Nested loops over several operands. Loop 0 is the innermost, and there is always at least one.
#[derive(Clone, Debug)]
pub struct Loops {
    operands: usize,
    lengths: Dims,
    /// `operands` strides for each loop.
    strides: SmallVec<[isize; 12]>,
}

impl Loops {
    /// Loops over `shape` in the order in which the first operand lies in memory. Operands are broadcast to `shape`.
    pub fn plan(shape: &[usize], operands: &[&Layout]) -> Result<Loops> {
        let mut axes: Dims = (0..shape.len()).rev().collect();
        Loops::sort_axes(shape, operands, &mut axes);
        Loops::over(shape, operands, &axes)
    }

    /// Sorts `axes` from the least stride to the greatest. The first operand that moves along both axes decides.
    pub fn sort_axes(shape: &[usize], operands: &[&Layout], axes: &mut [usize]) {
        let faster = |axis: usize, other: usize| {
            operands.iter().filter(|operand| operand.rank() <= shape.len()).find_map(|operand| {
                let mine = operand.broadcast_stride(shape, axis).unsigned_abs();
                let theirs = operand.broadcast_stride(shape, other).unsigned_abs();
                (mine != 0 && theirs != 0 && mine != theirs).then_some(mine < theirs)
            })
        };
        // An insertion sort, since the comparison is not a total order. An undecided pair does not stop the search.
        for next in 1..axes.len() {
            let mut place = next;
            for earlier in (0..next).rev() {
                match faster(axes[next], axes[earlier]) {
                    Some(true) => place = earlier,
                    Some(false) => break,
                    None => {}
                }
            }
            axes[place..=next].rotate_right(1);
        }
    }

    /// Loops over the given axes of `shape`, the first of them innermost. Operands are broadcast to `shape`.
    #[inline]
    pub fn over(shape: &[usize], operands: &[&Layout], axes: &[usize]) -> Result<Loops> {
        for operand in operands {
            operand.check_broadcast(shape)?;
        }
        let mut loops = Loops { operands: operands.len(), lengths: Dims::new(), strides: SmallVec::new() };
        axes.iter().filter(|&&axis| shape[axis] != 1).for_each(|&axis| loops.push(shape, operands, axis));
        loops.pad();
        Ok(loops)
    }

    /// Adds a loop over `axis` outside the others, or lengthens the outermost if that comes to the same.
    fn push(&mut self, shape: &[usize], operands: &[&Layout], axis: usize) {
        let strides = operands.iter().map(|operand| operand.broadcast_stride(shape, axis));
        if let Some(last) = self.lengths.len().checked_sub(1) {
            let inner = self.lengths[last] as isize;
            if self.strides(last).iter().map(|stride| stride.wrapping_mul(inner)).eq(strides.clone()) {
                self.lengths[last] *= shape[axis];
                return;
            }
        }
        self.lengths.push(shape[axis]);
        strides.for_each(|stride| self.strides.push(stride));
    }

    fn pad(&mut self) {
        if self.lengths.is_empty() {
            self.lengths.push(1);
            (0..self.operands).for_each(|_| self.strides.push(0));
        }
    }

    /// The number of turns of each loop, innermost first.
    #[inline]
    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    /// Each operand's stride in loop `level`.
    #[inline]
    pub fn strides(&self, level: usize) -> &[isize] {
        &self.strides[level * self.operands..][..self.operands]
    }

    /// The number of turns of all loops together.
    #[inline]
    pub fn count(&self) -> usize {
        self.lengths.iter().product()
    }

    /// Takes loop `level` out, for a kernel to run itself, and returns its length and strides.
    pub fn remove(&mut self, level: usize) -> (usize, Offsets) {
        let removed = (self.lengths.remove(level), Offsets::from_slice(self.strides(level)));
        self.strides.drain(level * self.operands..(level + 1) * self.operands);
        self.pad();
        removed
    }

    /// Each operand's position at turn `turn`, relative to its element at index zero.
    #[inline]
    pub fn offsets(&self, turn: usize) -> Offsets {
        let mut offsets = self.origin();
        self.add_offsets(turn, &mut offsets);
        offsets
    }

    /// A zero for each operand.
    #[inline(always)]
    pub fn origin(&self) -> Offsets {
        if self.operands <= 8 {
            Offsets::from_buf_and_len([0; 8], self.operands)
        } else {
            vec![0; self.operands].into()
        }
    }

    /// Adds each operand's position at turn `turn` to `offsets`.
    #[inline]
    pub fn add_offsets(&self, mut turn: usize, offsets: &mut [isize]) {
        for (level, &length) in self.lengths.iter().enumerate() {
            if turn < length {
                return advance(offsets, self.strides(level), turn as isize);
            }
            advance(offsets, self.strides(level), (turn % length) as isize);
            turn /= length;
        }
    }

    /// Visits the turns in `turns` as runs along the innermost loop: each operand's first position, and a length.
    #[inline]
    pub fn for_each_run(&self, turns: Range<usize>, mut visit: impl FnMut(&[isize], usize)) {
        if turns.is_empty() {
            return;
        }
        let mut offsets = self.offsets(turns.start);
        let mut rest = turns.start;
        let mut index = Dims::new();
        for &length in &self.lengths {
            index.push(rest % length);
            rest /= length;
        }
        let mut left = turns.len();
        loop {
            let run = left.min(self.lengths[0] - index[0]);
            visit(&offsets, run);
            left -= run;
            if left == 0 {
                return;
            }
            advance(&mut offsets, self.strides(0), -(index[0] as isize));
            index[0] = 0;
            for level in 1..index.len() {
                index[level] += 1;
                if index[level] < self.lengths[level] {
                    advance(&mut offsets, self.strides(level), 1);
                    break;
                }
                advance(&mut offsets, self.strides(level), 1 - index[level] as isize);
                index[level] = 0;
            }
        }
    }

    /// Visits each turn in `turns`, with each operand's position.
    #[inline]
    pub fn for_each(&self, turns: Range<usize>, mut visit: impl FnMut(&[isize])) {
        self.for_each_run(turns, |first, run| {
            let mut offsets = Offsets::from_slice(first);
            for _ in 0..run {
                visit(&offsets);
                advance(&mut offsets, self.strides(0), 1);
            }
        });
    }
}

#[inline]
fn advance(offsets: &mut [isize], strides: &[isize], steps: isize) {
    for (offset, stride) in offsets.iter_mut().zip(strides) {
        *offset += stride * steps;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operands_that_lie_alike_need_one_loop() {
        let columns = Layout::column_major(&[4, 1, 5, 6]).unwrap();
        let scalar = Layout::row_major(&[]).unwrap();
        let loops = Loops::plan(columns.shape(), &[&columns, &columns, &scalar]).unwrap();
        assert_eq!((loops.lengths(), loops.strides(0)), (&[120][..], &[1, 1, 0][..]));
    }

    #[test]
    fn any_range_of_turns_visits_the_right_positions() {
        let rows = Layout::row_major(&[2, 3, 4]).unwrap();
        let columns = Layout::column_major(&[2, 3, 4]).unwrap();
        let loops = Loops::plan(rows.shape(), &[&rows, &columns]).unwrap();
        let mut seen = Vec::new();
        loops.for_each(5..23, |offsets| seen.push((offsets[0], offsets[1])));
        let expected: Vec<_> = (5..23).map(|k| (k, k / 12 + k / 4 % 3 * 2 + k % 4 * 6)).collect();
        assert_eq!(seen, expected);
    }
}
