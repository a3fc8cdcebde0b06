//! The running totals for a strip of outputs, and the loops that fold tiles into them.

use std::ops::Range;

use nd4j_core::Reduction;
use smallvec::SmallVec;

use crate::number::Number;
use crate::simd::vectorised;
use crate::tile::{Operand, Tile, store};

/// For each result of a program, `width` totals.
pub(super) struct Totals<T: Number> {
    how: Reduction,
    width: usize,
    values: SmallVec<[T::Wide; 16]>,
    /// Where each extreme was seen, or -1 before the first value. Empty unless positions are wanted.
    positions: SmallVec<[i64; 4]>,
}

/// Whether `value` takes the place of the extreme `best`, which came before it.
#[inline(always)]
fn beats<W: Number>(greatest: bool, value: W, best: W) -> bool {
    (if greatest { value > best } else { value < best }) | (value.is_nan() & !best.is_nan())
}

impl<T: Number> Totals<T> {
    #[inline(always)]
    pub(super) fn new(how: Reduction, results: usize, width: usize) -> Totals<T> {
        let positions = if matches!(how, Reduction::ArgMin | Reduction::ArgMax) { results * width } else { 0 };
        let values = SmallVec::from_elem(identity(how), results * width);
        Totals { how, width, values, positions: SmallVec::from_elem(-1, positions) }
    }

    /// Folds a tile of one result into some `outputs`. `position` is that of its first value among those reduced.
    pub(super) fn add(
        &mut self,
        result: usize,
        outputs: Range<usize>,
        values: &[T],
        tile: Tile,
        along_rows: bool,
        position: usize,
    ) {
        let strip = result * self.width + outputs.start..result * self.width + outputs.end;
        let (how, totals) = (self.how, &mut self.values[strip.clone()]);
        let positions = self.positions.get_mut(strip).unwrap_or_default();
        let (start, first) = (identity(how), position as i64);
        vectorised(
            #[inline(always)]
            || match how {
                Reduction::Sum | Reduction::Mean => fold(totals, values, tile, along_rows, start, Number::plus),
                Reduction::Product => fold(totals, values, tile, along_rows, start, Number::times),
                Reduction::Min => extremes(false, totals, values, tile, along_rows),
                Reduction::Max => extremes(true, totals, values, tile, along_rows),
                Reduction::ArgMin => search(false, totals, positions, values, tile, along_rows, first),
                Reduction::ArgMax => search(true, totals, positions, values, tile, along_rows, first),
            },
        );
    }

    /// Joins the totals of the next chunk to these.
    pub(super) fn followed_by(mut self, next: Totals<T>) -> Totals<T> {
        for (k, (total, &value)) in self.values.iter_mut().zip(&next.values).enumerate() {
            match self.how {
                Reduction::Sum | Reduction::Mean => *total = total.plus(value),
                Reduction::Product => *total = total.times(value),
                Reduction::Min => *total = total.least(value),
                Reduction::Max => *total = total.greatest(value),
                Reduction::ArgMin | Reduction::ArgMax => {
                    if beats(self.how == Reduction::ArgMax, value, *total) {
                        (*total, self.positions[k]) = (value, next.positions[k]);
                    }
                }
            }
        }
        self
    }

    /// Writes the results, each made from `count` values.
    ///
    /// # Safety
    /// The tile at each offset has `width` elements, lies inside its output, and is no larger than a tile may be.
    pub(super) unsafe fn store(&mut self, count: usize, outputs: &[Operand], offsets: &[isize], tile: Tile) {
        if self.how == Reduction::Mean {
            self.values.iter_mut().for_each(|total| *total = total.divided(Number::from_u64(count as u64)));
        }
        for (result, (output, &offset)) in outputs.iter().zip(offsets).enumerate() {
            let strip = result * self.width..(result + 1) * self.width;
            // SAFETY: the caller answers for the tile, and the totals are our own memory.
            unsafe {
                match self.positions.get(strip.clone()) {
                    Some(positions) => store(positions, output, offset, tile),
                    None => store(&self.values[strip], output, offset, tile),
                }
            }
        }
    }
}

#[inline(always)]
fn identity<W: Number>(how: Reduction) -> W {
    match how {
        Reduction::Sum | Reduction::Mean => W::ZERO,
        Reduction::Product => W::ONE,
        Reduction::Min | Reduction::ArgMin => W::GREATEST,
        Reduction::Max | Reduction::ArgMax => W::LEAST,
    }
}

#[inline(always)]
fn fold<T: Number>(
    totals: &mut [T::Wide],
    values: &[T],
    tile: Tile,
    along_rows: bool,
    start: T::Wide,
    join: impl Fn(T::Wide, T::Wide) -> T::Wide + Copy,
) {
    /// Rows narrower than this fill no vector, so this many are folded side by side.
    const NARROW: usize = 16;
    if along_rows {
        for (total, values) in totals.iter_mut().zip(values.chunks_exact(tile.columns)) {
            *total = join(*total, fold_row(values, start, join));
        }
    } else if tile.columns < NARROW && tile.rows >= 4 * NARROW {
        let mut side_by_side = [start; NARROW * NARROW];
        let side_by_side = &mut side_by_side[..NARROW * tile.columns];
        fold_columns(side_by_side, values, T::widen, join);
        fold_columns(totals, side_by_side, |total| total, join);
    } else {
        fold_columns(totals, values, T::widen, join);
    }
}

/// Folds in rows as long as `totals`, of which the last may be shorter.
#[inline(always)]
fn fold_columns<T: Copy, W: Copy>(totals: &mut [W], values: &[T], widen: impl Fn(T) -> W, join: impl Fn(W, W) -> W) {
    for row in values.chunks(totals.len()) {
        for (total, &value) in totals.iter_mut().zip(row) {
            *total = join(*total, widen(value));
        }
    }
}

#[inline(always)]
fn extremes<T: Number>(greatest: bool, totals: &mut [T::Wide], values: &[T], tile: Tile, along_rows: bool) {
    let join = |first: T::Wide, second| if greatest { first.greatest(second) } else { first.least(second) };
    if !along_rows {
        return fold(totals, values, tile, false, if greatest { Number::LEAST } else { Number::GREATEST }, join);
    }
    for (total, values) in totals.iter_mut().zip(values.chunks_exact(tile.columns)) {
        *total = join(*total, extreme_of(greatest, values).widen());
    }
}

/// NaN if any value is. An extreme needs no wider type, and in its own the vectors hold twice as many FLOATs.
#[inline(always)]
fn extreme_of<T: Number>(greatest: bool, values: &[T]) -> T {
    const LANES: usize = 16;
    let join = |first: T, second: T| if greatest { first.greatest(second) } else { first.least(second) };
    let Some(&last) = values.last_chunk::<LANES>() else { return values.iter().copied().fold(values[0], join) };
    // An extreme is the same however often a value is met, so the last vector may overlap the others.
    let mut chains = [last; 4];
    let (vectors, _) = values.as_chunks::<LANES>();
    let (blocks, rest) = vectors.as_chunks::<4>();
    for block in blocks {
        let (chains, block) = (chains.as_flattened_mut(), block.as_flattened());
        for k in 0..4 * LANES {
            chains[k] = join(chains[k], block[k]);
        }
    }
    // Without these barriers the compiler picks narrow vectors for each loop, to suit the tree below.
    let [mut lanes, second, third, fourth] = std::hint::black_box(chains);
    for vector in [second, third, fourth].iter().chain(rest) {
        for k in 0..LANES {
            lanes[k] = join(lanes[k], vector[k]);
        }
        lanes = std::hint::black_box(lanes);
    }
    for half in [8, 4, 2, 1] {
        for k in 0..half {
            lanes[k] = join(lanes[k], lanes[k + half]);
        }
    }
    lanes[0]
}

/// Folds in a fixed pattern of lanes, which is the same on every instruction set.
#[inline(always)]
fn fold_row<T: Number>(values: &[T], start: T::Wide, join: impl Fn(T::Wide, T::Wide) -> T::Wide + Copy) -> T::Wide {
    const LANES: usize = 8;
    let (blocks, rest) = values.as_chunks::<{ 4 * LANES }>();
    let mut lanes = [start; LANES];
    if !blocks.is_empty() {
        // Four independent chains hide the latency of each step.
        let mut chains = [start; 4 * LANES];
        for block in blocks {
            for k in 0..4 * LANES {
                chains[k] = join(chains[k], block[k].widen());
            }
        }
        // Without this barrier the compiler picks narrow vectors for the loop above, to suit the tree below.
        let chains = std::hint::black_box(chains);
        for k in 0..LANES {
            lanes[k] = join(join(chains[k], chains[k + LANES]), join(chains[k + 2 * LANES], chains[k + 3 * LANES]));
        }
    }
    let (vectors, rest) = rest.as_chunks::<LANES>();
    for vector in vectors {
        for k in 0..LANES {
            lanes[k] = join(lanes[k], vector[k].widen());
        }
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    let mut total = join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)));
    for value in rest {
        total = join(total, value.widen());
    }
    total
}

#[inline(always)]
fn search<T: Number>(
    greatest: bool,
    extremes: &mut [T::Wide],
    positions: &mut [i64],
    values: &[T],
    tile: Tile,
    along_rows: bool,
    first: i64,
) {
    for (row, values) in values.chunks_exact(tile.columns).enumerate() {
        if along_rows {
            let extreme = extreme_of(greatest, values);
            if positions[row] < 0 || beats(greatest, extreme.widen(), extremes[row]) {
                (extremes[row], positions[row]) = (extreme.widen(), first + position_of(values, extreme));
            }
        } else {
            for ((extreme, position), value) in extremes.iter_mut().zip(&mut *positions).zip(values) {
                let better = (*position < 0) | beats(greatest, value.widen(), *extreme);
                *extreme = if better { value.widen() } else { *extreme };
                *position = if better { first + row as i64 } else { *position };
            }
        }
    }
}

/// The first position of `extreme`, which is NaN if any value is.
#[inline(always)]
fn position_of<T: Number>(values: &[T], extreme: T) -> i64 {
    // A search vectorises only if it has no early exit, so it leaves only between runs.
    const RUN: usize = 64;
    let matches = |value: T| (value == extreme) | value.is_nan();
    let mut start = 0;
    for run in values.as_chunks::<RUN>().0 {
        if run.iter().fold(false, |any, &value| any | matches(value)) {
            break;
        }
        start += RUN;
    }
    let mut first = u32::MAX;
    for (position, &value) in values[start..values.len().min(start + RUN)].iter().enumerate() {
        first = first.min(if matches(value) { position as u32 } else { u32::MAX });
    }
    start as i64 + i64::from(first)
}
