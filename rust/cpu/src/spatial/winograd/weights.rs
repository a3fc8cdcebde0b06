//! The kernels' values at the 36 points.

use std::ops::Range;

use nd4j_core::{Result, View};

use super::KERNEL_COST;
use super::squares::{Squares, Wide, transform};
use super::tiles::{PATCH, Spectrum};
use super::transforms::Weights;
use crate::gemm::{Matrix, blocks};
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
            let from = load_kernels(weights, outputs, inputs.clone(), kernels.as_flattened_mut())?;
            let to = bands[output / BAND].squares(input, output % BAND);
            // SAFETY: the kernels were just loaded, and this block of channels of these rows of the band is this task's.
            unsafe { transform::<3, PATCH, Weights>(from, to, inputs.len(), &Wide::ZERO) };
        }
        Ok(())
    })?;
    Ok(bands)
}

/// Copies some kernels into `taps`, with the output channels side by side. Each kernel keeps its direction in memory,
/// so that usual weights take one transposition.
fn load_kernels(weights: &View, outputs: Range<usize>, inputs: Range<usize>, taps: &mut [Wide]) -> Result<Squares> {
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
        let first = taps.as_mut_ptr().wrapping_offset(-lowest);
        return Ok(Squares { first, next: TAPS as isize, down: down_stride, across: across_stride });
    }
    for tap in 0..TAPS {
        let offset = (tap / 3) as isize * down_stride + (tap % 3) as isize * across_stride;
        copy(offset, inputs.len(), input_stride, tap * PIECE_INPUTS);
    }
    Ok(Squares { first: taps.as_mut_ptr(), next: 1, down: 3 * PIECE_INPUTS as isize, across: PIECE_INPUTS as isize })
}
