//! Tiles: the small two-dimensional pieces in which the streaming primitives move and cast strided operands.
//!
//! Stride walking lives here and in the loop planner, so that arithmetic kernels see only dense slices of one type.

mod cast;
mod halves;
mod movement;
mod tiling;
mod transpose;

use nd4j_core::{DType, Result, View};

pub(crate) use cast::{load, store};
pub(crate) use movement::move_tile;
pub(crate) use tiling::Tiling;
pub(crate) use transpose::transpose;

/// The most elements in a tile that is loaded or stored.
pub(crate) const MOST_ELEMENTS: usize = 2048;

/// Rows at least this long are taken one at a time, since they can then be used where they lie.
pub(crate) const LONG_ROW: usize = 384;

/// A tile of fewer elements costs more to find than to compute, so a longer loop is sought to span it.
pub(crate) const SMALL_TILE: usize = 256;

/// The size of a tile. Its dense form is row-major.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tile {
    pub(crate) rows: usize,
    pub(crate) columns: usize,
}

impl Tile {
    #[inline(always)]
    pub(crate) fn row(columns: usize) -> Tile {
        Tile { rows: 1, columns }
    }

    /// The tile of at most `capacity` elements in which to walk `rows` rows of `columns` columns.
    #[inline]
    pub(crate) fn covering(rows: usize, columns: usize, capacity: usize) -> Tile {
        if rows <= 1 || columns >= LONG_ROW.min(capacity) {
            return Tile::row(columns.clamp(1, capacity));
        }
        Tile { rows: rows.min(capacity / columns.max(1)), columns: columns.max(1) }
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.rows * self.columns
    }
}

/// Where an operand's tile lies. Strides are in elements.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    /// The address of the first element or, for a generated operand, its position.
    pub(crate) start: usize,
    pub(crate) row_stride: isize,
    pub(crate) column_stride: isize,
}

impl Place {
    #[inline(always)]
    pub(crate) fn dense(address: usize, tile: Tile) -> Place {
        Place { start: address, row_stride: tile.columns as isize, column_stride: 1 }
    }

    #[inline(always)]
    pub(crate) fn is_dense(self, tile: Tile) -> bool {
        (tile.columns == 1 || self.column_stride == 1) && (tile.rows == 1 || self.row_stride == tile.columns as isize)
    }
}

/// A view, reduced to what walking it in tiles needs.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    pub(crate) dtype: DType,
    view: &'a View,
    stored: bool,
    /// The element at index zero, and the strides within a tile.
    origin: Place,
    /// What one element adds to `start`.
    unit: isize,
}

impl<'a> Operand<'a> {
    #[inline(always)]
    pub(crate) fn input(view: &'a View, row_stride: isize, column_stride: isize) -> Result<Operand<'a>> {
        let (start, unit) = match view.generator() {
            Some(_) => (view.offset() as usize, 1),
            None => (view.address()?, view.dtype().size() as isize),
        };
        let origin = Place { start, row_stride, column_stride };
        Ok(Operand { dtype: view.dtype(), view, stored: view.generator().is_none(), origin, unit })
    }

    #[inline(always)]
    pub(crate) fn output(view: &'a View, row_stride: isize, column_stride: isize) -> Result<Operand<'a>> {
        view.output_address()?;
        Operand::input(view, row_stride, column_stride)
    }

    /// The tile that starts `offset` elements from index zero.
    #[inline(always)]
    pub(crate) fn at(&self, offset: isize) -> Place {
        Place { start: self.origin.start.wrapping_add_signed(offset.wrapping_mul(self.unit)), ..self.origin }
    }

    /// The offset of a matrix element from the matrix's corner.
    #[inline(always)]
    pub(crate) fn offset_of(&self, row: usize, column: usize) -> isize {
        row as isize * self.origin.row_stride + column as isize * self.origin.column_stride
    }

    /// Asks the CPU to fetch that tile into its cache.
    #[inline]
    pub(crate) fn prefetch(&self, offset: isize, tile: Tile) {
        let place = self.at(offset);
        let (lines, length, stride) = match (place.row_stride, place.column_stride) {
            _ if !self.stored => return,
            (stride, 1) => (tile.rows, tile.columns, stride),
            (1, stride) if stride != 0 => (tile.columns, tile.rows, stride),
            _ => return,
        };
        // Lines that lie close together are one stream, which the CPU follows by itself.
        if stride.abs() * self.unit <= 128 {
            return;
        }
        for line in 0..lines as isize {
            let start = place.start.wrapping_add_signed(line * stride * self.unit);
            (start..start + length * self.unit as usize).step_by(64).for_each(crate::simd::prefetch);
        }
    }

    /// The address of that tile, if it already is dense memory of type `dtype`.
    #[inline(always)]
    pub(crate) fn in_place(&self, dtype: DType, offset: isize, tile: Tile) -> Option<usize> {
        (self.is_stored_as(dtype) && self.origin.is_dense(tile)).then(|| self.at(offset).start)
    }

    /// Whether the elements lie in memory, and have type `dtype`.
    #[inline(always)]
    pub(crate) fn is_stored_as(&self, dtype: DType) -> bool {
        self.dtype == dtype && self.stored
    }
}
