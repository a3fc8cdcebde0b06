//! The running totals for a strip of outputs, and the loops that fold tiles into them.

use nd4j_core::Reduction;
use smallvec::SmallVec;

use crate::number::Number;
use crate::simd::vectorised;
use crate::tile::{Operand, Tile, store};

/// For each result of a program, `width` totals.
pub(super) struct Totals<T: Number> {
    how: Reduction,
    width: usize,
    values: SmallVec<[T::Wide; 12]>,
    /// Where each extreme was seen, or -1 before the first value. Empty unless positions are wanted.
    positions: Vec<i64>,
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
        Totals { how, width, values, positions: vec![-1; positions] }
    }

    /// Folds in a tile of one result. `position` is that of its first value among those reduced.
    pub(super) fn add(&mut self, result: usize, values: &[T], tile: Tile, along_rows: bool, position: usize) {
        let strip = result * self.width..(result + 1) * self.width;
        let (how, totals) = (self.how, &mut self.values[strip.clone()]);
        let positions = self.positions.get_mut(strip).unwrap_or_default();
        let (start, first) = (identity(how), position as i64);
        vectorised(
            #[inline(always)]
            || match how {
                Reduction::Sum | Reduction::Mean => fold(totals, values, tile, along_rows, start, Number::plus),
                Reduction::Product => fold(totals, values, tile, along_rows, start, Number::times),
                Reduction::Min => fold(totals, values, tile, along_rows, start, Number::least),
                Reduction::Max => fold(totals, values, tile, along_rows, start, Number::greatest),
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
    /// A row of `width` elements at each offset lies inside its output, and is no larger than a tile may be.
    pub(super) unsafe fn store(&mut self, count: usize, outputs: &[Operand], offsets: &[isize]) {
        if self.how == Reduction::Mean {
            self.values.iter_mut().for_each(|total| *total = total.divided(Number::from_u64(count as u64)));
        }
        for (result, (output, &offset)) in outputs.iter().zip(offsets).enumerate() {
            let (strip, tile) = (result * self.width..(result + 1) * self.width, Tile::row(self.width));
            // SAFETY: the caller answers for the row, and the totals are our own memory.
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
    for (row, values) in values.chunks_exact(tile.columns).enumerate() {
        if along_rows {
            totals[row] = join(totals[row], fold_row(values, start, join));
        } else {
            for (total, value) in totals.iter_mut().zip(values) {
                *total = join(*total, value.widen());
            }
        }
    }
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
            let extreme = match greatest {
                true => fold_row(values, T::Wide::LEAST, Number::greatest),
                false => fold_row(values, T::Wide::GREATEST, Number::least),
            };
            if positions[row] < 0 || beats(greatest, extreme, extremes[row]) {
                (extremes[row], positions[row]) = (extreme, first + position_of(values, extreme));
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

/// The first position of `extreme`, which is NaN if any value is. It has no early exit, so that it vectorises.
#[inline(always)]
fn position_of<T: Number>(values: &[T], extreme: T::Wide) -> i64 {
    let mut first = u32::MAX;
    for (position, value) in values.iter().enumerate() {
        first = first.min(if (value.widen() == extreme) | value.is_nan() { position as u32 } else { u32::MAX });
    }
    first.into()
}
