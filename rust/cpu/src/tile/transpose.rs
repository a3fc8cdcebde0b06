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
