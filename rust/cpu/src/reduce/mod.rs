//! The `reduce` primitive.
//!
//! The program runs on tiles with one reduced and one kept axis, whichever of them is faster in memory along the rows.
//! If both are short, the longest loop of all takes the place of one of them.
//! A job folds the tiles for a strip of neighbouring outputs. When there are few strips, each is cut into chunks whose
//! totals are joined in order. The cuts depend only on the shapes, so the thread count does not change a result.

mod axes;
mod totals;
mod whole;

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
use crate::tile::{Operand, SMALL_TILE, Tile};
use axes::{Axes, Stack};
use totals::Totals;

/// Shorter reduced runs are turned into columns, since folding the lanes of a vector would dominate.
const SHORTEST_ROW: usize = 16;

/// Strips are cut into chunks until there are this many jobs.
const ENOUGH_JOBS: usize = 128;

/// The least number of values per output in a chunk, which bounds the memory for chunks' totals.
const SHORTEST_CHUNK: usize = 128;

/// Rows that fill a tile each are stored this many at a time, if that leaves enough jobs.
const ROWS_IN_STRIP: usize = 16;

/// What a tile's rows and columns run along.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrangement {
    /// Each row goes into one output.
    RowsReduced,
    /// Each column goes into one output.
    ColumnsReduced,
    /// Each element goes into an output of its own: the rows are the kept axes' stack.
    AllKept,
}

struct Plan<'a> {
    how: Reduction,
    schedule: &'a Schedule<'a>,
    kept: Axes<'a>,
    reduced: Axes<'a>,
    arrangement: Arrangement,
    /// The largest tile.
    tile: Tile,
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
    if whole::applies(how, program, shape, inputs, outputs) {
        return with_number!(program.compute(), T => whole::run::<T>(how, program, inputs, outputs[0]));
    }
    let (mut kept_loops, mut reduced_loops) = reduction_loops(how, shape, inputs, outputs)?;
    if outputs[0].is_empty() {
        return Ok(());
    }
    let schedule = &Schedule::new(program, kept_loops.count() * reduced_loops.count());
    let (kept_stack, reduced_stack) = take_stack(how, &mut kept_loops, &mut reduced_loops);
    let (kept, reduced) =
        (Axes::new(&kept_loops, kept_stack.as_ref()), Axes::new(&reduced_loops, reduced_stack.as_ref()));

    let mut strides = reduced.strides.iter().zip(kept.strides).take(inputs.len());
    let faster = strides
        .find(|(along, across)| **along != 0 && **across != 0)
        .is_none_or(|(along, across)| along.abs() < across.abs());
    let (arrangement, rows, columns) = match (&kept_stack, &reduced_stack) {
        (Some((_, stack)), _) => (Arrangement::AllKept, &stack[..], kept.strides),
        (_, Some((_, stack))) => (Arrangement::RowsReduced, kept.strides, &stack[..]),
        _ if kept.length == 1 || (faster && reduced.length >= SHORTEST_ROW.min(kept.length)) => {
            (Arrangement::RowsReduced, kept.strides, reduced.strides)
        }
        _ => (Arrangement::ColumnsReduced, reduced.strides, kept.strides),
    };
    let mut operands: SmallVec<[Operand; 8]> = SmallVec::new();
    for (position, input) in inputs.iter().enumerate() {
        operands.push(Operand::input(input, rows[position], columns[position])?);
    }
    for (position, output) in (inputs.len()..).zip(outputs) {
        operands.push(Operand::output(output, rows[position], kept.strides[position])?);
    }
    let (tile, operands, inputs) = (Tile::row(1), &operands[..], inputs.len());
    let mut plan = Plan { how, schedule, kept, reduced, arrangement, tile, operands, inputs };
    with_number!(program.compute(), T => plan.run::<T>())
}

/// If the innermost loops make too small a tile, takes a much longer loop out of the kept or of the reduced ones.
#[inline]
fn take_stack(how: Reduction, kept: &mut Loops, reduced: &mut Loops) -> (Option<Stack>, Option<Stack>) {
    let (width, depth) = (kept.lengths()[0], reduced.lengths()[0]);
    if width * depth >= SMALL_TILE || kept.lengths().len() + reduced.lengths().len() == 2 {
        return (None, None);
    }
    let longest = |loops: &Loops| (1..loops.lengths().len()).map(|level| (loops.lengths()[level], level)).max();
    // Positions count the reduced elements in their own order.
    let reorderable = !matches!(how, Reduction::ArgMin | Reduction::ArgMax);
    let (of_kept, of_reduced) = (longest(kept), longest(reduced).filter(|_| reorderable));
    match of_kept.max(of_reduced) {
        Some((length, level)) if length >= 2 * depth && of_kept >= of_reduced => (Some(kept.remove(level)), None),
        Some((length, level)) if length >= 2 * depth => (None, Some(reduced.remove(level))),
        _ => (None, None),
    }
}

impl Plan<'_> {
    /// Chooses the tile, and how much of each loop it takes.
    #[inline(always)]
    fn cut(&mut self, capacity: usize) {
        let (kept, reduced) = (&mut self.kept, &mut self.reduced);
        match self.arrangement {
            Arrangement::AllKept => {
                self.tile = Tile::covering(kept.layers, kept.length, capacity);
                kept.cut(self.tile.columns, self.tile.rows);
            }
            Arrangement::RowsReduced if reduced.layers > 1 => {
                let rows = kept.length.min(capacity / SHORTEST_ROW);
                self.tile = Tile { rows, columns: reduced.layers.min(capacity / rows) };
                kept.cut(rows, 1);
                reduced.cut(1, self.tile.columns);
            }
            Arrangement::RowsReduced => {
                self.tile = Tile::covering(kept.length, reduced.length, capacity);
                let grouped = self.tile.rows == 1 && kept.length >= ROWS_IN_STRIP * ROWS_IN_STRIP;
                kept.cut(if grouped { ROWS_IN_STRIP } else { self.tile.rows }, 1);
                reduced.cut(self.tile.columns, 1);
            }
            Arrangement::ColumnsReduced => {
                self.tile = Tile::covering(reduced.length, kept.length, capacity);
                kept.cut(self.tile.columns, 1);
                reduced.cut(self.tile.rows, 1);
            }
        }
    }

    fn run<T: Functions>(&mut self) -> Result {
        self.cut(self.schedule.capacity::<T>());
        let (strips, steps) = (self.kept.steps(), self.reduced.steps());
        let shortest = self.schedule.grain(self.kept.most() * self.reduced.most()).max(1);
        let chunks = match steps < 2 * shortest {
            true => 1,
            // A power of two divides evenly among the usual numbers of threads.
            false => {
                1 << (ENOUGH_JOBS / strips).min(steps / shortest).min(self.count() / SHORTEST_CHUNK).max(1).ilog2()
            }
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
        let (capacity, in_step) = (self.tile.len(), self.kept.most() * self.reduced.most());
        let defined = AtomicBool::new(true);
        for_each_range(jobs, self.schedule.grain(in_step * steps), |jobs| {
            let inputs = &self.operands[..self.inputs];
            if !self.schedule.with_machine(inputs, capacity, |machine| jobs.for_each(|number| job(machine, number))) {
                defined.store(false, Ordering::Relaxed);
            }
        });
        defined.into_inner()
    }

    /// The number of values that go into each output.
    fn count(&self) -> usize {
        self.reduced.count()
    }

    #[inline(always)]
    fn fold<T: Functions>(&self, machine: &mut Machine<T>, strip: usize, steps: Range<usize>) -> Totals<T> {
        let outputs = self.kept.locate(strip);
        let (base, results) = (self.kept.offsets(outputs), self.operands.len() - self.inputs);
        let mut offsets = base.clone();
        let mut totals = Totals::new(self.how, results, outputs.size.len());
        // A strip may hold several tiles side by side. Each is finished in turn, to read memory in order.
        let along_rows = self.arrangement == Arrangement::RowsReduced;
        let mut first = 0;
        while first < outputs.size.len() {
            let width = if along_rows { self.tile.rows.min(outputs.size.len() - first) } else { outputs.size.len() };
            for step in steps.clone() {
                let part = self.reduced.locate(step);
                for ((offset, base), stride) in offsets.iter_mut().zip(&base).zip(self.kept.strides) {
                    *offset = base + first as isize * stride;
                }
                self.reduced.add_offsets(part, &mut offsets);
                let (tile, folded) = match self.arrangement {
                    Arrangement::RowsReduced => (Tile { rows: width, columns: part.size.len() }, None),
                    Arrangement::ColumnsReduced => (Tile { rows: part.size.len(), columns: width }, None),
                    Arrangement::AllKept => (outputs.size, Some(Tile::row(width))),
                };
                // SAFETY: the axes yield only tiles inside the inputs, of at most the size that the machine was made for.
                unsafe { machine.evaluate(&offsets, tile, None) };
                for result in 0..results {
                    // SAFETY: this is the tile just evaluated.
                    let values = unsafe { machine.result(result, tile) };
                    totals.add(result, first..first + width, values, folded.unwrap_or(tile), along_rows, part.turn);
                }
            }
            first += width;
        }
        totals
    }

    fn store<T: Functions>(&self, strip: usize, totals: &mut Totals<T>) {
        let part = self.kept.locate(strip);
        let offsets = self.kept.offsets(part);
        // SAFETY: a strip lies inside the outputs, is no larger than a tile may be, and belongs to one job.
        unsafe { totals.store(self.count(), &self.operands[self.inputs..], &offsets[self.inputs..], part.size) };
    }
}
