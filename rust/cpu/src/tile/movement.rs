//! Moving a tile between any two strided places, by element width.

use std::ptr;

use super::transpose::transpose;
use super::{Place, Tile};
use crate::number::with_word;
use crate::simd::vectorised;

/// Shorter rows are not worth a loop of their own, or a call to `memmove`.
const SHORT_ROW: usize = 32;

/// Narrower tiles are moved down their columns, unless their rows are dense.
const NARROW: usize = 8;

/// Copies a tile of `width`-byte elements.
///
/// # Safety
/// Every element of the tile is valid for reads at `from` and for writes at `to`.
#[inline]
pub(crate) unsafe fn move_tile(width: usize, from: Place, to: Place, tile: Tile) {
    // SAFETY: the caller's promise covers these elements; dense tiles are just their bytes.
    unsafe {
        if from.is_dense(tile) && to.is_dense(tile) {
            ptr::copy(from.start as *const u8, to.start as *mut u8, tile.len() * width);
        } else {
            with_word!(width, Word => move_words::<Word>(from, to, tile));
        }
    }
}

fn turned(place: Place) -> Place {
    Place { row_stride: place.column_stride, column_stride: place.row_stride, ..place }
}

/// # Safety
/// As for [`move_tile`].
unsafe fn move_words<Word: Copy>(from: Place, to: Place, tile: Tile) {
    // Write along the rows of the target, unless they are very short and each element must be moved by itself.
    let in_runs = tile.columns > 1 && to.column_stride == 1 && matches!(from.column_stride, 0 | 1);
    let narrow = tile.columns < if from.row_stride == 1 { 4 } else { NARROW } && tile.rows >= NARROW && !in_runs;
    let along_columns = narrow || (tile.rows > 1 && to.column_stride != 1 && to.row_stride == 1);
    let (from, to, tile) = match along_columns {
        true => (turned(from), turned(to), Tile { rows: tile.columns, columns: tile.rows }),
        false => (from, to, tile),
    };
    let (source, target) = (from.start as *const Word, to.start as *mut Word);
    let rows = (0..tile.rows as isize)
        .map(|row| (source.wrapping_offset(row * from.row_stride), target.wrapping_offset(row * to.row_stride)));
    let columns = tile.columns;
    // SAFETY: each arm touches column `0..columns` of each row, at the places' own strides.
    unsafe {
        match (from.column_stride, to.column_stride) {
            (step @ (0 | 1), 1) if (2..SHORT_ROW).contains(&columns) => match columns.ilog2() {
                1 => move_short_rows::<Word, 2>(rows, columns, step == 0),
                2 => move_short_rows::<Word, 4>(rows, columns, step == 0),
                3 => move_short_rows::<Word, 8>(rows, columns, step == 0),
                _ => move_short_rows::<Word, 16>(rows, columns, step == 0),
            },
            (1, 1) if columns >= SHORT_ROW => rows.for_each(|(source, target)| ptr::copy(source, target, columns)),
            (0, 1) => vectorised(
                #[inline(always)]
                || {
                    for (source, target) in rows {
                        let value = *source;
                        std::slice::from_raw_parts_mut(target, columns).fill(value);
                    }
                },
            ),
            (_, 1) if from.row_stride == 1 && tile.rows >= 4 && columns >= 4 => {
                transpose(source, from.column_stride, target, to.row_stride, tile);
            }
            (read, write) => {
                for (source, target) in rows {
                    for column in 0..columns as isize {
                        *target.offset(column * write) = *source.offset(column * read);
                    }
                }
            }
        }
    }
}

/// Moves each row as its first and its last `N` elements. A `repeated` source has one element for the whole row.
///
/// # Safety
/// Each row is valid at both places, and has from `N` to `2 N` columns.
#[inline(always)]
unsafe fn move_short_rows<Word: Copy, const N: usize>(
    rows: impl Iterator<Item = (*const Word, *mut Word)>,
    columns: usize,
    repeated: bool,
) {
    let rest = columns - N;
    // SAFETY: both runs lie inside the row, and both are read before either is written.
    unsafe {
        let write = |target: *mut Word, first: [Word; N], last: [Word; N]| {
            target.cast::<[Word; N]>().write(first);
            target.add(rest).cast::<[Word; N]>().write(last);
        };
        let read = |source: *const Word| source.cast::<[Word; N]>().read();
        if repeated {
            rows.for_each(|(source, target)| write(target, [*source; N], [*source; N]));
        } else if rest == 0 {
            rows.for_each(|(source, target)| target.cast::<[Word; N]>().write(read(source)));
        } else {
            rows.for_each(|(source, target)| write(target, read(source), read(source.add(rest))));
        }
    }
}
