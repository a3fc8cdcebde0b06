//! Convolution of each channel alone, and its gradients. The operands are as [`planes::for_each_block`] needs them.

use nd4j_core::{Dims, Layout, Result, View, WindowAxis};

use super::backward_input::reversed;
use super::backward_weights::store_total;
use super::planes::{self, Block, CHANNELS, Operands, Pixel, fold_windows, pixel};
use crate::arrays;
use crate::gemm::{Matrix, blocks};
use crate::memory::Scratch;
use crate::pool::Shared;
use crate::simd::vectorised;
use crate::vector::Lanes;

pub(super) fn convolve<T: Lanes>(
    window: &[WindowAxis],
    input: &View,
    weights: &View,
    bias: Option<&View>,
    output: &View,
) -> Result {
    let (weights, bias) = (Filters::<T>::new(weights)?, bias.map(Filters::<T>::new).transpose()?);
    let operands = Operands { input: Some(input), output: Some(output), ..Operands::default() };
    planes::for_each_block(window, operands, T::ZERO, &|block| {
        let (weights, bias) =
            (weights.of(&block), bias.as_ref().map_or([T::ZERO; CHANNELS], |bias| bias.of(&block)[0]));
        vectorised(
            #[inline(always)]
            || {
                let add = |sum, tap: usize, value| add_product(sum, value, weights[tap]);
                fold_windows(block.input, block.windows, bias, add, |position, sum| block.positions[position] = sum);
            },
        )
    })
}

pub(super) fn backward_input<T: Lanes>(
    window: &[WindowAxis],
    weights: &View,
    gradient: &View,
    result: &View,
) -> Result {
    if let Some((window, weights)) = reversed(window, weights)? {
        return convolve::<T>(&window, gradient, &weights, None, result);
    }
    let weights = Filters::<T>::new(weights)?;
    let operands = Operands { output_gradient: Some(gradient), input_gradient: Some(result), ..Operands::default() };
    planes::for_each_block(window, operands, T::ZERO, &|block| {
        let weights = weights.of(&block);
        vectorised(
            #[inline(always)]
            || {
                for (&gradient, start) in block.positions.iter().zip(block.windows.starts) {
                    for (tap, weight) in block.windows.taps.iter().zip(weights) {
                        let sum = &mut block.input_gradient[start + tap];
                        *sum = add_product(*sum, gradient, *weight);
                    }
                }
            },
        )
    })
}

pub(super) fn backward_weights<T: Lanes>(
    window: &[WindowAxis],
    input: &View,
    gradient: &View,
    result: &View,
) -> Result {
    let partial = arrays::zeros(T::DTYPE, Layout::row_major(&[input.shape()[0], result.len()])?)?;
    let (first, channels) = (Shared::<T>::at(partial.address()?), result.shape()[0]);
    let operands = Operands { input: Some(input), output_gradient: Some(gradient), ..Operands::default() };
    planes::for_each_block(window, operands, T::ZERO, &|block| {
        vectorised(
            #[inline(always)]
            || {
                // Short sums keep their pixels in cache for all the taps, and overlap in the pipeline.
                for (gradients, starts) in block.positions.chunks(64).zip(block.windows.starts.chunks(64)) {
                    for (index, tap) in block.windows.taps.iter().enumerate() {
                        let mut sum = [T::ZERO; CHANNELS];
                        for (&gradient, start) in gradients.iter().zip(starts) {
                            sum = add_product(sum, gradient, block.input[start + tap]);
                        }
                        let at = first
                            .offset((block.image * result.len() + index * channels + block.channels.start) as isize);
                        // SAFETY: these are this block's own channels of this tap, in its image's row of `partial`.
                        let totals = unsafe { std::slice::from_raw_parts_mut(at, block.channels.len()) };
                        totals.iter_mut().zip(sum).for_each(|(total, term)| *total = *total + term);
                    }
                }
            },
        )
    })?;
    store_total::<T>(partial, &(1..result.rank()).chain([0]).collect::<Dims>(), result)
}

#[inline(always)]
fn add_product<T: Lanes>(sum: Pixel<T>, a: Pixel<T>, b: Pixel<T>) -> Pixel<T> {
    pixel(|lane| sum[lane] + a[lane] * b[lane])
}

/// Values for each channel, such as its taps, as pixels: block after block.
struct Filters<T> {
    pixels: Scratch<T>,
    per_block: usize,
}

impl<T: Lanes> Filters<T> {
    /// `values` has the channels along its first axis.
    fn new(values: &View) -> Result<Filters<T>> {
        let (channels, per_block) = (values.shape()[0], values.len() / values.shape()[0]);
        let values = arrays::reshaped(values, &[channels, per_block])?;
        let all = arrays::matrix::<T>(&values, 1, 0)?;
        let mut pixels = Scratch::new(channels.next_multiple_of(CHANNELS) * per_block)?;
        pixels.fill(T::ZERO);
        for (block, range) in pixels.chunks_mut(per_block * CHANNELS).zip(blocks(0..channels, CHANNELS)) {
            let to = Matrix::new(block.as_mut_ptr(), [per_block, range.len()], [CHANNELS as isize, 1]);
            // SAFETY: the source is part of a live view, and the block has a pixel for each of its rows.
            unsafe { all.part(0..per_block, range).copy_to(&to) };
        }
        Ok(Filters { pixels, per_block })
    }

    fn of(&self, block: &Block<T>) -> &[Pixel<T>] {
        &self.pixels.as_chunks().0[block.channels.start / CHANNELS * self.per_block..][..self.per_block]
    }
}
