//! The `reduce` primitive, on `kernels/include/reduce.cuh`. Each result of a program is a pass of its own.

use nd4j_core::expr::{Compute, Instruction, Program};
use nd4j_core::{DType, Loops, Reduction, Result, View, operands};

use crate::Cuda;
use crate::array::{Array, PACK};
use crate::launch::{Grid, Kernel, Module, WARP, module};
use crate::loops::KernelLoops;
use crate::program::{Job, KernelProgram, MODULES, SIMPLE_MODULE, Schedule, own_dtype};

const FINISHING_THREADS: usize = 256;

/// A thread folds this many packs before more threads share an output, which costs them a join.
const TURNS_PER_THREAD: usize = 4;

/// A thread folds this many packs before more blocks share an output, which costs a second launch.
const TURNS_PER_CHUNK: usize = 8;

/// A multiple of the blocks that a multiprocessor holds of any of the kernels, so that the last of them fill it too.
const BLOCKS_PER_MULTIPROCESSOR: usize = 6;

static MODULE: Module = module!("reduce");

/// In the order of [`Compute`].
static REDUCE: [Kernel<Reduce>; 4] = [
    Kernel::new(&MODULES[0], c"reduce_f32"),
    Kernel::new(&MODULES[1], c"reduce_f64"),
    Kernel::new(&MODULES[2], c"reduce_i64"),
    Kernel::new(&MODULES[3], c"reduce_u64"),
];
static REDUCE_SIMPLE: Kernel<Reduce> = Kernel::new(&SIMPLE_MODULE, c"reduce_simple_f32");
static REDUCE_STORED: [Kernel<Reduce>; 2] =
    [Kernel::new(&MODULE, c"reduce_stored_f32"), Kernel::new(&MODULE, c"reduce_stored_f64")];
static FINISH: [Kernel<Results>; 4] = [
    Kernel::new(&MODULE, c"finish_f64"),
    Kernel::new(&MODULE, c"finish_f64"),
    Kernel::new(&MODULE, c"finish_i64"),
    Kernel::new(&MODULE, c"finish_u64"),
];

#[derive(Clone)]
#[repr(C)]
struct Results {
    how: u32,
    chunks: u32,
    partial: usize,
    count: usize,
    output: Array,
    loops: KernelLoops<1>,
}

/// How the work is shared among threads.
#[derive(Clone, Copy)]
#[repr(C)]
struct Partition {
    along_rows: u32,
    side_by_side: u32,
    rows: usize,
    kept: usize,
    reduced: usize,
    chunk: usize,
}

#[repr(C)]
struct Reduce {
    partition: Partition,
    results: Results,
    program: KernelProgram,
}

pub(crate) fn reduce(
    cuda: &Cuda,
    how: Reduction,
    program: &Program,
    shape: &[usize],
    inputs: &[&View],
    outputs: &[&View],
) -> Result {
    operands::check_outputs(program, outputs)?;
    let (kept, reduced) = operands::reduction_loops(how, shape, inputs, outputs)?;
    if outputs[0].is_empty() {
        return Ok(());
    }
    let (compute, along_rows) = (program.compute(), runs_along_rows(&kept, &reduced, inputs.len()));
    let nests = if along_rows { [&reduced, &kept] } else { [&kept, &reduced] };
    for (number, (&result, output)) in program.results().iter().zip(outputs).enumerate() {
        let schedule = &Schedule::yielding(program, result)?;
        let (partition, grid) = Partition::new(cuda, along_rows, nests, schedule.most_threads());
        let chunks = grid.blocks[1];
        // A total is a value and a position.
        let partial = (chunks > 1).then(|| cuda.scratch(DType::U64, &[output.len(), chunks, 2])).transpose()?;
        let results = Results {
            how: how as u32,
            chunks: chunks as u32,
            partial: partial.as_ref().map_or(Ok(0), View::address)?,
            count: reduced.count(),
            output: Array::output(output)?,
            loops: KernelLoops::starting_at(&kept, inputs.len() + number)?,
        };
        let stored = matches!(compute, Compute::F32 | Compute::F64)
            && reduced.lengths().len() == 1
            && matches!(program.instructions()[result as usize], Instruction::Input(input)
                if inputs.get(input as usize).is_some_and(|view| is_stored_as(compute, view)));
        let job = Job { schedule, nests: &nests, outputs: &[], inputs };
        let simple = job.is_simple(program);
        job.run(cuda, grid, |grid, program| {
            let kernel = if stored {
                &REDUCE_STORED[compute as usize]
            } else if simple && program.is_compact() {
                &REDUCE_SIMPLE
            } else {
                &REDUCE[compute as usize]
            };
            // SAFETY: the loops stay inside the views, and there is room for a total for each output and chunk.
            unsafe { cuda.launch(kernel, grid, &Reduce { partition, results: results.clone(), program }) }
        })?;
        if chunks > 1 {
            let grid = Grid::covering(output.len() * WARP, FINISHING_THREADS);
            // SAFETY: as above.
            unsafe { cuda.launch(&FINISH[compute as usize], grid, &results)? };
        }
    }
    Ok(())
}

/// Whether the kernels without an interpreter can read this view.
fn is_stored_as(compute: Compute, view: &View) -> bool {
    view.dtype() == own_dtype(compute) && view.generator().is_none()
}

/// Whether the reduced axes are the faster ones in memory. The first input that moves along both kinds decides.
fn runs_along_rows(kept: &Loops, reduced: &Loops, inputs: usize) -> bool {
    if kept.count() == 1 || reduced.count() <= 1 {
        return kept.count() == 1;
    }
    let mut strides = reduced.strides(0).iter().zip(kept.strides(0)).take(inputs);
    strides
        .find(|(along, across)| **along != 0 && **across != 0)
        .is_none_or(|(along, across)| along.abs() < across.abs())
}

impl Partition {
    /// `fast` holds the loops along which packs run.
    fn new(cuda: &Cuda, along_rows: bool, [fast, slow]: [&Loops; 2], most_threads: usize) -> (Partition, Grid) {
        let rows: usize = fast.lengths()[1..].iter().product();
        let packs = rows * fast.lengths()[0].div_ceil(PACK);
        let (kept, reduced) = if along_rows { (slow.count(), packs) } else { (packs, slow.count()) };
        let blocks_wanted = cuda.multiprocessors * BLOCKS_PER_MULTIPROCESSOR;
        // Enough threads to fill a cache line lie side by side, whatever that leaves for the other direction. Memory
        // is faster still for a whole warp, which large arrays can afford.
        let large = kept.saturating_mul(reduced) >= blocks_wanted * most_threads * TURNS_PER_CHUNK;
        let line = packs.next_power_of_two().min(if large && !along_rows { WARP } else { WARP / PACK });
        let wanted = reduced.div_ceil(TURNS_PER_THREAD).next_power_of_two();
        // With plenty of outputs, a warp or less for each keeps the device busy, and needs no barrier.
        let spare = (cuda.blocks_at_once() * most_threads / kept).next_power_of_two();
        let reducers = match along_rows {
            true => wanted.min(spare.max(WARP)).clamp(line, most_threads),
            false => wanted.min(spare).min(most_threads / line),
        };
        let threads = (reducers * kept.next_power_of_two().min(most_threads)).clamp(WARP, most_threads);
        let keepers = threads / reducers;
        let strips = kept.div_ceil(keepers);
        let chunks = (blocks_wanted / strips).min(reduced / (reducers * TURNS_PER_CHUNK)).max(1);
        let chunk = reduced.max(1).div_ceil(chunks).next_multiple_of(reducers);
        let side_by_side = if along_rows { reducers } else { keepers }.ilog2();
        let blocks = [strips.min(i32::MAX as usize), reduced.div_ceil(chunk).max(1), 1];
        let partition = Partition { along_rows: along_rows.into(), side_by_side, rows, kept, reduced, chunk };
        (partition, Grid { blocks, threads, shared_bytes: 0 })
    }
}
