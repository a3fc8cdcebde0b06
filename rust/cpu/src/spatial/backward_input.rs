//! A convolution's gradient for its input, in whichever of three ways wastes the least.

use nd4j_core::{Device, Dims, Layout, Result, View, WindowAxis};

use super::batch::{BLOCK_POSITIONS, Chunks, share, share_within};
use super::{forward, layouts, winograd};
use crate::gemm::kernel::{Addend, ROW_GROUP, Registers, Starts, Target};
use crate::gemm::{Matrix, Packed, Product, blocks, depth_block, even_size, rows_of};
use crate::memory::Scratch;
use crate::vector::Lanes;
use crate::{Cpu, arrays, simd};

/// Input channels that one task sums into, so that its padded copy stays in cache.
const SLICE_CHANNELS: usize = 64;

/// Positions whose columns are made at a time.
const COLUMN_POSITIONS: usize = 512;

/// The operands are checked, not empty, and all of type `T`.
pub(super) fn convolve<T: Lanes>(window: &[WindowAxis], weights: &View, gradient: &View, result: &View) -> Result {
    let registers = Registers::of::<T>();
    let (channels, run) = (result.shape()[1], run_taps(window));
    if run * channels <= registers.lanes {
        return by_columns::<T>(window, weights, gradient, result);
    }
    // Vector operations for each run of taps. Spreading also loads and stores each sum, about a tenth more.
    let gathering = layouts::flattened(result)[2] * run * registers.vectors(channels);
    let spreading = layouts::flattened(gradient)[2] * registers.vectors(run * channels);
    if (10 * gathering <= 11 * spreading || winograd::pays(window, gradient, result))
        && let Some((window, weights)) = reversed(window, weights)?
    {
        let axes: Dims = [1, 0].into_iter().chain(2..weights.rank()).collect();
        return forward::convolve::<T>(&window, gradient, &weights.with_layout(weights.permute(&axes)?)?, None, result);
    }
    by_spreading::<T>(window, weights, gradient, result)
}

/// The taps along the last axis that meet adjacent elements.
fn run_taps(window: &[WindowAxis]) -> usize {
    window.last().filter(|axis| axis.dilation == 1).map_or(1, |axis| axis.size)
}

/// With unit strides the gradient is itself a convolution: this gives its window, and the weights with reversed taps.
pub(super) fn reversed(window: &[WindowAxis], weights: &View) -> Result<Option<(Vec<WindowAxis>, View)>> {
    if window.iter().any(|axis| axis.stride > 1 || axis.padding >= axis.extent()) {
        return Ok(None);
    }
    let mut layout = weights.layout().clone();
    for (index, axis) in (2..).zip(window) {
        layout = layout.slice(index, axis.size - 1, axis.size, -1)?;
    }
    let window = window.iter().map(|axis| WindowAxis { padding: axis.extent() - 1 - axis.padding, ..*axis });
    Ok(Some((window.collect(), weights.with_layout(layout)?)))
}

/// Adds each position's share to its window, in a copy with channels last, where a run of taps is contiguous.
fn by_spreading<T: Lanes>(window: &[WindowAxis], weights: &View, gradient: &View, result: &View) -> Result {
    let (depth, channels) = (weights.shape()[0], weights.shape()[1]);
    let width = even_size(channels, SLICE_CHANNELS, 1);
    let slices = blocks(0..channels, width).map(|range| Slice::<T>::new(window, weights, range, gradient, result));
    let slices: Vec<Slice<T>> = slices.collect::<Result<_>>()?;
    let chunks = &slices[0].chunks;
    let cycles = chunks.images * chunks.positions * weights.len() / Registers::of::<T>().lanes / 2;
    share(chunks.count(), cycles, |mut indices| {
        indices.try_for_each(|index| {
            let gradient = chunks.part(gradient, index)?;
            let gradient = arrays::copied(&gradient, layouts::dense(gradient.shape(), true)?)?;
            let rows = Matrix::row_major(gradient.address()? as *const T, gradient.len() / depth, depth);
            let result = chunks.part(result, index)?;
            share_within(chunks.count(), slices.len(), cycles / slices.len(), |range| {
                // SAFETY: the matrix is the live copy of this chunk's gradient.
                slices[range].iter().try_for_each(|slice| unsafe { slice.spread(&rows, &result) })
            })
        })
    })
}

/// Some of the input channels, with their weights.
struct Slice<'a, T> {
    channels: std::ops::Range<usize>,
    chunks: Chunks<'a>,
    starts: Vec<isize>,
    /// For each run of taps, its offset in a window and its weights, with a row for each output channel.
    runs: Vec<(isize, Packed<T>)>,
    run_length: usize,
}

impl<'a, T: Lanes> Slice<'a, T> {
    fn new(
        window: &'a [WindowAxis],
        weights: &View,
        channels: std::ops::Range<usize>,
        gradient: &View,
        result: &View,
    ) -> Result<Slice<'a, T>> {
        let chunks = Chunks::for_summing(window, &*arrays::narrow(result, 1, channels.clone())?, gradient, true)?;
        let weights = arrays::narrow(weights, 1, channels.clone())?;
        let weights = arrays::copied(&weights, layouts::dense(weights.shape(), true)?)?;
        let (taps, run) = (layouts::offsets(&chunks.windows, 2..weights.rank()), run_taps(window));
        let (depth, run_length) = (weights.shape()[0], run * channels.len());
        let all = Matrix::row_major(weights.address()? as *const T, depth, weights.len() / depth);
        let runs = taps.into_iter().step_by(run).zip(blocks(0..all.columns, run_length)).map(|(offset, columns)| {
            // SAFETY: these are columns of the live copy of the weights.
            Ok((offset, unsafe { Packed::new(&all.part(0..depth, columns))? }))
        });
        Ok(Slice { channels, starts: chunks.starts(), runs: runs.collect::<Result<_>>()?, run_length, chunks })
    }

    /// Writes these channels of `result`, a chunk, from its gradient, which has a row for each position.
    ///
    /// # Safety
    /// `gradient` can be read, and is row-major with the shape that the chunk and the weights imply.
    unsafe fn spread(&self, gradient: &Matrix<T>, result: &View) -> Result {
        let sums = self.chunks.zeros(T::DTYPE)?;
        let origin = sums.address()? as *mut T;
        for rows in blocks(0..gradient.rows, even_size(gradient.rows, BLOCK_POSITIONS, ROW_GROUP)) {
            for (offset, weights) in &self.runs {
                let (first, starts) = (origin.wrapping_offset(*offset), Starts::Listed(&self.starts[rows.clone()]));
                let target = Target { first, starts, alpha: T::ONE, addend: Addend::Output(T::ONE) };
                for depth in blocks(0..gradient.columns, depth_block::<T>(gradient.columns)) {
                    let left = rows_of(&gradient.part(rows.clone(), depth.clone()));
                    // SAFETY: each target row is a run of taps of one window, inside this call's own padded copy.
                    unsafe { weights.multiply(&left, depth.start, 0..self.run_length, &target) };
                }
            }
        }
        let result = arrays::narrow(result, 1, self.channels.clone())?;
        Cpu.copy(&self.chunks.interior(&sums, &result)?, &result)
    }
}

/// With too few channels to fill a vector, the vectors run along the positions: a product gives a row for each channel
/// and tap, and each row is added to the image, a line of positions at a time.
fn by_columns<T: Lanes>(window: &[WindowAxis], weights: &View, gradient: &View, result: &View) -> Result {
    let chunks = Chunks::for_summing(window, result, gradient, false)?;
    let last = chunks.windows.rank() - 1;
    let (line, step) = (chunks.windows.shape()[last], chunks.windows.strides()[last].max(1) as usize);
    let taps = layouts::offsets(&chunks.windows, 1..weights.rank());
    let lines = layouts::offsets(&chunks.windows, weights.rank()..last);
    let weights = arrays::reshaped(weights, &[weights.shape()[0], taps.len()])?;
    let weights = arrays::copied(&weights, Layout::column_major(weights.shape())?)?;
    let (a, gradient) =
        (arrays::matrix::<T>(&weights, 1, 0)?, arrays::reshaped(gradient, &layouts::flattened(gradient))?);
    let lines_at_once = even_size(lines.len(), (COLUMN_POSITIONS / line).max(1), 1);

    share(chunks.count(), chunks.images * chunks.positions * weights.len() / 16, |indices| {
        let mut columns = Scratch::<T>::new(taps.len() * lines_at_once * line)?;
        for index in indices {
            let (gradient, sums) = (chunks.part(&gradient, index)?, chunks.zeros(T::DTYPE)?);
            let first_image = arrays::matrix::<T>(&gradient, 1, 2)?;
            for image in 0..gradient.shape()[0] {
                for range in blocks(0..lines.len(), lines_at_once) {
                    let b = first_image
                        .shifted(image as isize * gradient.strides()[0])
                        .part(0..a.columns, range.start * line..range.end * line);
                    let output = Matrix::row_major(columns.shared().offset(0), a.rows, b.columns);
                    // SAFETY: `a` and `b` are parts of live views, `columns` has room for their product, and `sums`
                    // is dense memory that only this task uses.
                    let sums = unsafe {
                        Product { alpha: T::ONE, a, b, beta: T::ZERO, output }.run()?;
                        std::slice::from_raw_parts_mut(sums.address()? as *mut T, sums.len())
                    };
                    let sums = &mut sums[image * chunks.windows.strides()[0] as usize..];
                    add_lines(&columns, &taps, &lines[range], line, step, sums);
                }
            }
            let result = chunks.part(result, index)?;
            Cpu.copy(&chunks.interior(&sums, &result)?, &result)?;
        }
        Ok(())
    })
}

/// Adds `columns`, which hold `length` elements for each tap and line, to `sums` at those offsets and `step` apart.
fn add_lines<T: Lanes>(columns: &[T], taps: &[isize], lines: &[isize], length: usize, step: usize, sums: &mut [T]) {
    simd::vectorised(
        #[inline(always)]
        || {
            for (tap, row) in taps.iter().zip(columns.chunks_exact(lines.len() * length)) {
                for (line, terms) in lines.iter().zip(row.chunks_exact(length)) {
                    let sums = &mut sums[(tap + line) as usize..];
                    if step > 1 {
                        sums.iter_mut().step_by(step).zip(terms).for_each(|(sum, &term)| *sum = *sum + term);
                        continue;
                    }
                    // Lines are often too short for a loop that the compiler has unrolled.
                    let ((sums, last_sums), (terms, last_terms)) =
                        (sums[..length].as_chunks_mut::<8>(), terms.as_chunks::<8>());
                    for (sums, terms) in sums.iter_mut().zip(terms) {
                        *sums = std::array::from_fn(|lane| sums[lane] + terms[lane]);
                    }
                    last_sums.iter_mut().zip(last_terms).for_each(|(sum, &term)| *sum = *sum + term);
                }
            }
        },
    );
}
