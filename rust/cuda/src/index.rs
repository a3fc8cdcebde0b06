//! The `gather` and `scatter` primitives, on `kernels/index.cu`. Each first waits for a check of its indices.

use nd4j_core::expr::{Compute, Recorder};
use nd4j_core::{Combine, DType, Dims, Error, Layout, Loops, Reduction, Result, View, operands};

use crate::Cuda;
use crate::array::Array;
use crate::launch::{Grid, Kernel, Module, module};
use crate::loops::KernelLoops;
use crate::reduce::reduce;
use crate::sort::sort;

const THREADS: usize = 256;
const WORDS_PER_THREAD: usize = 4;

static MODULE: Module = module!("index");
static CHECK_INDICES: Kernel<CheckIndices> = Kernel::new(&MODULE, c"check_indices");

/// By the logarithm of a word's bytes.
static GATHER: [Kernel<Gather>; 5] = [
    Kernel::new(&MODULE, c"gather_1"),
    Kernel::new(&MODULE, c"gather_2"),
    Kernel::new(&MODULE, c"gather_4"),
    Kernel::new(&MODULE, c"gather_8"),
    Kernel::new(&MODULE, c"gather_16"),
];

/// In the order of [`Compute`].
static SCATTER: [Kernel<Scatter>; 4] = [
    Kernel::new(&MODULE, c"scatter_f32"),
    Kernel::new(&MODULE, c"scatter_f64"),
    Kernel::new(&MODULE, c"scatter_i64"),
    Kernel::new(&MODULE, c"scatter_u64"),
];

#[repr(C)]
struct CheckIndices {
    indices: usize,
    length: usize,
    fault: usize,
    loops: KernelLoops<1>,
}

#[repr(C)]
struct Gather {
    output: usize,
    source: usize,
    indices: usize,
    length: usize,
    stride: isize,
    loops: KernelLoops<3>,
}

#[repr(C)]
struct Scatter {
    how: u64,
    updates: Array,
    update_stride: isize,
    update_count: usize,
    target: Array,
    target_stride: isize,
    length: usize,
    sorted: usize,
    origins: usize,
    index_stride: isize,
    loops: KernelLoops<4>,
}

/// If several indices are out of range, the error names any one of them.
fn check_range(cuda: &Cuda, indices: &View, length: usize) -> Result {
    let (address, distinct) = (indices.address()?, operands::without_repeats(indices)?);
    if distinct.is_empty() {
        return Ok(());
    }
    let loops = KernelLoops::new(&Loops::plan(distinct.shape(), &[&distinct])?)?;
    let outside = cuda.watch(|fault| {
        let check = CheckIndices { indices: address, length, fault, loops };
        // SAFETY: the loops stay inside the indices.
        unsafe { cuda.launch(&CHECK_INDICES, Grid::covering(distinct.len(), THREADS), &check) }
    })?;
    outside.map_or(Ok(()), |index| Err(Error::IndexOutOfRange { index, length }))
}

pub(crate) fn gather(cuda: &Cuda, source: &View, indices: &View, axis: usize, output: &View) -> Result {
    let first = operands::first_slice(output, indices, source, axis)?;
    let (length, stride, size) = (source.shape()[axis], source.strides()[axis], source.dtype().size());
    check_range(cuda, indices, length)?;
    let mut loops = KernelLoops::new(&Loops::plan(output.shape(), &[output.layout(), &first, indices.layout()])?)?;
    if output.is_empty() {
        return Ok(());
    }
    let (output, source) = (output.output_address()?, source.address()?);
    let width = loops.widen(size, &[output, source], stride);
    let grid = Grid::new(loops.count.div_ceil(THREADS * WORDS_PER_THREAD), THREADS);
    let stride = stride / (width / size) as isize;
    let gather = Gather { output, source, indices: indices.address()?, length, stride, loops };
    // SAFETY: the loops stay inside the views, whose words are aligned, and the kernel keeps indices in range.
    unsafe { cuda.launch(&GATHER[width.ilog2() as usize], grid, &gather) }
}

pub(crate) fn scatter(cuda: &Cuda, how: Combine, updates: &View, indices: &View, axis: usize, target: &View) -> Result {
    let first = operands::first_slice(updates, indices, target, axis)?;
    let (length, update_count) = (target.shape()[axis], updates.shape()[axis]);
    check_range(cuda, indices, length)?;
    let spread = indices.broadcast_to(updates.shape())?;
    if updates.is_empty() {
        return Ok(());
    }
    operands::check_updates(updates, axis, target)?;
    let (update_array, target_array) = (Array::input(updates)?, Array::output(target)?);
    let compute = Compute::covering([target.dtype()]);
    if how == Combine::Divide && !target.dtype().is_float() {
        check_divisors(cuda, compute, updates)?;
    }

    // Only distinct lanes of indices are sorted: just one, if whole slices are scattered.
    let mut shape = Dims::from_slice(operands::without_repeats(&spread)?.shape());
    shape[axis] = update_count;
    let lanes = indices.with_layout(Layout::new(&shape, spread.strides(), spread.offset())?)?;
    let (sorted, origins) = (cuda.scratch(DType::I64, &shape)?, cuda.scratch(DType::I64, &shape)?);
    sort(cuda, &lanes, axis, false, Some(&sorted), Some(&origins))?;

    shape.fill(1);
    shape[axis] = update_count;
    let positions = Layout::row_major(&shape)?;
    let loops = Loops::plan(updates.shape(), &[updates.layout(), &first, sorted.layout(), &positions])?;
    let scatter = Scatter {
        how: how as u64,
        updates: update_array,
        update_stride: updates.strides()[axis],
        update_count,
        target: target_array,
        target_stride: target.strides()[axis],
        length,
        sorted: sorted.address()?,
        origins: origins.address()?,
        index_stride: sorted.strides()[axis],
        loops: KernelLoops::new(&loops)?,
    };
    // SAFETY: the loops stay inside the views, each origin is a position along the axis, and the kernel keeps indices
    // in range.
    unsafe { cuda.launch(&SCATTER[compute as usize], Grid::covering(updates.len(), THREADS), &scatter) }
}

/// Fails if an integer is zero, by dividing by each.
fn check_divisors(cuda: &Cuda, compute: Compute, divisors: &View) -> Result {
    let (recorder, unused) = (Recorder::new(compute), cuda.scratch(DType::I64, &[])?);
    let program = recorder.finish(&[recorder.constant(1i64) / recorder.input(0)]);
    reduce(cuda, Reduction::Sum, &program, divisors.shape(), &[divisors], &[&unused])
}
