//! A strided matrix in host memory, and copies between matrices that lie differently.

use std::ops::Range;

use pulp::{Simd, WithSimd};

use crate::pool::Shared;
use crate::simd;
use crate::tile::{Tile, transpose};
use crate::vector::Lanes;

/// Where a matrix lies. It borrows nothing: the functions that touch its elements are `unsafe`.
#[derive(Clone, Copy)]
pub(crate) struct Matrix<T> {
    pub(crate) first: Shared<T>,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    /// Elements from one row to the next.
    pub(crate) row_stride: isize,
    /// Elements from one column to the next.
    pub(crate) column_stride: isize,
}

impl<T: Lanes> Matrix<T> {
    /// The matrix with this shape and these strides. The stride of an axis of length 1 is taken to be 1.
    #[inline]
    pub(crate) fn new(first: *const T, [rows, columns]: [usize; 2], strides: [isize; 2]) -> Matrix<T> {
        let row_stride = if rows == 1 { 1 } else { strides[0] };
        let column_stride = if columns == 1 { 1 } else { strides[1] };
        Matrix { first: Shared::at(first as usize), rows, columns, row_stride, column_stride }
    }

    #[inline]
    pub(crate) fn row_major(first: *const T, rows: usize, columns: usize) -> Matrix<T> {
        Matrix::new(first, [rows, columns], [columns as isize, 1])
    }

    #[inline(always)]
    pub(crate) fn at(&self, row: usize, column: usize) -> *mut T {
        self.first.offset(row as isize * self.row_stride + column as isize * self.column_stride)
    }

    #[inline]
    pub(crate) fn transposed(&self) -> Matrix<T> {
        Matrix::new(self.at(0, 0), [self.columns, self.rows], [self.column_stride, self.row_stride])
    }

    #[inline]
    pub(crate) fn part(&self, rows: Range<usize>, columns: Range<usize>) -> Matrix<T> {
        let strides = [self.row_stride, self.column_stride];
        Matrix::new(self.at(rows.start, columns.start), [rows.len(), columns.len()], strides)
    }

    /// The same shape and strides, `elements` further on.
    #[inline]
    pub(crate) fn shifted(&self, elements: isize) -> Matrix<T> {
        Matrix { first: Shared::at(self.first.offset(elements) as usize), ..*self }
    }

    /// Copies the elements into `to`, which has the same shape.
    ///
    /// # Safety
    /// This matrix can be read and `to` written, and they lie apart.
    pub(crate) unsafe fn copy_to(&self, to: &Matrix<T>) {
        let along_rows = to.columns > 1 && (to.column_stride == 1 || to.row_stride != 1 || to.rows == 1);
        let (from, to) = if along_rows { (*self, *to) } else { (self.transposed(), to.transposed()) };
        if to.column_stride == 1 && from.column_stride == 1 {
            return simd::arch().dispatch(CopyRows { from, to });
        }
        if to.column_stride == 1 && from.row_stride == 1 {
            let tile = Tile { rows: from.rows, columns: from.columns };
            // SAFETY: the tile is the two matrices, for which the caller vouches.
            return unsafe { transpose(from.at(0, 0), from.column_stride, to.at(0, 0), to.row_stride, tile) };
        }
        // Strips of columns keep the source's cache lines in use when its rows lie side by side.
        for columns in blocks(0..from.columns, 32) {
            for row in 0..from.rows {
                for column in columns.clone() {
                    // SAFETY: the index is inside both matrices.
                    unsafe { *to.at(row, column) = *from.at(row, column) };
                }
            }
        }
    }
}

/// Cuts `range` into pieces of `size`. The last may be shorter.
#[inline]
pub(crate) fn blocks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let first = (!range.is_empty()).then(|| range.start..range.end.min(range.start + size));
    std::iter::successors(first, move |last| (last.end < range.end).then(|| last.end..range.end.min(last.end + size)))
}

/// The least multiple of `unit` that cuts `length` into as few pieces as `limit` does.
#[inline]
pub(crate) fn even_size(length: usize, limit: usize, unit: usize) -> usize {
    let size = if length <= limit { length.max(1) } else { length.div_ceil(length.div_ceil(limit)) };
    size.next_multiple_of(unit)
}

/// A copy between matrices with contiguous rows. The rows are too short for a call of `memcpy` each.
struct CopyRows<T> {
    from: Matrix<T>,
    to: Matrix<T>,
}

impl<T: Lanes> WithSimd for CopyRows<T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let lanes = T::lanes::<S>();
        let (vectors, rest) = (self.from.columns / lanes, self.from.columns % lanes);
        for row in 0..self.from.rows {
            let (mut from, mut to) = (self.from.at(row, 0), self.to.at(row, 0));
            // SAFETY: only `copy_to` makes this, from matrices that its caller vouches for; each access is in a row.
            unsafe {
                for _ in 0..vectors {
                    T::store::<S>(to, T::load::<S>(from));
                    (from, to) = (from.add(lanes), to.add(lanes));
                }
                if rest != 0 {
                    T::store_first(simd, to, rest, T::load_first(simd, from, rest));
                }
            }
        }
    }
}
