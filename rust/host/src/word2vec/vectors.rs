//! Working copies of rows.

use std::ops::Range;

use crate::Real;

/// The most elements that a register holds.
const LANES: usize = 16;
const CACHE_LINE: usize = 64;

/// Rows, each padded with zeros to whole registers. They start a cache line, so that no register straddles two.
pub(super) struct Vectors<T> {
    memory: Vec<T>,
    used: Range<usize>,
    width: usize,
    stride: usize,
}

impl<T: Real> Vectors<T> {
    pub(super) fn zeros(count: usize, width: usize) -> Vectors<T> {
        let stride = width.next_multiple_of(LANES);
        let memory = vec![T::zeroed(); count * stride + LANES];
        let start = memory.as_ptr().align_offset(CACHE_LINE).min(LANES);
        Vectors { memory, used: start..start + count * stride, width, stride }
    }

    /// One row, without its padding.
    #[inline(always)]
    pub(super) fn values(&mut self, row: usize) -> &mut [T] {
        let width = self.width;
        &mut self.padded_mut(row)[..width]
    }

    #[inline(always)]
    pub(super) fn padded(&self, row: usize) -> &[T] {
        &self.memory[self.used.start + row * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub(super) fn padded_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.memory[self.used.start + row * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub(super) fn all(&self) -> &[T] {
        &self.memory[self.used.clone()]
    }

    #[inline(always)]
    pub(super) fn all_mut(&mut self) -> &mut [T] {
        &mut self.memory[self.used.clone()]
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.all_mut().fill(T::zeroed());
    }
}
