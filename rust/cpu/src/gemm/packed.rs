//! A right operand cut into the kernel's panels, to be packed once and multiplied by many times.

use std::ops::Range;

use nd4j_core::Result;

use super::kernel::{self, Addend, CONTIGUOUS, Left, MOST_DEPTH, Panel, Registers, Starts, Target};
use super::matrix::{Matrix, blocks, even_size};
use crate::memory::Scratch;
use crate::pool::{self, Shared};
use crate::vector::Lanes;

/// Rows of a row-major source that are spread over the panels at a time, so that it is read in long runs.
const PACKED_ROWS: usize = 16;

/// Elements that are worth a thread's while to pack.
const PACKING_GRAIN: usize = 32 << 10;

/// A matrix as panels of `width` columns, one after the other, each row-major. It does not own its memory.
#[derive(Clone, Copy)]
pub(crate) struct Panels<T> {
    first: Shared<T>,
    depth: usize,
    columns: usize,
    width: usize,
}

impl<T: Lanes> Panels<T> {
    /// The elements that panels of this shape take.
    pub(crate) fn length(depth: usize, columns: usize, width: usize) -> usize {
        depth.saturating_mul(columns.next_multiple_of(width))
    }

    /// Panels in [`Panels::length`] elements from `first`. `width` comes from [`Registers::panel_width`].
    pub(crate) fn at(first: *mut T, depth: usize, columns: usize, width: usize) -> Panels<T> {
        Panels { first: Shared::at(first as usize), depth, columns, width }
    }

    /// The columns in a panel.
    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// The panel that starts at `column`, from row `row` on.
    #[inline]
    pub(crate) fn panel(&self, row: usize, column: usize) -> Panel<T> {
        let first = self.first.offset((column * self.depth + row * self.width) as isize);
        Panel { first, stride: self.width as isize, columns: self.width.min(self.columns - column) }
    }

    /// The panels from the one that starts at `column` on.
    pub(crate) fn skipping(&self, column: usize) -> Panels<T> {
        Panels::at(self.panel(0, column).first.cast_mut(), self.depth, self.columns - column, self.width)
    }

    /// Copies `source` in, with its first element at `(row, column)`. `column` is the first of a panel, and `source`
    /// ends with a panel.
    ///
    /// # Safety
    /// `source` can be read and fits, and nothing else uses that part of the panels.
    pub(crate) unsafe fn fill(&self, row: usize, column: usize, source: &Matrix<T>) {
        let at_once = if source.column_stride == 1 && source.columns > self.width { PACKED_ROWS } else { source.rows };
        for rows in blocks(0..source.rows, at_once) {
            for columns in blocks(0..source.columns, self.width) {
                let panel = self.panel(row + rows.start, column + columns.start).first.cast_mut();
                let to = Matrix::new(panel, [rows.len(), columns.len()], [self.width as isize, 1]);
                // SAFETY: these rows of this panel are the caller's. The kernel reads past the last column.
                unsafe {
                    if columns.len() < self.width {
                        panel.write_bytes(0, rows.len() * self.width);
                    }
                    source.part(rows.clone(), columns).copy_to(&to);
                }
            }
        }
    }

    /// Multiplies `left` by as many rows as it has steps, from `row` on, and by `columns`, which are whole panels.
    /// The target's first column is column 0 of the panels.
    ///
    /// # Safety
    /// That part of the panels is filled, and the contract of [`kernel::multiply`] holds for `left` and `target`.
    #[inline]
    pub(crate) unsafe fn multiply(&self, left: &Left<T>, row: usize, columns: Range<usize>, target: &Target<T>) {
        for Range { start, .. } in blocks(columns, self.width) {
            // SAFETY: the caller makes the same promise.
            unsafe { kernel::multiply(left, &self.panel(row, start), &target.skipping(start)) };
        }
    }
}

/// [`Panels`] with memory of their own.
pub(crate) struct Packed<T> {
    panels: Panels<T>,
    _memory: Scratch<T>,
}

impl<T: Lanes> Packed<T> {
    /// Room for a matrix of `depth` rows.
    pub(crate) fn unfilled(depth: usize, columns: usize) -> Result<Packed<T>> {
        let width = Registers::of::<T>().panel_width(columns);
        let mut memory = Scratch::new(Panels::<T>::length(depth, columns, width))?;
        Ok(Packed { panels: Panels::at(memory.shared().offset(0), depth, columns, width), _memory: memory })
    }

    /// A copy of `source`, made on several threads if it is large.
    ///
    /// # Safety
    /// `source` can be read.
    pub(crate) unsafe fn new(source: &Matrix<T>) -> Result<Packed<T>> {
        let packed = Packed::unfilled(source.rows, source.columns)?;
        let width = packed.width;
        pool::for_each_range(source.columns.div_ceil(width), PACKING_GRAIN / (width * source.rows.max(1)), |panels| {
            let columns = panels.start * width..source.columns.min(panels.end * width);
            // SAFETY: the caller vouches for `source`, and each task fills its own panels.
            unsafe { packed.fill(0, columns.start, &source.part(0..source.rows, columns.clone())) };
        });
        Ok(packed)
    }

    /// Stores `a × self + addend` in `columns` of `output`, on the calling thread. `columns` are whole panels.
    ///
    /// # Safety
    /// `a` can be read and those columns written, both have contiguous rows, and they lie apart. The shapes agree,
    /// and are not empty.
    pub(crate) unsafe fn product(&self, a: &Matrix<T>, columns: Range<usize>, addend: Addend<T>, output: &Matrix<T>) {
        let mut target =
            Target { first: output.at(0, 0), starts: Starts::Every(output.row_stride), alpha: T::ONE, addend };
        for depth in blocks(0..self.depth, even_size(self.depth, MOST_DEPTH, 1)) {
            // SAFETY: the caller vouches for `a` and `output`, and the constructor filled the panels.
            unsafe {
                self.multiply(&rows_of(&a.part(0..a.rows, depth.clone())), depth.start, columns.clone(), &target)
            };
            target = target.accumulating();
        }
    }
}

impl<T> std::ops::Deref for Packed<T> {
    type Target = Panels<T>;

    fn deref(&self) -> &Panels<T> {
        &self.panels
    }
}

/// A matrix with contiguous rows, of [`MOST_DEPTH`] at most, as the kernel's left operand.
#[inline]
pub(crate) fn rows_of<T: Lanes>(matrix: &Matrix<T>) -> Left<'static, T> {
    let starts = Starts::Every(matrix.row_stride);
    Left { first: matrix.at(0, 0), rows: matrix.rows, starts, steps: &CONTIGUOUS[..matrix.columns] }
}
