//! Turning a column-major tile into a row-major one, in square blocks that stay in registers.

use super::Tile;

/// Copies `source[row + column * column_stride]` to `target[row * row_stride + column]`.
///
/// # Safety
/// Those elements are valid, for every row and column of the tile.
pub(crate) unsafe fn transpose<Word: Copy>(
    source: *const Word,
    column_stride: isize,
    target: *mut Word,
    row_stride: isize,
    tile: Tile,
) {
    #[cfg(target_arch = "x86_64")]
    if size_of::<Word>() == 4
        && tile.rows.min(tile.columns) > 1
        && tile.len() > 32
        && matches!(crate::simd::arch(), pulp::Arch::V4(_))
    {
        // SAFETY: the CPU has AVX-512, and the caller answers for the elements.
        return unsafe { avx512::transpose(source.cast(), column_stride, target.cast(), row_stride, tile) };
    }
    // SAFETY: the blocks and the loops after them stay inside the tile.
    unsafe {
        let done = blocks(source, column_stride, target, row_stride, tile);
        for row in 0..tile.rows as isize {
            let first = if row < done.rows as isize { done.columns } else { 0 };
            for column in first as isize..tile.columns as isize {
                *target.offset(row * row_stride + column) = *source.offset(row + column * column_stride);
            }
        }
    }
}

/// Does as much of [`transpose`] as whole blocks cover, and returns that part.
///
/// # Safety
/// As for [`transpose`].
unsafe fn blocks<Word: Copy>(
    source: *const Word,
    column_stride: isize,
    target: *mut Word,
    row_stride: isize,
    tile: Tile,
) -> Tile {
    #[cfg(target_arch = "x86_64")]
    if size_of::<Word>() >= 4 && !matches!(crate::simd::arch(), pulp::Arch::Scalar) {
        // SAFETY: both other instruction sets include AVX, and the caller answers for the elements.
        return unsafe { avx::blocks(source, column_stride, target, row_stride, tile) };
    }
    // SAFETY: each block lies inside the tile.
    for_each_block(tile, 4, |row, column| unsafe {
        let read = |k: usize| source.offset(row + (column + k as isize) * column_stride).cast::<[Word; 4]>().read();
        let columns: [[Word; 4]; 4] = std::array::from_fn(read);
        for k in 0..4 {
            let line = target.offset((row + k as isize) * row_stride + column);
            line.cast::<[Word; 4]>().write(columns.map(|column| column[k]));
        }
    })
}

#[inline(always)]
fn for_each_block(tile: Tile, side: usize, mut visit: impl FnMut(isize, isize)) -> Tile {
    let covered = Tile { rows: tile.rows / side * side, columns: tile.columns / side * side };
    for column in (0..covered.columns).step_by(side) {
        for row in (0..covered.rows).step_by(side) {
            visit(row as isize, column as isize);
        }
    }
    covered
}

#[cfg(target_arch = "x86_64")]
mod avx {
    use std::arch::x86_64::*;

    use super::{Tile, for_each_block};

    /// # Safety
    /// As for [`super::transpose`]; the CPU has AVX, and `Word` has 4 or 8 bytes.
    #[target_feature(enable = "avx")]
    pub(super) unsafe fn blocks<Word>(
        source: *const Word,
        column_stride: isize,
        target: *mut Word,
        row_stride: isize,
        tile: Tile,
    ) -> Tile {
        let half = (16 / size_of::<Word>()) as isize;
        // Each register takes half a column from the left half of the block and from the right: so the loads do the
        // exchange between 128-bit lanes, and only shuffles within lanes are left.
        // SAFETY: each block lies inside the tile.
        for_each_block(tile, 2 * half as usize, |row, column| unsafe {
            for row in [row, row + half] {
                let at = |k: isize| source.offset(row + (column + k) * column_stride).cast::<f32>();
                let read = |k: isize| _mm256_loadu2_m128(at(k + half), at(k));
                let write =
                    |k: isize, line| _mm256_storeu_ps(target.offset((row + k) * row_stride + column).cast(), line);
                let (left, right) = match size_of::<Word>() {
                    4 => {
                        let [a, b, c, d] = [read(0), read(1), read(2), read(3)];
                        let (left, right) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
                        write(2, _mm256_shuffle_ps::<0x44>(left, right));
                        write(3, _mm256_shuffle_ps::<0xEE>(left, right));
                        (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d))
                    }
                    _ => (read(0), read(1)),
                };
                write(0, _mm256_shuffle_ps::<0x44>(left, right));
                write(1, _mm256_shuffle_ps::<0xEE>(left, right));
            }
        })
    }
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::*;

    use super::Tile;

    const SIDE: usize = 16;

    /// Does all of [`super::transpose`] for four-byte words. Its blocks move whole cache lines, so strides that map to
    /// one cache set do no harm, and masks cover the edges.
    ///
    /// # Safety
    /// As for [`super::transpose`], and the CPU has AVX-512.
    #[target_feature(enable = "avx512f")]
    pub(super) unsafe fn transpose(
        source: *const f32,
        column_stride: isize,
        target: *mut f32,
        row_stride: isize,
        tile: Tile,
    ) {
        for column in (0..tile.columns).step_by(SIDE) {
            for row in (0..tile.rows).step_by(SIDE) {
                let (rows, columns) = (SIDE.min(tile.rows - row), SIDE.min(tile.columns - column));
                // SAFETY: the block is cut to the tile.
                unsafe {
                    let from = source.offset(row as isize + column as isize * column_stride);
                    let to = target.offset(row as isize * row_stride + column as isize);
                    if rows == SIDE && columns == SIDE {
                        block::<true>(from, column_stride, to, row_stride, Tile { rows, columns });
                    } else {
                        block::<false>(from, column_stride, to, row_stride, Tile { rows, columns });
                    }
                }
            }
        }
    }

    /// # Safety
    /// As for [`transpose`]. The tile is no larger than a block, and is a whole one if `WHOLE`.
    #[inline]
    #[target_feature(enable = "avx512f")]
    unsafe fn block<const WHOLE: bool>(
        mut from: *const f32,
        column_stride: isize,
        mut to: *mut f32,
        row_stride: isize,
        tile: Tile,
    ) {
        let mask = |count: usize| if WHOLE { u16::MAX } else { ((1u32 << count) - 1) as u16 };
        let mut lines = [_mm512_setzero_ps(); SIDE];
        for (column, line) in lines.iter_mut().enumerate() {
            if WHOLE || column < tile.columns {
                // SAFETY: the mask keeps to this column of the tile.
                *line = unsafe { _mm512_maskz_loadu_ps(mask(tile.rows), from) };
                from = from.wrapping_offset(column_stride);
            }
        }
        // Squares of four are transposed within each 128-bit lane, and then the squares themselves.
        for square in lines.as_chunks_mut::<4>().0 {
            let [a, b, c, d] = *square;
            let (low_ab, low_cd) = (_mm512_unpacklo_ps(a, b), _mm512_unpacklo_ps(c, d));
            let (high_ab, high_cd) = (_mm512_unpackhi_ps(a, b), _mm512_unpackhi_ps(c, d));
            *square = [
                _mm512_shuffle_ps::<0x44>(low_ab, low_cd),
                _mm512_shuffle_ps::<0xEE>(low_ab, low_cd),
                _mm512_shuffle_ps::<0x44>(high_ab, high_cd),
                _mm512_shuffle_ps::<0xEE>(high_ab, high_cd),
            ];
        }
        for first in 0..4 {
            let [a, b, c, d] = [lines[first], lines[first + 4], lines[first + 8], lines[first + 12]];
            let (even_ab, even_cd) = (_mm512_shuffle_f32x4::<0x88>(a, b), _mm512_shuffle_f32x4::<0x88>(c, d));
            let (odd_ab, odd_cd) = (_mm512_shuffle_f32x4::<0xDD>(a, b), _mm512_shuffle_f32x4::<0xDD>(c, d));
            lines[first] = _mm512_shuffle_f32x4::<0x88>(even_ab, even_cd);
            lines[first + 4] = _mm512_shuffle_f32x4::<0x88>(odd_ab, odd_cd);
            lines[first + 8] = _mm512_shuffle_f32x4::<0xDD>(even_ab, even_cd);
            lines[first + 12] = _mm512_shuffle_f32x4::<0xDD>(odd_ab, odd_cd);
        }
        for (row, line) in lines.iter().enumerate() {
            if WHOLE || row < tile.rows {
                // SAFETY: the mask keeps to this row of the tile.
                unsafe { _mm512_mask_storeu_ps(to, mask(tile.columns), *line) };
                to = to.wrapping_offset(row_stride);
            }
        }
    }
}
