//! Cutting an element-wise pass into tiles.

use std::ops::Range;

use nd4j_core::{Layout, Loops, Offsets, Result, View};
use smallvec::SmallVec;

use super::{Operand, Tile};

/// The rows of a tile that some operand reads down its columns: two cache lines of floats.
const TRANSPOSED_ROWS: usize = 32;

/// A pass over operands of one shape, as a stack of matrices. The first operand's memory order decides their rows.
pub(crate) struct Tiling {
    /// The loops over the matrices, if there are several.
    outer: Option<Loops>,
    matrix: Tile,
    row_strides: Offsets,
    column_strides: Offsets,
    transposes: bool,
}

impl Tiling {
    /// Plans a pass over the shape of `views[0]`, to which the others are broadcast.
    #[inline]
    pub(crate) fn new(views: &[&View]) -> Result<Tiling> {
        let first = views[0];
        // Most calls have dense operands that lie alike, or single numbers, and many are too small to pay for a plan.
        if first.is_row_major() || first.is_column_major() {
            let stride = |view: &&View| match view.steps_like(first) {
                true => Some(1),
                false => (view.len() == 1 && view.rank() <= first.rank()).then_some(0),
            };
            if let Some(column_strides) = views.iter().map(stride).collect() {
                let (matrix, row_strides) = (Tile::row(first.len()), Offsets::from_elem(0, views.len()));
                return Ok(Tiling { outer: None, matrix, row_strides, column_strides, transposes: false });
            }
        }
        Tiling::planned(views)
    }

    fn planned(views: &[&View]) -> Result<Tiling> {
        let layouts: SmallVec<[&Layout; 8]> = views.iter().map(|view| view.layout()).collect();
        let mut loops = Loops::plan(views[0].shape(), &layouts)?;
        let (columns, column_strides) = loops.remove(0);
        let dense_across = |level: &usize| {
            let mut strides = loops.strides(*level).iter().zip(&column_strides);
            loops.lengths()[*level] >= 4 && strides.any(|(across, along)| *across == 1 && along.abs() > 1)
        };
        let transposed = (0..loops.lengths().len()).find(dense_across);
        let (rows, row_strides) = loops.remove(transposed.unwrap_or(0));
        let (outer, matrix) = ((loops.count() != 1).then_some(loops), Tile { rows, columns });
        Ok(Tiling { outer, matrix, row_strides, column_strides, transposes: transposed.is_some() })
    }

    /// `view`, which was operand number `position`, for reading.
    #[inline]
    pub(crate) fn input(&self, position: usize, view: &View) -> Result<Operand> {
        Operand::input(view, self.row_strides[position], self.column_strides[position])
    }

    /// `view`, which was operand number `position`, for writing.
    #[inline]
    pub(crate) fn output(&self, position: usize, view: &View) -> Result<Operand> {
        Operand::output(view, self.row_strides[position], self.column_strides[position])
    }

    /// The largest tile of at most `capacity` elements that suits the operands. The pass must not be empty.
    #[inline]
    pub(crate) fn tile(&self, capacity: usize) -> Tile {
        let Tile { rows, columns } = self.matrix;
        if rows * columns <= capacity {
            return self.matrix;
        }
        if !self.transposes {
            return Tile::covering(rows, columns, capacity);
        }
        let columns = columns.min((capacity / rows.min(TRANSPOSED_ROWS)).max(8));
        Tile { rows: rows.min(capacity / columns), columns }
    }

    /// How many tiles of size `tile` the pass has.
    #[inline]
    pub(crate) fn count(&self, tile: Tile) -> usize {
        let (down, across) = self.grid(tile);
        self.outer.as_ref().map_or(1, Loops::count) * down * across
    }

    #[inline]
    fn grid(&self, tile: Tile) -> (usize, usize) {
        let pieces = |whole: usize, piece: usize| if whole == piece { 1 } else { whole.div_ceil(piece) };
        (pieces(self.matrix.rows, tile.rows), pieces(self.matrix.columns, tile.columns))
    }

    /// Visits the tiles with these numbers: each operand's offset, and the size, which is smaller at the edges.
    #[inline]
    pub(crate) fn for_each(&self, tile: Tile, numbers: Range<usize>, mut visit: impl FnMut(&[isize], Tile)) {
        let (down, across) = self.grid(tile);
        let (mut turn, mut row, mut column) = match numbers.start {
            0 => (0, 0, 0),
            first => (first / across / down, first / across % down * tile.rows, first % across * tile.columns),
        };
        let corner = |turn: usize| match &self.outer {
            Some(outer) => outer.offsets(turn),
            None => Offsets::from_elem(0, self.row_strides.len()),
        };
        let mut base = corner(turn);
        let mut offsets = Offsets::from_slice(&base);
        for _ in numbers {
            if row >= self.matrix.rows {
                (turn, row) = (turn + 1, 0);
                base = corner(turn);
            }
            let strides = self.row_strides.iter().zip(&self.column_strides);
            for ((offset, base), (down, along)) in offsets.iter_mut().zip(&base).zip(strides) {
                *offset = base + row as isize * down + column as isize * along;
            }
            let rows = tile.rows.min(self.matrix.rows - row);
            visit(&offsets, Tile { rows, columns: tile.columns.min(self.matrix.columns - column) });
            column += tile.columns;
            if column >= self.matrix.columns {
                (row, column) = (row + tile.rows, 0);
            }
        }
    }
}
