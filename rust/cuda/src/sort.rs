//! The `sort` primitive, on `kernels/sort.cu`.

use std::mem;

use nd4j_core::{DType, Result, View, operands};

use crate::Cuda;
use crate::array::Array;
use crate::copy::copy;
use crate::launch::{Grid, Kernel, Module, WARP, module};
use crate::loops::{Divisor, KernelLoops};

const THREADS: usize = 256;
const TILE: usize = 1024;

static MODULE: Module = module!("sort");

/// The kernels for one size of item.
struct Kernels {
    words: usize,
    sort_tiles: Kernel<Sort>,
    merge: Kernel<Merge>,
    write_sorted: Kernel<Sort>,
}

static NARROW: Kernels = Kernels {
    words: 1,
    sort_tiles: Kernel::new(&MODULE, c"sort_tiles_narrow"),
    merge: Kernel::new(&MODULE, c"merge_narrow"),
    write_sorted: Kernel::new(&MODULE, c"write_sorted_narrow"),
};
static WIDE: Kernels = Kernels {
    words: 2,
    sort_tiles: Kernel::new(&MODULE, c"sort_tiles_wide"),
    merge: Kernel::new(&MODULE, c"merge_wide"),
    write_sorted: Kernel::new(&MODULE, c"write_sorted_wide"),
};

#[derive(Default)]
#[repr(C)]
struct Lane {
    array: Array,
    stride: isize,
}

#[repr(C)]
struct Sort {
    descending: u32,
    run_bits: u32,
    tile: usize,
    length: Divisor,
    runs: Divisor,
    items: usize,
    input: Lane,
    values: Lane,
    indices: Lane,
    lanes: KernelLoops<3>,
}

#[repr(C)]
struct Merge {
    from: usize,
    to: usize,
    length: usize,
    run: usize,
    tiles: Divisor,
}

pub(crate) fn sort(
    cuda: &Cuda,
    input: &View,
    axis: usize,
    descending: bool,
    values: Option<&View>,
    indices: Option<&View>,
) -> Result {
    let lanes = operands::sort_lanes(input, axis, values, indices)?;
    if input.is_empty() {
        return Ok(());
    }
    // The last kernel moves the input's bits to the values, from anywhere in the lane.
    if let Some(values) = values.filter(|values| values.overlaps(input) || values.dtype() != input.dtype()) {
        let sorted = View::allocate(cuda.forever()?, input.dtype(), values.compacted()?)?;
        sort(cuda, input, axis, descending, Some(&sorted), indices)?;
        return copy(cuda, &sorted, values);
    }
    let length = input.shape()[axis];
    let kernels = if input.dtype().size() <= 4 && length < u32::MAX as usize { &NARROW } else { &WIDE };
    let allocate = || cuda.scratch(DType::U64, &[input.len(), kernels.words]);
    let mut items = allocate()?;
    let run = length.next_power_of_two().min(TILE);
    let runs = length.div_ceil(run);
    let padded = lanes.count() * runs * run;
    let tile = padded.next_power_of_two().clamp(2 * WARP, TILE);
    let output = |view: Option<&View>| {
        view.map_or(Ok(Lane::default()), |view| {
            Array::output(view).map(|array| Lane { array, stride: view.strides()[axis] })
        })
    };
    let mut parameters = Sort {
        descending: descending.into(),
        run_bits: run.ilog2(),
        tile,
        length: Divisor::new(length),
        runs: Divisor::new(runs),
        items: items.address()?,
        input: Lane { array: Array::input(input)?, stride: input.strides()[axis] },
        values: output(values)?,
        indices: output(indices)?,
        lanes: KernelLoops::new(&lanes)?,
    };
    let grid = Grid::new(padded.div_ceil(tile), THREADS.min(tile / 2));
    // SAFETY: the lanes lie inside the input, and there is an item for each element.
    unsafe { cuda.launch(&kernels.sort_tiles, grid, &parameters)? };
    if runs > 1 {
        let mut merged = allocate()?;
        for pass in 0..runs.next_power_of_two().ilog2() {
            let (from, to) = (items.address()?, merged.address()?);
            let merge = Merge { from, to, length, run: run << pass, tiles: parameters.runs };
            // SAFETY: both lists have an item for each element, and the runs of the first are sorted.
            unsafe { cuda.launch(&kernels.merge, Grid::new(lanes.count() * runs, THREADS), &merge)? };
            mem::swap(&mut items, &mut merged);
        }
        parameters.items = items.address()?;
    }
    // SAFETY: the lanes lie inside all the views, and each item holds a position in its lane.
    unsafe { cuda.launch(&kernels.write_sorted, Grid::covering(input.len(), THREADS), &parameters) }
}
