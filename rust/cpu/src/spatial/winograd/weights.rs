//! The kernels' values at the 36 points.

use std::ops::Range;

use nd4j_core::{Result, View};

use super::KERNEL_COST;
use super::tiles::Spectrum;
use super::transforms::{Transform, Weights, Wide};
use crate::gemm::{Matrix, blocks};
use crate::simd::vectorised;
use crate::spatial::batch::share;
use crate::spatial::planes::CHANNELS;

/// Output channels whose transformed weights lie together, so that a panel is read in order.
pub(super) const BAND: usize = 64;

/// Input channels whose kernels are copied at a time.
const PIECE_INPUTS: usize = 16;

const TAPS: usize = 9;

/// The weights at the points, with a row for each input channel, in bands of output channels.
pub(super) fn transformed_weights(weights: &View) -> Result<Vec<Spectrum>> {
    let [outputs, inputs] = [weights.shape()[0], weights.shape()[1]];
    let bands = blocks(0..outputs, BAND).map(|band| Spectrum::new(inputs, band.len())).collect::<Result<Vec<_>>>()?;
    let pieces = inputs.div_ceil(PIECE_INPUTS);
    share(outputs.div_ceil(CHANNELS) * pieces, inputs.min(PIECE_INPUTS) * KERNEL_COST / 2, |numbers| {
        for number in numbers {
            let (output, input) = (number / pieces * CHANNELS, number % pieces * PIECE_INPUTS);
            let (outputs, inputs) = (output..outputs.min(output + CHANNELS), input..inputs.min(input + PIECE_INPUTS));
            let mut kernels = [[Wide::ZERO; TAPS]; PIECE_INPUTS];
            let places = load_kernels(weights, outputs, inputs.clone(), kernels.as_flattened_mut())?;
            vectorised(
                #[inline(always)]
                || {
                    for (index, input) in inputs.enumerate() {
                        Weights::square(
                            #[inline(always)]
                            |down, across| kernels.as_flattened()[places.of(index, down, across)],
                            // SAFETY: this block of channels is this task's, and its band has a row for each input.
                            #[inline(always)]
                            |down, across, value| unsafe {
                                *bands[output / BAND].block([down, across], input, output % BAND) = value
                            },
                        );
                    }
                },
            );
        }
        Ok(())
    })?;
    Ok(bands)
}

/// Where [`load_kernels`] put each tap.
struct Places {
    first: isize,
    strides: [isize; 3],
}

impl Places {
    #[inline(always)]
    fn of(&self, input: usize, down: usize, across: usize) -> usize {
        let [for_input, for_down, for_across] = self.strides;
        (self.first + input as isize * for_input + down as isize * for_down + across as isize * for_across) as usize
    }
}

/// Copies some kernels into `taps`, with the output channels side by side. Each kernel keeps its direction in memory,
/// so that usual weights take one transposition.
fn load_kernels(weights: &View, outputs: Range<usize>, inputs: Range<usize>, taps: &mut [Wide]) -> Result<Places> {
    let &[output_stride, input_stride, down_stride, across_stride] = weights.strides() else { unreachable!("rank 4") };
    let corner = outputs.start as isize * output_stride + inputs.start as isize * input_stride;
    let first = (weights.address()? as *const f32).wrapping_offset(corner);
    let mut copy = |offset: isize, count: usize, stride: isize, place: usize| {
        let from = Matrix::new(first.wrapping_offset(offset), [count, outputs.len()], [stride, output_stride]);
        let to = taps[place..place + count].as_mut_ptr().cast();
        // SAFETY: the callers below give taps of the live weights, and the slice above has a pixel for each.
        unsafe { from.copy_to(&Matrix::new(to, [count, outputs.len()], [CHANNELS as isize, 1])) };
    };
    if down_stride == 3 * across_stride && across_stride.abs() == 1 {
        let (lowest, length) = ((TAPS as isize - 1) * across_stride.min(0), TAPS * inputs.len());
        if input_stride == TAPS as isize {
            copy(lowest, length, 1, 0);
        } else {
            (0..inputs.len()).for_each(|input| copy(lowest + input as isize * input_stride, TAPS, 1, input * TAPS));
        }
        return Ok(Places { first: -lowest, strides: [TAPS as isize, down_stride, across_stride] });
    }
    for tap in 0..TAPS {
        let offset = (tap / 3) as isize * down_stride + (tap % 3) as isize * across_stride;
        copy(offset, inputs.len(), input_stride, tap * PIECE_INPUTS);
    }
    Ok(Places { first: 0, strides: [1, 3 * PIECE_INPUTS as isize, PIECE_INPUTS as isize] })
}
