//! A convolution's gradient for its weights: the forward product with its two tables exchanged, so that there is a row
//! for each channel and tap, and the sum runs over the positions.

use nd4j_core::{Device, Dims, Result, View, WindowAxis};

use super::batch::{Chunks, share, share_within};
use super::{layouts, winograd};
use crate::gemm::kernel::{self, Addend, Left, ROW_GROUP, Registers, Starts, Target};
use crate::gemm::{Packed, blocks, depth_block, even_size};
use crate::pool::{self, Shared};
use crate::vector::Lanes;
use crate::{Cpu, arrays};

/// The batch is cut into parts that are summed apart, by shapes alone so that no thread count changes the result.
const MOST_PARTS: usize = 16;
const LEAST_PART_POSITIONS: usize = 1024;
const MOST_PARTIAL_BYTES: usize = 1 << 20;

/// Rows that are multiplied by one panel of the gradient before the next.
const BLOCK_ROWS: usize = 6 * ROW_GROUP;

/// The operands are checked, not empty, and all of type `T`.
pub(super) fn convolve<T: Lanes>(window: &[WindowAxis], input: &View, gradient: &View, result: &View) -> Result {
    if winograd::pays(window, input, gradient) && winograd::backward_weights(window, input, gradient, result)? {
        return Ok(());
    }
    let chunks = Chunks::for_reading(window, input, gradient)?;
    let gradient = arrays::reshaped(gradient, &layouts::flattened(gradient))?;
    // Rows follow the order of the image, so that those of a tile share cache lines.
    let row_axes = layouts::channels_and_taps(input, window.len());
    let (rows, steps) = (layouts::offsets(&chunks.windows, row_axes.iter().copied()), chunks.starts());
    let channels = result.shape()[0];

    let by_work = input.shape()[0] * chunks.positions / LEAST_PART_POSITIONS;
    let by_memory = MOST_PARTIAL_BYTES / (result.len() * size_of::<T>());
    let parts = 1 << by_work.min(by_memory).min(chunks.count()).clamp(1, MOST_PARTS).ilog2();
    let partial = arrays::allocate(T::DTYPE, nd4j_core::Layout::row_major(&[parts, result.len()])?)?;
    let first_sums = Shared::<T>::at(partial.address()?);

    let registers = Registers::of::<T>();
    let threads_across = pool::threads().div_ceil(parts * channels.div_ceil(registers.panel_width(channels)));
    let height =
        even_size(rows.len(), BLOCK_ROWS, ROW_GROUP).min(rows.len().div_ceil(threads_across).next_multiple_of(8));
    let cycles = rows.len() * steps.len() * registers.vectors(channels) / 2;
    share(parts, cycles * chunks.count() / parts, |parts_of_task| {
        let (buffer, packed) = (chunks.buffer(T::DTYPE)?, Packed::<T>::unfilled(steps.len(), channels)?);
        let (width, panels) = (packed.width(), channels.div_ceil(packed.width()));
        for part in parts_of_task {
            let indices = part * chunks.count() / parts..(part + 1) * chunks.count() / parts;
            for index in indices.clone() {
                let images = Shared::<T>::at(chunks.load(&chunks.part(input, index)?, buffer.as_ref())?);
                let steps = &steps[..pack(&chunks.part(&gradient, index)?, &packed, parts)?];
                let tasks = rows.len().div_ceil(height) * panels;
                share_within(parts, tasks, cycles / tasks, |tasks| {
                    for task in tasks {
                        let (row, channel) = (task / panels * height, task % panels * width);
                        let starts = &rows[row..rows.len().min(row + height)];
                        let first = first_sums.offset((part * result.len() + row * channels + channel) as isize);
                        let addend = if index == indices.start { Addend::Nothing } else { Addend::Output(T::ONE) };
                        let mut target =
                            Target { first, starts: Starts::Every(channels as isize), alpha: T::ONE, addend };
                        for depth in blocks(0..steps.len(), depth_block::<T>(steps.len())) {
                            let left = Left {
                                first: images.offset(0),
                                rows: starts.len(),
                                starts: Starts::Listed(starts),
                                steps: &steps[depth.clone()],
                            };
                            // SAFETY: the tables hold offsets in the loaded chunk, the gradient is packed for each
                            // step, and each task has its own rows and channels of its part's sums.
                            unsafe { kernel::multiply(&left, &packed.panel(depth.start, channel), &target) };
                            target = target.accumulating();
                        }
                    }
                    Ok(())
                })?;
            }
        }
        Ok(())
    })?;
    let order: Dims = row_axes.into_iter().chain([0]).collect();
    store_total::<T>(partial, &order, result)
}

/// Packs a chunk of the gradient, `[images, channels, positions]`, with a row for each position, and counts them.
fn pack<T: Lanes>(gradient: &View, packed: &Packed<T>, parts: usize) -> Result<usize> {
    let (images, first) = (gradient.shape()[0], arrays::matrix::<T>(gradient, 2, 1)?);
    let (width, panels) = (packed.width(), first.columns.div_ceil(packed.width()));
    share_within(parts, panels, gradient.len() / panels / 4, |panels| {
        let channels = panels.start * width..first.columns.min(panels.end * width);
        for image in 0..images {
            let source = first.shifted(image as isize * gradient.strides()[0]).part(0..first.rows, channels.clone());
            // SAFETY: the source is part of a live view, there is room for a whole chunk, and these panels are ours.
            unsafe { packed.fill(image * first.rows, channels.start, &source) };
        }
        Ok(())
    })?;
    Ok(images * first.rows)
}

/// Sums the rows of `partial` into `result`. It is row-major and not shared, and each row has its axes in `order`.
pub(super) fn store_total<T: Lanes>(partial: View, order: &[usize], result: &View) -> Result {
    let (parts, length, first) = (partial.shape()[0], result.len(), Shared::<T>::at(partial.address()?));
    pool::for_each_range(length, (64 << 10) / parts, |range| {
        for part in 1..parts {
            let (total, term) =
                (first.offset(range.start as isize), first.offset((part * length + range.start) as isize));
            // SAFETY: these are this task's columns of two different rows, and nothing else uses the memory.
            unsafe { arrays::add(total, term, range.len()) };
        }
    });
    Cpu.copy(&partial.with_layout(layouts::ordered(result.shape(), order)?)?, result)
}
