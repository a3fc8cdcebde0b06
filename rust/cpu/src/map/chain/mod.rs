//! Long passes over floats, with a formula's running value kept in registers.
//!
//! The [`Machine`](super::Machine) makes a pass over a tile for each instruction, so it alternates between waiting for
//! memory and computing. Here the whole formula is applied to a few vectors before the next are read, which
//! keeps every operand streaming. Both give the same bits.

mod block;
mod packed;
mod pixels;
mod steps;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::slice;

use nd4j_core::DType;
use nd4j_core::expr::Program;
use smallvec::SmallVec;

use super::machine::{cost, grain, with_scratch};
use crate::pool::for_each_range;
use crate::simd::arch;
use crate::tile::{MOST_ELEMENTS, Operand, Place, Tile, Tiling, load, store};
use block::{BLOCK_BYTES, Cursor, Rows, VECTOR_BYTES};
use packed::Packed;
use steps::Steps;

/// Shorter passes do not repay the making of steps.
pub(super) const LEAST_ELEMENTS: usize = 2048;

/// With more operands than this the CPU cannot prefetch them all.
const MOST_OPERANDS: usize = 12;

/// Keeps the temporaries within the first-level cache, and each home's number within a byte.
const MOST_INSTRUCTIONS: usize = 48;

/// Shorter rows are joined into one, since each would be a partial block.
const SHORTEST_ROW: usize = 128;

/// Elements in a tile if no operand is staged.
const UNSTAGED_ELEMENTS: usize = 8192;

const STAGING_BYTES: usize = 16 << 10;

/// How the steps reach an operand's elements.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    /// Where they lie.
    Streamed,
    /// An output of BOOL, where it lies.
    Truths,
    /// A row is one number.
    Repeated,
    /// Through a dense copy of the tile.
    Staged,
}

struct Pass<'a, 'views> {
    program: &'a Program,
    tiling: &'a Tiling<'views>,
    steps: &'a Steps,
    access: SmallVec<[Access; MOST_OPERANDS]>,
    tile: Tile,
    /// Whether a tile's rows are run as one.
    joined: bool,
}

/// Runs a program if it is of this kind, and returns whether it was.
pub(super) fn run<T: Packed>(program: &Program, tiling: &Tiling) -> bool {
    let (instructions, operands, outputs) = (program.instructions(), tiling.operands(), program.results().len());
    let fits = operands.len() <= MOST_OPERANDS && instructions.len() <= MOST_INSTRUCTIONS && !tiling.transposes();
    if !fits || (outputs == 1 && !instructions.iter().any(steps::is_inline)) {
        return false;
    }
    let matrix = tiling.matrix();
    let joined = matrix.rows > 1 && matrix.columns < SHORTEST_ROW;
    let access: SmallVec<[Access; MOST_OPERANDS]> =
        operands.iter().enumerate().map(|(k, operand)| access::<T>(operand, k < outputs, matrix, joined)).collect();
    let capacity = match access.iter().filter(|&&access| access == Access::Staged).count() {
        0 => UNSTAGED_ELEMENTS,
        staged => 1 << (STAGING_BYTES / size_of::<T>() / staged).clamp(SHORTEST_ROW, MOST_ELEMENTS).ilog2(),
    };
    let columns = matrix.columns.min(capacity);
    let tile = Tile { rows: matrix.rows.min(capacity / columns), columns };
    let coincide = |input: usize, output: usize| operands[outputs + input].at(0).start == operands[output].at(0).start;
    let steps = &Steps::new(program, operands.len() - outputs, coincide, |output| access[output] == Access::Truths);
    let pass = Pass { program, tiling, steps, access, tile, joined };
    for_each_range(tiling.count(tile), grain(cost(program), tile.len()), |numbers| pass.run::<T>(numbers));
    true
}

fn access<T: Packed>(operand: &Operand, is_output: bool, matrix: Tile, joined: bool) -> Access {
    let place = operand.at(0);
    let streams = place.column_stride == 1 && (!joined || place.is_dense(matrix));
    if is_output && streams && operand.is_stored_as(DType::Bool) {
        Access::Truths
    } else if !operand.is_stored_as(T::DTYPE) {
        Access::Staged
    } else if !is_output && place.column_stride == 0 && (!joined || place.row_stride == 0) {
        Access::Repeated
    } else if streams {
        Access::Streamed
    } else {
        Access::Staged
    }
}

impl Pass<'_, '_> {
    fn run<T: Packed>(&self, numbers: Range<usize>) {
        let room = |access: Access| match access {
            Access::Streamed | Access::Truths => 0,
            Access::Repeated => VECTOR_BYTES,
            Access::Staged => (self.tile.len() * size_of::<T>()).next_multiple_of(BLOCK_BYTES),
        };
        let bytes =
            self.access.iter().map(|&access| room(access)).sum::<usize>() + self.steps.locals.len() * BLOCK_BYTES;
        with_scratch(bytes, |mut next| {
            let mut take = |bytes: usize| {
                next += bytes;
                next - bytes
            };
            let rooms: SmallVec<[usize; MOST_OPERANDS]> =
                self.access.iter().map(|&access| take(room(access))).collect();
            let mut cursors: SmallVec<[Cursor; 32]> = SmallVec::new();
            for (&access, &room) in self.access.iter().zip(&rooms) {
                cursors.push(match access {
                    Access::Repeated => Cursor::uniform(room),
                    Access::Truths => Cursor::streaming::<u8>(),
                    Access::Streamed | Access::Staged => Cursor::streaming::<T>(),
                });
            }
            for local in &self.steps.locals {
                let Some(constant) = *local else {
                    cursors.push(Cursor::temporary(take(BLOCK_BYTES)));
                    continue;
                };
                let room = take(VECTOR_BYTES);
                // SAFETY: the room is this task's own.
                let vector = unsafe { slice::from_raw_parts_mut(room as *mut T, VECTOR_BYTES / size_of::<T>()) };
                vector.fill(T::from_scalar(constant));
                cursors.push(Cursor::uniform(room));
            }
            self.walk::<T>(numbers, &rooms, &mut cursors);
        });
    }

    /// Each staged operand has its room in `rooms`.
    fn walk<T: Packed>(&self, numbers: Range<usize>, rooms: &[usize], cursors: &mut [Cursor]) {
        let (operands, outputs) = (self.tiling.operands(), self.program.results().len());
        let mut places = [Place::dense(0, self.tile); MOST_OPERANDS];
        // What each input's room holds. A broadcast input is the same for tile after tile.
        let mut staged = [None; MOST_OPERANDS];
        // Outer loops could step the three operands apart.
        let are_channels =
            |operands| self.tiling.is_one_matrix() && pixels::are_channels::<T>(operands, self.tiling.matrix());
        let (writes_pixels, reads_pixels) = (are_channels(&operands[..outputs]), are_channels(&operands[outputs..]));
        self.tiling.for_each(self.tile, numbers, |offsets, tile| {
            // SAFETY: the tiling yields only tiles inside the views and within the rooms, and gives each task different
            // ones of the outputs. Each place has the column stride of its access, and each cursor its room.
            unsafe {
                let room = |k: usize| slice::from_raw_parts_mut(rooms[k] as *mut T, tile.len());
                for (k, operand) in operands.iter().enumerate() {
                    if self.access[k] != Access::Staged {
                        places[k] = operand.at(offsets[k]);
                        continue;
                    }
                    places[k] = Place::dense(rooms[k], tile);
                    if k >= outputs
                        && !reads_pixels
                        && staged[k].replace((offsets[k], tile)) != Some((offsets[k], tile))
                    {
                        load(operand, offsets[k], tile, room(k));
                    }
                }
                if reads_pixels {
                    pixels::part::<T>(operands[outputs].at(offsets[outputs]).start, &rooms[outputs..], tile.len());
                }
                let rows = if self.joined { Tile::row(tile.len()) } else { tile };
                let (steps, instructions) = (&self.steps.steps, self.program.instructions());
                arch().dispatch(Rows::<T>::new(steps, instructions, cursors, &places[..operands.len()], rows));
                if writes_pixels {
                    return pixels::join::<T>(rooms, operands[0].at(offsets[0]).start, tile.len());
                }
                for k in (0..outputs).filter(|&k| self.access[k] == Access::Staged) {
                    store(room(k), &operands[k], offsets[k], tile);
                }
            }
        });
    }
}
