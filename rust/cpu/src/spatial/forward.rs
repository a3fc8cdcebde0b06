//! Convolution as a product: a row for each window, read in place, and a column for each output channel.
//! [`super::columns`] and [`super::winograd`] take over where they are faster.

use std::ops::Range;

use nd4j_core::{Device, Dims, Layout, Result, View, WindowAxis};

use super::batch::{BLOCK_POSITIONS, Chunks, share, share_within};
use super::columns::{Columns, Spans};
use super::{layouts, winograd};
use crate::gemm::kernel::{self, Addend, Left, ROW_GROUP, Registers, Starts, Target};
use crate::gemm::{Matrix, Packed, blocks, depth_block, even_size, reading_cycles};
use crate::memory::Scratch;
use crate::vector::Lanes;
use crate::{Cpu, arrays};

/// The operands are checked, not empty, and all of type `T`.
pub(super) fn convolve<T: Lanes>(
    window: &[WindowAxis],
    input: &View,
    weights: &View,
    bias: Option<&View>,
    output: &View,
) -> Result {
    if winograd::pays(window, input, output) && winograd::convolve(window, input, weights, bias, output)? {
        return Ok(());
    }
    directly::<T>(window, input, weights, bias, output)
}

fn directly<T: Lanes>(
    window: &[WindowAxis],
    input: &View,
    weights: &View,
    bias: Option<&View>,
    output: &View,
) -> Result {
    output.output_address()?;
    let Some(flat) = output.reshape(&layouts::flattened(output))? else {
        let dense = arrays::allocate(T::DTYPE, layouts::dense(output.shape(), layouts::is_channels_last(output))?)?;
        directly::<T>(window, input, weights, bias, &dense)?;
        return Cpu.copy(&dense, output);
    };
    let chunks = Chunks::for_reading(window, input, output)?;
    let output = output.with_layout(flat)?;
    let bias = bias.map(|bias| arrays::copied(bias, Layout::row_major(bias.shape())?)).transpose()?;
    let bias = bias.as_ref().map(View::address).transpose()?;
    let (starts, [images, channels, positions]) = (chunks.starts(), layouts::flattened(&output));
    let depth = weights.len() / channels;
    let for_each_chunk = |cycles: f64, work: &(dyn Fn(usize, &View) -> Result + Sync)| {
        share(chunks.count(), cycles as usize / chunks.count(), |mut indices| {
            let buffer = chunks.buffer(T::DTYPE)?;
            indices.try_for_each(|index| {
                work(chunks.load(&chunks.part(input, index)?, buffer.as_ref())?, &chunks.part(&output, index)?)
            })
        })
    };

    // The sum runs in the order in which the weights are stored, so that they are a matrix as they lie.
    let summed = layouts::channels_and_taps(weights, window.len());
    let cycles = cycles::<T>(weights, &output);
    if output.strides()[2] == 1 {
        let spans = Spans::of::<T>(&starts[..positions]);
        let by_columns = images as f64 * spans.cycles::<T>(channels, depth);
        if by_columns < cycles {
            let columns = Columns::<T>::new(spans, &chunks, weights, &summed)?;
            return for_each_chunk(by_columns, &|images, output| columns.chunk(images, bias, output, chunks.count()));
        }
    }
    let steps = layouts::offsets(&chunks.windows, summed.iter().copied());
    let axes: Dims = summed.into_iter().chain([0]).collect();
    let weights = arrays::reshaped(&weights.with_layout(weights.permute(&axes)?)?, &[depth, channels])?;
    let forward = Forward::<T> {
        // SAFETY: the matrix is a live view.
        weights: unsafe { Packed::new(&arrays::matrix(&weights, 0, 1)?)? },
        bias,
        starts,
        steps,
        output_starts: (output.strides()[1] == 1)
            .then(|| output.slice(0, 0, chunks.images, 1))
            .transpose()?
            .map(|chunk| layouts::offsets(&chunk, [0, 2])),
    };
    let row_cycles = depth * Registers::of::<T>().vectors(channels) / 2;
    for_each_chunk(cycles, &|images, output| forward.chunk(images, output, chunks.count(), row_cycles))
}

/// The cycles that it takes with a row for each window. `output` is `[images, channels, positions]`.
fn cycles<T: Lanes>(weights: &View, output: &View) -> f64 {
    let channels = output.shape()[1];
    let (rows, depth) = ((output.len() / channels) as f64, (weights.len() / channels) as f64);
    let vectors = Registers::of::<T>().vectors(channels) as f64;
    // At their full cost, DOUBLE weights would send a few positions to the method by columns, which is slower there.
    let packing = reading_cycles::<f32>(weights.strides()[0]) * weights.len() as f64;
    let storing = reading_cycles::<T>(output.strides()[1]) * output.len() as f64;
    rows * (depth * (0.5 * vectors).max(0.6) + vectors) + packing + storing
}

struct Forward<T> {
    weights: Packed<T>,
    /// The address of a contiguous vector.
    bias: Option<usize>,
    starts: Vec<isize>,
    steps: Vec<isize>,
    /// Where each position lies in a chunk of the output, if its channels are contiguous and can be written directly.
    output_starts: Option<Vec<isize>>,
}

impl<T: Lanes> Forward<T> {
    /// Convolves the chunk that is loaded at `images` into `output`, `[images, channels, positions]`.
    fn chunk(&self, images: usize, output: &View, chunks: usize, row_cycles: usize) -> Result {
        let (rows, channels) = (output.shape()[0] * output.shape()[2], output.shape()[1]);
        let (height, width) = (even_size(rows, BLOCK_POSITIONS, ROW_GROUP), self.weights.width());
        let panels = channels.div_ceil(width);
        let first_image = arrays::matrix::<T>(output, 2, 1)?;
        share_within(chunks, rows.div_ceil(height) * panels, height * row_cycles / panels, |tasks| {
            let mut stage = Scratch::<T>::new(if self.output_starts.is_some() { 0 } else { height * width })?;
            let stage = stage.shared().offset(0);
            for task in tasks {
                let (row, channel) = (task / panels * height, task % panels * width);
                let (rows, channels) = (row..rows.min(row + height), channel..channels.min(channel + width));
                let (first, starts) = match &self.output_starts {
                    Some(starts) => (first_image.at(0, channel), Starts::Listed(&starts[rows.clone()])),
                    None => (stage, Starts::Every(width as isize)),
                };
                let addend =
                    self.bias.map_or(Addend::Nothing, |bias| Addend::Bias((bias as *const T).wrapping_add(channel)));
                // SAFETY: the tables hold the offsets of a chunk's windows and outputs, and `rows` lie in this chunk.
                // Each task has its own rows and channels of the output, and a stage of their size.
                unsafe {
                    self.multiply(
                        images as *const T,
                        rows.clone(),
                        channel,
                        Target { first, starts, alpha: T::ONE, addend },
                    );
                    if self.output_starts.is_none() {
                        let staged = Matrix::new(stage, [rows.len(), channels.len()], [width as isize, 1]);
                        unstage(&staged, &first_image.part(0..first_image.rows, channels), output.strides()[0], row);
                    }
                }
            }
            Ok(())
        })
    }

    /// # Safety
    /// The windows of `rows` can be read from `images`, and `target` holds their rows of the panel at `channel`.
    unsafe fn multiply(&self, images: *const T, rows: Range<usize>, channel: usize, mut target: Target<T>) {
        let starts = Starts::Listed(&self.starts[rows.clone()]);
        for depth in blocks(0..self.steps.len(), depth_block::<T>(self.steps.len())) {
            let left = Left { first: images, rows: rows.len(), starts, steps: &self.steps[depth.clone()] };
            // SAFETY: the caller vouches for the windows and the target, and the weights have a row for each step.
            unsafe { kernel::multiply(&left, &self.weights.panel(depth.start, channel), &target) };
            target = target.accumulating();
        }
    }
}

/// Copies rows that count on through the images, from `first_row`, into the images that they belong to.
///
/// # Safety
/// `staged` can be read, and those rows can be written in the matrices that follow `image` at `image_stride`.
unsafe fn unstage<T: Lanes>(staged: &Matrix<T>, image: &Matrix<T>, image_stride: isize, first_row: usize) {
    let mut done = 0;
    while done < staged.rows {
        let (index, position) = ((first_row + done) / image.rows, (first_row + done) % image.rows);
        let count = (staged.rows - done).min(image.rows - position);
        let to = image.shifted(index as isize * image_stride).part(position..position + count, 0..image.columns);
        // SAFETY: both are parts of the caller's matrices.
        unsafe { staged.part(done..done + count, 0..staged.columns).copy_to(&to) };
        done += count;
    }
}
