//! Winograd's algorithm for 3 × 3 convolutions in FLOAT, which needs a quarter of the multiplications.
//!
//! Each 6 × 6 patch of the input, and each kernel, is mapped to 36 points. There the convolution is 36 matrix products,
//! whose results map back to a 4 × 4 tile. The rounding error is a few times that of the direct sum, and is relative to
//! the patch and not the window. An infinity or a NaN would spread over its patch too, so a result that is not finite is
//! left to the direct sum.

mod squares;
mod tiles;
mod transforms;
mod weights;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use nd4j_core::{DType, Device, Result, View, WindowAxis};

use self::squares::{Squares, Wide, transform};
use self::tiles::{Grid, Images, PATCH, POINTS, Spectrum, Strip, TILE};
use self::transforms::{Input, OutputGradient, WeightGradient};
use self::weights::{BAND, transformed_weights};
use super::batch::{share, share_within};
use super::layouts;
use super::planes::CHANNELS;
use crate::gemm::kernel::{self, Addend, Left, Panel, Registers, Starts, Target};
use crate::gemm::{Matrix, blocks, depth_block, even_size, rows_of};
use crate::pool::{self, Shared};
use crate::{Cpu, arrays};

/// Tiles that pass through the products together.
const GROUP_TILES: usize = 96;
const LEAST_GROUP_TILES: usize = 24;

/// For the weights' gradient the batch is cut into parts that are summed apart, whatever the number of threads.
const MOST_PARTS: usize = 8;
const MOST_PARTIAL_BYTES: usize = 2 << 20;

/// The cost of transforming a tile, and a kernel, in multiply-adds for each channel or pair of channels.
const TILE_COST: usize = 600;
const KERNEL_COST: usize = 600;

/// Whether this algorithm applies, and is clearly faster than the direct sum. `output` may be the output's gradient.
pub(super) fn pays(window: &[WindowAxis], input: &View, output: &View) -> bool {
    let applies = |axis: &WindowAxis| axis.size == 3 && axis.stride == 1 && axis.dilation == 1;
    if output.dtype() != DType::F32 || window.len() != 2 || !window.iter().all(applies) {
        return false;
    }
    let (inputs, outputs, grid) = (input.shape()[1], output.shape()[1], Grid::of(output));
    let [padded_inputs, padded_outputs] = [inputs, outputs].map(|channels| channels.next_multiple_of(CHANNELS));
    let each_tile = POINTS * inputs * padded_outputs + TILE_COST * (padded_inputs + padded_outputs);
    let cost =
        (grid.strips * grid.strip_tiles) as f64 * each_tile as f64 + (KERNEL_COST * inputs * padded_outputs) as f64;
    cost < 0.8 * 9.0 * inputs as f64 * output.len() as f64
}

/// The strips in a group, and the cycles that a strip takes.
fn group_size(grid: &Grid, inputs: usize, outputs: usize) -> (usize, usize) {
    let cycles = grid.strip_tiles * (POINTS * inputs * outputs + TILE_COST * (inputs + outputs)) / 32;
    (even_size(grid.strips, GROUP_TILES / grid.strip_tiles, 1), cycles)
}

fn tile_count(strips: &[Strip]) -> usize {
    strips.last().map_or(0, |strip| strip.tiles.end)
}

/// The operands are checked and not empty, and [`pays`] holds. Returns whether the result is finite.
pub(super) fn convolve(
    window: &[WindowAxis],
    input: &View,
    weights: &View,
    bias: Option<&View>,
    output: &View,
) -> Result<bool> {
    output.output_address()?;
    let (inputs, outputs, grid) = (input.shape()[1], output.shape()[1], Grid::of(output));
    let (source, target, padding) = (Images::of(input)?, Images::of(output)?, [window[0].padding, window[1].padding]);
    let (bands, bias) = (transformed_weights(weights)?, bias_blocks(bias, outputs)?);
    let (size, cycles) = group_size(&grid, inputs, outputs);
    // A thread that takes its own tiles through all three stages finds them in its own cache.
    let size = size.min(grid.strips.div_ceil(pool::threads()).max(LEAST_GROUP_TILES.div_ceil(grid.strip_tiles)));
    let (groups, finite) = (grid.strips.div_ceil(size), AtomicBool::new(true));
    share(groups, size * cycles, |numbers| {
        let rows = size * grid.strip_tiles;
        let (patches, products) = (Spectrum::new(rows, inputs)?, Spectrum::new(rows, outputs)?);
        for number in numbers {
            let strips = grid.group(number * size..grid.strips.min((number + 1) * size));
            share_within(groups, strips.len(), cycles / 8, |range| {
                // SAFETY: the strips come from the output's grid, and each has its own rows of the spectrum.
                unsafe { source.transform::<PATCH, Input>(&strips[range], padding, &patches) };
                Ok(())
            })?;
            share_within(groups, POINTS, size * cycles / POINTS, |points| {
                // SAFETY: these rows of the patches were just filled, and each point has its own products.
                points.for_each(|point| unsafe {
                    multiply(point, &patches, [tile_count(&strips), inputs], &bands, &products)
                });
                Ok(())
            })?;
            share_within(groups, strips.len(), cycles / 8, |range| {
                // SAFETY: the products were just filled, and no two strips share an element of the output.
                finite.fetch_and(unsafe { target.restore(&strips[range], &products, &bias) }, Relaxed);
                Ok(())
            })?;
        }
        Ok(())
    })?;
    Ok(finite.into_inner())
}

fn bias_blocks(bias: Option<&View>, channels: usize) -> Result<Vec<Wide>> {
    let mut blocks = vec![Wide::ZERO; channels.div_ceil(CHANNELS)];
    if let Some(bias) = bias {
        let from = Matrix::<f32>::new(bias.address()? as _, [1, channels], [0, bias.strides()[0]]);
        // SAFETY: the bias is a live FLOAT vector of this length, and the blocks are at least as long.
        unsafe { from.copy_to(&Matrix::row_major(blocks.as_mut_ptr().cast(), 1, channels)) };
    }
    Ok(blocks)
}

/// Multiplies one point's patches, a matrix of `shape`, by its weights.
///
/// # Safety
/// The patches and bands are filled and fit `shape`, and nothing else uses this point of `products`, which fits too.
unsafe fn multiply(point: usize, patches: &Spectrum, shape: [usize; 2], bands: &[Spectrum], products: &Spectrum) {
    let patches = Matrix::new(patches.at(point, 0, 0), shape, [patches.columns as isize, 1]);
    for (number, band) in bands.iter().enumerate() {
        for depth in blocks(0..patches.columns, depth_block::<f32>(patches.columns)) {
            let left = rows_of(&patches.part(0..patches.rows, depth.clone()));
            // SAFETY: the caller makes the same promise.
            unsafe { product(&left, band, [point, depth.start], products, [0, number * BAND], depth.start > 0) };
        }
    }
}

/// Multiplies `left` by the rows of `right` from `first_row` on, into `sums` from `corner` on, all at one point.
///
/// # Safety
/// Those elements lie inside the operands, and nothing else uses them in `sums`.
unsafe fn product(
    left: &Left<f32>,
    right: &Spectrum,
    [point, first_row]: [usize; 2],
    sums: &Spectrum,
    corner: [usize; 2],
    accumulate: bool,
) {
    let addend = if accumulate { Addend::Output(1.0) } else { Addend::Nothing };
    for columns in blocks(0..right.columns, Registers::of::<f32>().panel_width(right.columns)) {
        let panel = Panel {
            first: right.at(point, first_row, columns.start),
            stride: right.columns as isize,
            columns: columns.len(),
        };
        let (first, starts) =
            (sums.at(point, corner[0], corner[1] + columns.start), Starts::Every(sums.columns as isize));
        // SAFETY: the caller makes the same promise, and a spectrum's rows are whole vectors.
        unsafe { kernel::multiply(left, &panel, &Target { first, starts, alpha: 1.0, addend }) };
    }
}

/// The gradient for the weights. See [`convolve`] for the conditions and the result.
pub(super) fn backward_weights(window: &[WindowAxis], input: &View, gradient: &View, result: &View) -> Result<bool> {
    let (inputs, outputs, grid) = (input.shape()[1], gradient.shape()[1], Grid::of(gradient));
    let (source, target, padding) = (Images::of(input)?, Images::of(gradient)?, [window[0].padding, window[1].padding]);
    let (size, cycles) = group_size(&grid, inputs, outputs);
    let groups = grid.strips.div_ceil(size);
    let by_memory = MOST_PARTIAL_BYTES / (POINTS * size_of::<f32>() * inputs * outputs);
    let parts = 1 << by_memory.min(groups / 2).clamp(1, MOST_PARTS).ilog2();
    let sums = (0..parts).map(|_| Spectrum::new(inputs, outputs)).collect::<Result<Vec<_>>>()?;
    share(parts, grid.strips * cycles / parts, |parts_of_task| {
        let rows = size * grid.strip_tiles;
        let (patches, gradients) = (Spectrum::new(rows, inputs)?, Spectrum::new(rows, outputs)?);
        let steps: Vec<isize> = (0..rows).map(|tile| (tile * patches.columns) as isize).collect();
        for part in parts_of_task {
            let numbers = part * grid.strips / parts..(part + 1) * grid.strips / parts;
            for group in blocks(numbers.clone(), even_size(numbers.len(), size, 1)) {
                let (accumulate, strips) = (group.start > numbers.start, grid.group(group));
                share_within(parts, strips.len(), cycles / 4, |range| {
                    // SAFETY: the strips come from the gradient's grid, and each has its own rows of both spectra.
                    unsafe {
                        source.transform::<PATCH, Input>(&strips[range.clone()], padding, &patches);
                        target.transform::<TILE, OutputGradient>(&strips[range], [0, 0], &gradients);
                    }
                    Ok(())
                })?;
                share_within(parts, POINTS, size * cycles / POINTS, |points| {
                    for point in points {
                        let steps = &steps[..tile_count(&strips)];
                        let left =
                            Left { first: patches.at(point, 0, 0), rows: inputs, starts: Starts::Every(1), steps };
                        // SAFETY: both spectra were just filled for these tiles, and each point has its own sums.
                        unsafe { product(&left, &gradients, [point, 0], &sums[part], [0, 0], accumulate) };
                    }
                    Ok(())
                })?;
            }
        }
        Ok(())
    })?;
    restore_weights(&sums, result)
}

/// Stores the weights' gradient from the filled parts of its values at the points. Returns whether it is finite.
fn restore_weights(sums: &[Spectrum], result: &View) -> Result<bool> {
    let (inputs, columns) = (result.shape()[1], sums[0].columns);
    let padded = arrays::allocate(DType::F32, layouts::ordered(&[columns, inputs, 3, 3], &[1, 2, 3, 0])?)?;
    let first = Shared::<f32>::at(padded.address()?);
    let finite = AtomicBool::new(true);
    share(inputs, sums.len() * columns * POINTS / 8, |rows| {
        let across = (columns / CHANNELS) as isize;
        // SAFETY: each part has a row for each input, and these rows of the sums and of `padded` are this task's.
        unsafe {
            sums[1..].iter().for_each(|part| sums[0].add(part, rows.clone()));
            for output in (0..columns).step_by(CHANNELS) {
                let first = first.offset((rows.start * 9 * columns + output) as isize).cast();
                let to = Squares { first, next: 9 * across, down: 3 * across, across };
                let from = sums[0].squares(rows.start, output);
                finite.fetch_and(transform::<PATCH, 3, WeightGradient>(from, to, rows.len(), &Wide::ZERO), Relaxed);
            }
        }
        Ok(())
    })?;
    Cpu.copy(&arrays::narrow(&padded, 0, 0..result.shape()[0])?, result)?;
    Ok(finite.into_inner())
}
