//! Moving a tile between any two strided places, by element width.

use std::ptr;

use super::transpose::transpose;
use super::{Place, Tile};
use crate::number::with_word;
use crate::simd::vectorised;

/// Shorter rows are not worth a call to `memmove`.
const SHORT_ROW: usize = 8;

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
    // Write along the rows of the target, unless they are very short.
    let along_columns = tile.rows > 1
        && if tile.columns < 4 { tile.rows >= SHORT_ROW } else { to.column_stride != 1 && to.row_stride == 1 };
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
