//! Cutting an element-wise pass into tiles.

use std::ops::Range;

use nd4j_core::{Layout, Loops, Offsets, Result, View};
use smallvec::SmallVec;

use super::{Operand, SMALL_TILE, Tile};

/// The rows of a tile that some operand reads down its columns: two cache lines of floats.
const TRANSPOSED_ROWS: usize = 32;

/// Passes over fewer elements are likely to find their operands in the cache.
const PREFETCH_FROM: usize = 256 << 10;

/// A pass over operands of one shape, as a stack of matrices. The first operand's memory order decides their rows.
pub(crate) struct Tiling<'a> {
    /// The outputs, then the inputs.
    operands: SmallVec<[Operand<'a>; 8]>,
    /// The loops over the matrices, if there are several.
    outer: Option<&'a Loops>,
    /// Whether those loops turn faster than the tiles, since some of them lie within a row of the matrix.
    interleaved: bool,
    matrix: Tile,
}

impl<'a> Tiling<'a> {
    /// Plans a pass over the outputs' shape, to which the inputs are broadcast, and runs `work` unless it is empty.
    ///
    /// The plan is lent, not returned, since moving it would cost as much as a small op.
    #[inline]
    pub(crate) fn with(outputs: &[&View], inputs: &[&View], work: impl FnOnce(&Tiling) -> Result) -> Result {
        let first = outputs[0];
        let views = || outputs.iter().chain(inputs);
        let lies_alike = |view: &View| match view.len() {
            1 => view.rank() <= first.rank(),
            _ => std::ptr::eq(view, first) || view.steps_like(first),
        };
        let loops;
        let matrix = Tile::row(first.len());
        let mut tiling = Tiling { operands: SmallVec::new(), outer: None, interleaved: false, matrix };
        // Most calls are dense or are matrices, and many are too small to pay for the loop planner.
        if (first.is_row_major() || first.is_column_major()) && views().all(|view| lies_alike(view)) {
            tiling.add(outputs, inputs, |_, view| (0, isize::from(view.len() != 1)))?;
        } else if let (&[rows @ (2..), columns @ (2..)], &[down, along]) = (first.shape(), first.strides()) {
            views().try_for_each(|view| view.check_broadcast(first.shape()))?;
            let turned = down.abs() < along.abs();
            tiling.matrix = if turned { Tile { rows: columns, columns: rows } } else { Tile { rows, columns } };
            let stride = |view: &View, second: bool| view.broadcast_stride(first.shape(), usize::from(second));
            tiling.add(outputs, inputs, |_, view| (stride(view, turned), stride(view, !turned)))?;
            let columns = tiling.matrix.columns as isize;
            let runs_on =
                |operand: &Operand| operand.origin.row_stride == operand.origin.column_stride.wrapping_mul(columns);
            if tiling.operands.iter().all(runs_on) {
                tiling.matrix = matrix;
            }
        } else {
            let layouts: SmallVec<[&Layout; 8]> = views().map(|view| view.layout()).collect();
            let mut all = Loops::plan(first.shape(), &layouts)?;
            let (columns, along) = all.remove(0);
            let mut level = row_level(&all, &along);
            if columns * all.lengths()[level] < SMALL_TILE {
                level = longest_level(&all, level);
                tiling.interleaved = level > 0;
            }
            let (rows, down) = all.remove(level);
            tiling.matrix = Tile { rows, columns };
            tiling.add(outputs, inputs, |position, _| (down[position], along[position]))?;
            loops = all;
            tiling.outer = Some(&loops);
        }
        if first.is_empty() { Ok(()) } else { work(&tiling) }
    }

    #[inline(always)]
    fn add(
        &mut self,
        outputs: &[&'a View],
        inputs: &[&'a View],
        strides: impl Fn(usize, &View) -> (isize, isize),
    ) -> Result {
        for view in outputs {
            view.output_address()?;
        }
        for (position, view) in outputs.iter().chain(inputs).enumerate() {
            let (down, along) = strides(position, view);
            self.operands.push(Operand::input(view, down, along)?);
        }
        Ok(())
    }

    /// The outputs, then the inputs.
    #[inline]
    pub(crate) fn operands(&self) -> &[Operand<'a>] {
        &self.operands
    }

    /// The size of each matrix.
    pub(crate) fn matrix(&self) -> Tile {
        self.matrix
    }

    /// Whether there are no loops round the matrix.
    pub(crate) fn is_one_matrix(&self) -> bool {
        self.outer.is_none_or(|outer| outer.count() == 1)
    }

    /// The largest tile of at most `capacity` elements that suits the operands.
    #[inline]
    pub(crate) fn tile(&self, capacity: usize) -> Tile {
        let Tile { rows, columns } = self.matrix;
        if rows * columns <= capacity {
            return self.matrix;
        }
        if !self.transposes() {
            return Tile::covering(rows, columns, capacity);
        }
        let columns = columns.min((capacity / rows.min(TRANSPOSED_ROWS)).max(8));
        Tile { rows: rows.min(capacity / columns), columns }
    }

    /// Whether some operand is dense down its columns, not along its rows.
    pub(crate) fn transposes(&self) -> bool {
        self.operands.iter().any(|operand| is_transposed(operand.origin.row_stride, operand.origin.column_stride))
    }

    /// How many tiles of size `tile` the pass has.
    #[inline]
    pub(crate) fn count(&self, tile: Tile) -> usize {
        let (down, across) = self.grid(tile);
        self.outer.map_or(1, Loops::count) * down * across
    }

    #[inline]
    fn grid(&self, tile: Tile) -> (usize, usize) {
        let pieces = |whole: usize, piece: usize| if whole == piece { 1 } else { whole.div_ceil(piece) };
        (pieces(self.matrix.rows, tile.rows), pieces(self.matrix.columns, tile.columns))
    }

    /// Visits the tiles with these numbers: each operand's offset, and the size, which is smaller at the edges.
    #[inline]
    pub(crate) fn for_each(&self, tile: Tile, numbers: Range<usize>, mut visit: impl FnMut(&[isize], Tile)) {
        if numbers == (0..1)
            && let Some(corner) = [0; 8].get(..self.operands.len())
        {
            return visit(corner, tile);
        }
        self.walk(tile, numbers, &mut visit);
    }

    fn walk(&self, tile: Tile, numbers: Range<usize>, visit: &mut dyn FnMut(&[isize], Tile)) {
        let ((down, across), first) = (self.grid(tile), numbers.start);
        let turns = self.outer.map_or(1, Loops::count);
        let (mut turn, mut row) = match self.interleaved {
            true => (first / across % turns, first / across / turns * tile.rows),
            false => (first / across / down, first / across % down * tile.rows),
        };
        let mut column = first % across * tile.columns;
        let mut offsets = Offsets::from_elem(0, self.operands.len());
        // The CPU's own prefetcher follows rows, but not the dozens of short runs in a transposing tile.
        let prefetches = self.operands[0].view.len() >= PREFETCH_FROM && self.transposes();
        for _ in numbers {
            for (offset, operand) in offsets.iter_mut().zip(&self.operands) {
                *offset = operand.offset_of(row, column);
            }
            if let Some(outer) = self.outer {
                outer.add_offsets(turn, &mut offsets);
            }
            let this = Tile {
                rows: tile.rows.min(self.matrix.rows - row),
                columns: tile.columns.min(self.matrix.columns - column),
            };
            column += tile.columns;
            if column >= self.matrix.columns {
                column = 0;
                (turn, row) = match self.interleaved {
                    true if turn + 1 < turns => (turn + 1, row),
                    true => (0, row + tile.rows),
                    false if row + tile.rows < self.matrix.rows => (turn, row + tile.rows),
                    false => (turn + 1, 0),
                };
            } else if prefetches {
                for (offset, operand) in offsets.iter().zip(&self.operands) {
                    operand.prefetch(offset + operand.offset_of(0, tile.columns), this);
                }
            }
            visit(&offsets, this);
        }
    }
}

#[inline]
fn is_transposed(down: isize, along: isize) -> bool {
    down == 1 && along.abs() > 1
}

/// The loop to take as a matrix's rows: one along which an operand is dense if that is not its columns, else the next.
fn row_level(loops: &Loops, along: &[isize]) -> usize {
    let transposes = |&level: &usize| {
        let mut strides = loops.strides(level).iter().zip(along);
        loops.lengths()[level] >= 4 && strides.any(|(&down, &along)| is_transposed(down, along))
    };
    (0..loops.lengths().len()).find(transposes).unwrap_or(0)
}

/// The longest loop, which is `usual` unless another is at least twice as long.
fn longest_level(loops: &Loops, usual: usize) -> usize {
    let lengths = loops.lengths();
    let longer = (0..lengths.len()).filter(|&level| lengths[level] >= 2 * lengths[usual]);
    longer.max_by_key(|&level| lengths[level]).unwrap_or(usual)
}
