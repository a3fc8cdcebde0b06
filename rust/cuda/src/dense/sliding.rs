//! Convolutions with few filters or channels, on `kernels/sliding.cu`.

use nd4j_core::{DType, Result};

use super::contraction::{Axis, CODE, Contraction, LEFT, MOST_AXES, OUTPUT, RIGHT, ROLES, density, loops};
use super::factor::KernelFactor;
use super::schedule::uses_tf32;
use crate::Cuda;
use crate::launch::{Grid, Kernel, Module, module};
use crate::loops::{Divisor, KernelLoops};

const THREADS: usize = 128;

/// The positions that a thread has.
const RUN: usize = 8;

/// The least [`density`] at which neighbouring threads' loads are worth their transactions.
const LEAST_DENSITY: usize = 32;

/// The grid has a row for each group.
const MOST_GROUPS: usize = 65_535;

/// In cycles, fitted to times on an H100: what a step costs a block besides its products, and the least that a step takes.
const STEP_OVERHEAD: f64 = 230.0;
const STEP_LATENCY: f64 = 900.0;

/// Likewise the products that a multiprocessor makes in a cycle on the tiles of a contraction, which have this many rows
/// at least, and the least time that they take.
const TILED_RATE: f64 = 64.0;
const TILED_ROWS: usize = 64;
const TILED_LATENCY: f64 = 20_000.0;

static MODULE: Module = module!("sliding");

/// A kernel, with its taps and the filters that a thread has.
static KERNELS: [(Kernel<Parameters>, usize, usize); 4] = [
    (Kernel::new(&MODULE, c"sliding_3_by_8"), 3, 8),
    (Kernel::new(&MODULE, c"sliding_3_by_4"), 3, 4),
    (Kernel::new(&MODULE, c"sliding_5_by_8"), 5, 8),
    (Kernel::new(&MODULE, c"sliding_5_by_4"), 5, 4),
];

#[repr(C)]
struct Parameters {
    image: KernelFactor,
    weights: usize,
    output: usize,
    bias: usize,
    columns: KernelLoops<ROLES, MOST_AXES>,
    steps: KernelLoops<ROLES, MOST_AXES>,
    filter_strides: [isize; ROLES],
    group_strides: [isize; ROLES],
    position_strides: [isize; ROLES],
    tap_stride: isize,
    filter_blocks: Divisor,
    runs: Divisor,
    filters: u32,
    positions: u32,
    guard: u32,
}

/// Queues a convolution if the sliding kernels suit it better than tiles, and else returns `false`.
///
/// The left factor is the weights, with one axis of rows, and the batch is the groups. The second axes of the columns and
/// of the steps are the positions and the taps of the first spatial axis. `alpha` and `beta` are one.
///
/// # Safety
/// As for [`Contraction::run`].
pub(super) unsafe fn run(cuda: &Cuda, sum: &Contraction) -> Result<bool> {
    let (mut columns, mut steps) = (sum.sides[RIGHT].clone(), sum.steps.clone());
    if sum.dtype != DType::F32 || columns.len() < 2 || uses_tf32(cuda) {
        return Ok(false);
    }
    let (filter, group, position, mut tap) = (sum.sides[LEFT][0], sum.batch[0], columns.remove(1), steps.remove(1));
    let [mut weights, mut image] = sum.factors;
    if tap.length > 1 && tap.strides[RIGHT] == position.strides[RIGHT].wrapping_neg() {
        let last = tap.strides.map(|stride| stride.wrapping_mul(tap.length as isize - 1));
        weights.advance(last[LEFT], 0);
        image.advance(last[RIGHT], last[CODE]);
        tap = Axis { strides: tap.strides.map(isize::wrapping_neg), ..tap };
    }
    let (columns, steps) = (loops(&columns, OUTPUT)?, loops(&steps, RIGHT)?);
    let suits = [RIGHT, CODE].iter().all(|&role| tap.strides[role] == position.strides[role])
        && density(&columns, RIGHT).min(density(&columns, OUTPUT)) >= LEAST_DENSITY
        && group.length <= MOST_GROUPS
        && u32::try_from(filter.length).is_ok();
    let runs = position.length.div_ceil(RUN);
    let strips = columns.count().div_ceil(THREADS) * runs;
    let cycles = |filters: usize| {
        let waves = (strips * filter.length.div_ceil(filters) * group.length).div_ceil(cuda.multiprocessors);
        steps.count() as f64 * STEP_LATENCY.max(waves as f64 * ((filters * RUN * tap.length) as f64 + STEP_OVERHEAD))
    };
    let outputs = group.length * filter.length.next_multiple_of(TILED_ROWS) * columns.count() * position.length;
    let products = outputs as f64 * (steps.count() * tap.length) as f64;
    let tiled_cycles = TILED_LATENCY + products / (TILED_RATE * cuda.multiprocessors as f64);
    let candidates = KERNELS.iter().filter(|&&(_, taps, filters)| taps == tap.length && cycles(filters) < tiled_cycles);
    let best = candidates.min_by(|first, second| cycles(first.2).total_cmp(&cycles(second.2)));
    let Some((kernel, _, filters)) = best.filter(|_| suits) else { return Ok(false) };
    let filter_blocks = filter.length.div_ceil(*filters);
    let parameters = Parameters {
        image: image.for_kernel(false, false),
        weights: weights.first_address(sum.dtype),
        output: sum.output,
        bias: sum.addend.map_or(0, |(address, _)| address),
        columns: KernelLoops::new(&columns)?,
        steps: KernelLoops::new(&steps)?,
        filter_strides: filter.strides,
        group_strides: group.strides,
        position_strides: position.strides,
        tap_stride: tap.strides[LEFT],
        filter_blocks: Divisor::new(filter_blocks),
        runs: Divisor::new(runs),
        filters: filter.length as u32,
        positions: position.length as u32,
        guard: image.bounds.guard_of(position.strides[CODE]),
    };
    let grid = Grid { blocks: [strips * filter_blocks, group.length, 1], threads: THREADS, shared_bytes: 0 };
    // SAFETY: the kernel takes the contraction's own turns, for which the caller vouches.
    unsafe { cuda.launch(kernel, grid, &parameters) }.map(|()| true)
}
