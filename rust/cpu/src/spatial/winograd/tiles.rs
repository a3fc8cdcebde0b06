//! Cutting images into tiles, and moving tiles between images and their values at the 36 points.

use std::ops::Range;

use nd4j_core::{Result, View};

use super::squares::{Squares, Wide, transform};
use super::transforms::{Output, Transform};
use crate::arrays;
use crate::gemm::{Matrix, blocks, even_size};
use crate::memory::Scratch;
use crate::pool::Shared;
use crate::spatial::planes::CHANNELS;

/// The side of a tile of the output, and of the patch of the input that it needs.
pub(super) const TILE: usize = 4;
pub(super) const PATCH: usize = 6;
pub(super) const POINTS: usize = PATCH * PATCH;

/// The most tiles in a strip: few enough that its patches stay in the first-level cache.
const STRIP_TILES: usize = 12;

/// The pixels of a strip, for one block of channels.
type Lines = [[Wide; STRIP_TILES * TILE + PATCH - TILE]; PATCH];

/// A matrix for each point, with rows that are padded to whole blocks of channels.
pub(super) struct Spectrum {
    /// On a cache line, as any allocation of this size is.
    first: Shared<f32>,
    pub(super) columns: usize,
    point_stride: usize,
    _memory: Scratch<f32>,
}

impl Spectrum {
    pub(super) fn new(rows: usize, channels: usize) -> Result<Spectrum> {
        let columns = channels.next_multiple_of(CHANNELS);
        // An odd number of cache lines puts the points of one tile in different cache sets.
        let point_stride = ((rows * columns / CHANNELS) | 1) * CHANNELS;
        let mut memory = Scratch::new(POINTS * point_stride)?;
        Ok(Spectrum { first: memory.shared(), columns, point_stride, _memory: memory })
    }

    #[inline(always)]
    pub(super) fn at(&self, point: usize, row: usize, column: usize) -> *mut f32 {
        self.first.offset((point * self.point_stride + row * self.columns + column) as isize)
    }

    /// A square of points for each row from `row` on, in the block of channels from `column` on.
    pub(super) fn squares(&self, row: usize, column: usize) -> Squares {
        let across = (self.point_stride / CHANNELS) as isize;
        let next = (self.columns / CHANNELS) as isize;
        Squares { first: self.at(0, row, column).cast(), next, down: PATCH as isize * across, across }
    }

    /// Adds `rows` of another spectrum of this shape.
    ///
    /// # Safety
    /// Both have these rows, filled, and nothing else uses them here.
    pub(super) unsafe fn add(&self, other: &Spectrum, rows: Range<usize>) {
        for point in 0..POINTS {
            // SAFETY: a point's rows are contiguous, and the caller vouches for them.
            unsafe {
                arrays::add(self.at(point, rows.start, 0), other.at(point, rows.start, 0), rows.len() * self.columns)
            };
        }
    }
}

/// The squares of the tiles of a strip.
fn squares_of(lines: &mut Lines) -> Squares {
    let down = lines[0].len() as isize;
    Squares { first: lines.as_mut_ptr().cast(), next: TILE as isize, down, across: 1 }
}

/// Tiles side by side in one image.
pub(super) struct Strip {
    image: usize,
    /// The output's row and column at which the first tile starts.
    corner: [usize; 2],
    /// The tiles' rows in a [`Spectrum`].
    pub(super) tiles: Range<usize>,
}

/// How the output is cut into strips.
pub(super) struct Grid {
    pub(super) strips: usize,
    pub(super) strip_tiles: usize,
    tile_rows: usize,
    tile_columns: usize,
}

impl Grid {
    pub(super) fn of(output: &View) -> Grid {
        let (tile_rows, tile_columns) = (output.shape()[2].div_ceil(TILE), output.shape()[3].div_ceil(TILE));
        let strip_tiles = even_size(tile_columns, STRIP_TILES, 1);
        let strips = output.shape()[0] * tile_rows * tile_columns.div_ceil(strip_tiles);
        Grid { strips, strip_tiles, tile_rows, tile_columns }
    }

    /// The strips with these numbers, with their tiles counted from zero.
    pub(super) fn group(&self, numbers: Range<usize>) -> Vec<Strip> {
        let (across, mut next_tile) = (self.tile_columns.div_ceil(self.strip_tiles), 0);
        let strip = |number: usize| {
            let (row, column) = (number / across, number % across * self.strip_tiles);
            let tiles = next_tile..next_tile + self.strip_tiles.min(self.tile_columns - column);
            next_tile = tiles.end;
            Strip { image: row / self.tile_rows, corner: [row % self.tile_rows * TILE, column * TILE], tiles }
        };
        numbers.map(strip).collect()
    }
}

/// A batch of FLOAT images.
pub(super) struct Images {
    /// The first line of the first image, with a row for each pixel and a column for each channel.
    line: Matrix<f32>,
    height: usize,
    image_stride: isize,
    line_stride: isize,
}

impl Images {
    pub(super) fn of(view: &View) -> Result<Images> {
        let (image_stride, line_stride) = (view.strides()[0], view.strides()[2]);
        Ok(Images { line: arrays::matrix(view, 3, 1)?, height: view.shape()[2], image_stride, line_stride })
    }

    /// Part of a line of an image, and the pixels of `copy` as a matrix of the same shape.
    fn pair(
        &self,
        image: usize,
        row: usize,
        columns: Range<usize>,
        channels: &Range<usize>,
        copy: &mut [Wide],
    ) -> [Matrix<f32>; 2] {
        let line = self.line.shifted(image as isize * self.image_stride + row as isize * self.line_stride);
        let copy = copy[..columns.len()].as_mut_ptr().cast();
        [
            line.part(columns.clone(), channels.clone()),
            Matrix::new(copy, [columns.len(), channels.len()], [CHANNELS as isize, 1]),
        ]
    }

    /// Stores the transform of the square of `SIDE` pixels at each tile, less `padding`. Outside the image lie zeros.
    ///
    /// # Safety
    /// The images are live and have these strips. `spectrum` has their rows, which nothing else uses, and the channels.
    pub(super) unsafe fn transform<const SIDE: usize, How: Transform<SIDE, PATCH>>(
        &self,
        strips: &[Strip],
        padding: [usize; 2],
        spectrum: &Spectrum,
    ) {
        let mut lines: Lines = [[Wide::ZERO; _]; _];
        for strip in strips {
            let ([top, left], length) = (strip.corner, strip.tiles.len() * TILE + SIDE - TILE);
            let before = padding[1].saturating_sub(left).min(length);
            let start = left.saturating_sub(padding[1]).min(self.line.rows);
            let columns = start..self.line.rows.min(start + length - before);
            for channels in blocks(0..self.line.columns, CHANNELS) {
                for (down, line) in lines[..SIDE].iter_mut().enumerate() {
                    let Some(row) = (top + down).checked_sub(padding[0]).filter(|&row| row < self.height) else {
                        line[..length].fill(Wide::ZERO);
                        continue;
                    };
                    if channels.start == 0 {
                        line[..before].fill(Wide::ZERO);
                        line[before + columns.len()..length].fill(Wide::ZERO);
                    }
                    let [stored, copy] = self.pair(strip.image, row, columns.clone(), &channels, &mut line[before..]);
                    // SAFETY: the row and the columns were clipped to the image, and `pair` checks the copy's length.
                    unsafe { stored.copy_to(&copy) };
                }
                let (from, to) = (squares_of(&mut lines), spectrum.squares(strip.tiles.start, channels.start));
                // SAFETY: the lines hold a strip, and the caller gives this task these rows of the spectrum.
                unsafe { transform::<SIDE, PATCH, How>(from, to, strip.tiles.len(), &Wide::ZERO) };
            }
        }
    }

    /// Writes the tiles of these strips from their values at the points, and adds a bias for each block of channels.
    /// Returns whether all was finite.
    ///
    /// # Safety
    /// The images are live, and have these strips, which nothing else uses. `spectrum` has their rows, filled.
    pub(super) unsafe fn restore(&self, strips: &[Strip], spectrum: &Spectrum, bias: &[Wide]) -> bool {
        let mut finite = true;
        let mut lines: Lines = [[Wide::ZERO; _]; _];
        for strip in strips {
            let [top, left] = strip.corner;
            let columns = left..self.line.rows.min(left + strip.tiles.len() * TILE);
            for (channels, bias) in blocks(0..self.line.columns, CHANNELS).zip(bias) {
                let (from, to) = (spectrum.squares(strip.tiles.start, channels.start), squares_of(&mut lines));
                // SAFETY: the caller vouches for these rows of the spectrum, and the lines hold a strip.
                finite &= unsafe { transform::<PATCH, TILE, Output>(from, to, strip.tiles.len(), bias) };
                for (row, line) in (top..self.height).zip(&mut lines[..TILE]) {
                    let [stored, copy] = self.pair(strip.image, row, columns.clone(), &channels, line);
                    // SAFETY: the row and the columns were clipped to the image, and belong to this strip.
                    unsafe { copy.copy_to(&stored) };
                }
            }
        }
        finite
    }
}
