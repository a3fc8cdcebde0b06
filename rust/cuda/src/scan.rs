//! The `scan` primitive, on `kernels/scan.cu`.

use nd4j_core::{DType, Result, ScanOrder, Scanned, View, operands};

use crate::Cuda;
use crate::array::{Array, PACK};
use crate::launch::{Grid, Kernel, Module, WARP, module};
use crate::loops::{Divisor, KernelLoops};

const THREADS: usize = 256;

/// A thread takes this many packs before a lane is cut into chunks, which costs two more launches.
const TURNS_PER_CHUNK: usize = 8;

static MODULE: Module = module!("scan");
static SCAN_FLOATS: Kernel<Scan> = Kernel::new(&MODULE, c"scan_f64");
static SCAN_INTEGERS: Kernel<Scan> = Kernel::new(&MODULE, c"scan_i64");

#[repr(C)]
struct Scan {
    product: u32,
    exclusive: u32,
    team: u32,
    totalling: u32,
    length: usize,
    chunk: usize,
    jobs: usize,
    lane_count: Divisor,
    totals: usize,
    input: Array,
    input_stride: isize,
    output: Array,
    output_stride: isize,
    lanes: KernelLoops<2>,
}

pub(crate) fn scan(cuda: &Cuda, what: Scanned, order: ScanOrder, input: &View, axis: usize, output: &View) -> Result {
    operands::check_same_type(input, output)?;
    let lanes = operands::across_lanes(&[input, output], axis)?;
    if input.is_empty() {
        return Ok(());
    }
    let (length, input_stride, output_stride) = (input.shape()[axis], input.strides()[axis], output.strides()[axis]);
    // Neighbouring threads go where neighbouring elements are: along a lane, or across lanes.
    let along = lanes.lengths()[0] < WARP / PACK || input_stride.abs() < lanes.strides(0)[0].abs();
    let team = if along && length >= WARP { WARP } else { 1 };
    let spare = cuda.blocks_at_once() * THREADS / (team * lanes.count());
    let chunks = spare.min(length / (team * PACK * TURNS_PER_CHUNK)).max(1);
    let chunk = length.div_ceil(chunks).next_multiple_of(team * PACK);
    let chunks = length.div_ceil(chunk);

    let outer = |operand: usize| {
        let lanes = &lanes;
        (0..lanes.lengths().len()).map(move |level| lanes.strides(level)[operand])
    };
    let mut parameters = Scan {
        product: (what == Scanned::Product).into(),
        exclusive: (order == ScanOrder::Exclusive).into(),
        team: team as u32,
        totalling: 0,
        length,
        chunk,
        jobs: chunks * lanes.count(),
        lane_count: Divisor::new(lanes.count()),
        totals: 0,
        input: Array::input(input)?.in_packs(input_stride, outer(0)),
        input_stride,
        output: Array::output(output)?.in_packs(output_stride, outer(1)),
        output_stride,
        lanes: KernelLoops::new(&lanes)?,
    };
    let (kernel, wide) =
        if input.dtype().is_float() { (&SCAN_FLOATS, DType::F64) } else { (&SCAN_INTEGERS, DType::I64) };
    let grid = Grid::covering(parameters.jobs * team, THREADS);
    let totals;
    if chunks > 1 {
        totals = cuda.scratch(wide, &[chunks, lanes.count()])?;
        (parameters.totals, parameters.totalling) = (totals.address()?, 1);
        // SAFETY: the lanes lie inside the input, and there is a total for each job.
        unsafe { cuda.launch(kernel, grid, &parameters)? };
        scan(cuda, what, ScanOrder::Exclusive, &totals, 0, &totals)?;
        parameters.totalling = 0;
    }
    // SAFETY: the lanes lie inside both views, and there is a total for each job or none at all.
    unsafe { cuda.launch(kernel, grid, &parameters) }
}
