//! The `reduce` primitive.
//!
//! The program runs on tiles with one reduced and one kept axis, whichever of them is faster in memory along the rows.
//! A job folds the tiles for a strip of neighbouring outputs. When there are few strips, each is cut into chunks whose
//! totals are joined in order. The cuts depend only on the shapes, so the thread count does not change a result.

mod totals;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use nd4j_core::expr::Program;
use nd4j_core::operands::{check_outputs, reduction_loops};
use nd4j_core::{Error, Loops, Reduction, Result, View};
use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::map::{Functions, Machine, Schedule};
use crate::number::with_number;
use crate::pool::for_each_range;
use crate::tile::{Operand, Tile};
use totals::Totals;

/// Shorter reduced runs are turned into columns, since folding the lanes of a vector would dominate.
const SHORTEST_ROW: usize = 16;

/// Strips are cut into chunks until there are this many jobs.
const ENOUGH_JOBS: usize = 128;

/// The least number of values per output in a chunk, which bounds the memory for chunks' totals.
const SHORTEST_CHUNK: usize = 128;

/// The kept or the reduced axes. Tiles cut the innermost loop.
struct Axes<'a> {
    loops: &'a Loops,
    length: usize,
    strides: &'a [isize],
    /// How much of the innermost loop a tile takes, and how many such pieces that has.
    piece: usize,
    pieces: usize,
}

impl<'a> Axes<'a> {
    #[inline]
    fn new(loops: &'a Loops) -> Axes<'a> {
        let length = loops.lengths()[0];
        Axes { loops, length, strides: loops.strides(0), piece: 1, pieces: length }
    }

    #[inline]
    fn cut(&mut self, piece: usize) {
        (self.piece, self.pieces) = (piece, if piece == self.length { 1 } else { self.length.div_ceil(piece) });
    }

    #[inline]
    fn steps(&self) -> usize {
        self.loops.lengths()[1..].iter().product::<usize>() * self.pieces
    }

    /// The turn at which piece number `step` starts, and its length.
    #[inline]
    fn locate(&self, step: usize) -> (usize, usize) {
        let (outer, piece) = if step < self.pieces { (0, step) } else { (step / self.pieces, step % self.pieces) };
        (outer * self.length + piece * self.piece, self.piece.min(self.length - piece * self.piece))
    }
}

struct Plan<'a> {
    how: Reduction,
    schedule: &'a Schedule<'a>,
    kept: Axes<'a>,
    reduced: Axes<'a>,
    /// Whether a tile's rows are reduced, not its columns.
    along_rows: bool,
    /// The inputs, then the outputs.
    operands: &'a [Operand<'a>],
    inputs: usize,
}

pub(crate) fn reduce(
    how: Reduction,
    program: &Program,
    shape: &[usize],
    inputs: &[&View],
    outputs: &[&View],
) -> Result {
    check_outputs(program, outputs)?;
    let (kept, reduced) = reduction_loops(how, shape, inputs, outputs)?;
    let (kept, reduced) = (Axes::new(&kept), Axes::new(&reduced));
    if outputs[0].is_empty() {
        return Ok(());
    }

    let mut strides = reduced.strides.iter().zip(kept.strides).take(inputs.len());
    let faster = strides
        .find(|(along, across)| **along != 0 && **across != 0)
        .is_none_or(|(along, across)| along.abs() < across.abs());
    let along_rows = kept.length == 1 || (faster && reduced.length >= SHORTEST_ROW.min(kept.length));
    let (rows, columns) = if along_rows { (&kept, &reduced) } else { (&reduced, &kept) };
    let mut operands: SmallVec<[Operand; 8]> = SmallVec::new();
    for (position, input) in inputs.iter().enumerate() {
        operands.push(Operand::input(input, rows.strides[position], columns.strides[position])?);
    }
    for (output, &stride) in outputs.iter().zip(&kept.strides[inputs.len()..]) {
        operands.push(Operand::output(output, 0, stride)?);
    }
    let schedule = &Schedule::new(program, kept.loops.count() * reduced.loops.count());
    let mut plan = Plan { how, schedule, kept, reduced, along_rows, operands: &operands, inputs: inputs.len() };
    with_number!(program.compute(), T => plan.run::<T>())
}

impl Plan<'_> {
    fn run<T: Functions>(&mut self) -> Result {
        let (rows, columns) =
            if self.along_rows { (&mut self.kept, &mut self.reduced) } else { (&mut self.reduced, &mut self.kept) };
        let tile = Tile::covering(rows.length, columns.length, self.schedule.capacity::<T>());
        rows.cut(tile.rows);
        columns.cut(tile.columns);

        let (strips, steps) = (self.kept.steps(), self.reduced.steps());
        let shortest = self.schedule.grain(tile.len()).max(1);
        let chunks = match steps < 2 * shortest {
            true => 1,
            false => (ENOUGH_JOBS / strips).min(steps / shortest).min(self.count() / SHORTEST_CHUNK).max(1),
        };
        let defined = if chunks == 1 {
            self.for_each_job::<T>(strips, steps, |machine, strip| {
                self.store(strip, &mut self.fold(machine, strip, 0..steps))
            })
        } else {
            self.run_in_chunks::<T>(strips, chunks)
        };
        if defined { Ok(()) } else { Err(Error::DivisionByZero) }
    }

    fn run_in_chunks<T: Functions>(&self, strips: usize, chunks: usize) -> bool {
        let steps = self.reduced.steps();
        let partial: Vec<Mutex<Option<Totals<T>>>> = (0..strips * chunks).map(|_| Mutex::new(None)).collect();
        let defined = self.for_each_job::<T>(strips * chunks, steps / chunks, |machine, job| {
            let (strip, chunk) = (job / chunks, job % chunks);
            let totals = self.fold(machine, strip, chunk * steps / chunks..(chunk + 1) * steps / chunks);
            *partial[job].lock() = Some(totals);
        });
        for (strip, chunks) in partial.chunks(chunks).enumerate() {
            if let Some(mut totals) = chunks.iter().filter_map(|chunk| chunk.lock().take()).reduce(Totals::followed_by)
            {
                self.store(strip, &mut totals);
            }
        }
        defined
    }

    /// Runs `jobs` jobs of `steps` tiles each. Returns false if one divided an integer by zero.
    fn for_each_job<T: Functions>(
        &self,
        jobs: usize,
        steps: usize,
        job: impl Fn(&mut Machine<T>, usize) + Sync,
    ) -> bool {
        let capacity = self.kept.piece * self.reduced.piece;
        let defined = AtomicBool::new(true);
        for_each_range(jobs, self.schedule.grain(capacity * steps), |jobs| {
            let inputs = &self.operands[..self.inputs];
            if !self.schedule.with_machine(inputs, capacity, |machine| jobs.for_each(|number| job(machine, number))) {
                defined.store(false, Ordering::Relaxed);
            }
        });
        defined.into_inner()
    }

    /// The number of values that go into each output.
    fn count(&self) -> usize {
        self.reduced.loops.count()
    }

    #[inline(always)]
    fn fold<T: Functions>(&self, machine: &mut Machine<T>, strip: usize, steps: Range<usize>) -> Totals<T> {
        let (first, width) = self.kept.locate(strip);
        let (base, mut offsets) = (self.kept.loops.offsets(first), self.kept.loops.origin());
        let results = self.operands.len() - self.inputs;
        let mut totals = Totals::new(self.how, results, width);
        for step in steps {
            let (position, depth) = self.reduced.locate(step);
            offsets.iter_mut().zip(&base).for_each(|(offset, base)| *offset = *base);
            self.reduced.loops.add_offsets(position, &mut offsets);
            let tile = if self.along_rows {
                Tile { rows: width, columns: depth }
            } else {
                Tile { rows: depth, columns: width }
            };
            // SAFETY: the axes yield only tiles inside the inputs, of at most the size that the machine was made for.
            unsafe { machine.evaluate(&offsets, tile, None) };
            for result in 0..results {
                // SAFETY: this is the tile just evaluated.
                let values = unsafe { machine.result(result, tile) };
                totals.add(result, values, tile, self.along_rows, position);
            }
        }
        totals
    }

    fn store<T: Functions>(&self, strip: usize, totals: &mut Totals<T>) {
        let offsets = self.kept.loops.offsets(self.kept.locate(strip).0);
        // SAFETY: a strip lies inside the outputs, is no wider than a tile, and belongs to one job.
        unsafe { totals.store(self.count(), &self.operands[self.inputs..], &offsets[self.inputs..]) };
    }
}
