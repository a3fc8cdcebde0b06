//! Convolution in any number of dimensions, and its gradients. See [`Convolution`] for the operands' axes.
//!
//! They compute in FLOAT, or in DOUBLE if the result is DOUBLE. A device that declines gets unfolding and products.

use nd4j_core::fast::Convolution;
use nd4j_core::{DType, Reduction, Result};

use crate::windows::for_each_chunk;
use crate::{Tensor, gemm};

/// The convolution of `input`, plus a `bias` with one element for each output channel.
pub fn convolve(how: Convolution, input: &Tensor, weights: &Tensor, bias: Option<&Tensor>, output: &Tensor) -> Result {
    how.check(input, weights, output)?;
    in_compute_type(input, weights, output, |input, weights, output| {
        let bias = bias.map(|bias| readable(&bias.reshape(&weights.shape()[..1])?, output)).transpose()?;
        if output.device().convolve(how, input, weights, bias.as_deref(), output)? {
            return Ok(());
        }
        let weights = weights.reshape(&weight_matrices(how, weights))?;
        for_each_chunk(how.window, input, output, |chunk| {
            chunk.unfold(input, 0.0)?;
            let columns = chunk.columns.reshape(&image_matrices(how, &chunk.columns))?;
            let output = chunk.of(output)?;
            output.write_reshaped(&image_matrices(how, &output), |output| gemm(1.0, &weights, &columns, 0.0, output))
        })?;
        bias.map_or(Ok(()), |bias| output.add_along(1, &bias, output))
    })
}

/// The gradient of [`convolve`] for its input, given that for its output. This is also the transposed convolution.
pub fn convolve_backward_input(how: Convolution, weights: &Tensor, gradient: &Tensor, result: &Tensor) -> Result {
    how.check(result, weights, gradient)?;
    in_compute_type(weights, gradient, result, |weights, gradient, result| {
        if result.device().convolve_backward_input(how, weights, gradient, result)? {
            return Ok(());
        }
        let weights = weights.reshape(&weight_matrices(how, weights))?.transpose()?;
        for_each_chunk(how.window, result, gradient, |chunk| {
            let gradient = chunk.of(gradient)?;
            let columns = chunk.columns.reshape(&image_matrices(how, &chunk.columns))?;
            gemm(1.0, &weights, &gradient.reshape(&image_matrices(how, &gradient))?, 0.0, &columns)?;
            chunk.fold(result)
        })
    })
}

/// The gradient of [`convolve`] for its weights, given that for its output.
pub fn convolve_backward_weights(how: Convolution, input: &Tensor, gradient: &Tensor, result: &Tensor) -> Result {
    how.check(input, result, gradient)?;
    in_compute_type(input, gradient, result, |input, gradient, result| {
        if result.device().convolve_backward_weights(how, input, gradient, result)? {
            return Ok(());
        }
        let sums = result.zeros(&weight_matrices(how, result))?;
        for_each_chunk(how.window, input, gradient, |chunk| {
            chunk.unfold(input, 0.0)?;
            let columns = chunk.columns.reshape(&image_matrices(how, &chunk.columns))?.transpose()?;
            let gradient = chunk.of(gradient)?;
            let gradient = gradient.reshape(&image_matrices(how, &gradient))?;
            (0..gradient.shape()[0])
                .try_for_each(|image| gemm(1.0, &gradient.select(0, image)?, &columns.select(0, image)?, 1.0, &sums))
        })?;
        result.assign(&sums.reshape(result.shape())?)
    })
}

impl Tensor {
    /// Stores this tensor plus `bias`, which has one element for each index along `axis`, in `output`.
    pub fn add_along(&self, axis: usize, bias: &Tensor, output: &Tensor) -> Result {
        output.compute([self, &bias.reshape(&self.shape_along(axis)?)?], |[x, bias]| x + bias)
    }

    /// The gradient of [`Tensor::add_along`] for its bias: the sum over all axes but `axis`.
    pub fn sum_across(&self, axis: usize, output: &Tensor) -> Result {
        output.write_reshaped(&self.shape_along(axis)?, |output| self.reduce_into(Reduction::Sum, output))
    }
}

/// Gives `work` the operands in the type to compute in, and apart from the result.
fn in_compute_type(
    first: &Tensor,
    second: &Tensor,
    result: &Tensor,
    work: impl FnOnce(&Tensor, &Tensor, &Tensor) -> Result,
) -> Result {
    let dtype = if result.dtype() == DType::F64 { DType::F64 } else { DType::F32 };
    result.write_as(dtype, |result| work(&readable(first, result)?, &readable(second, result)?, result))
}

/// `operand` in the type of `result`, and apart from it.
pub(crate) fn readable(operand: &Tensor, result: &Tensor) -> Result<Tensor> {
    Ok(operand.cast(result.dtype())?.apart_from(result)?.into_owned())
}

/// `[groups, output channels of a group, its input channels and taps]`.
fn weight_matrices(how: Convolution, weights: &Tensor) -> [usize; 3] {
    [how.groups, weights.shape()[0] / how.groups, weights.shape()[1..].iter().product()]
}

/// `[batch, groups, channels of a group and any taps, positions]`, for an output or for columns.
fn image_matrices(how: Convolution, tensor: &Tensor) -> [usize; 4] {
    let (outer, positions) = tensor.shape().split_at(tensor.rank() - how.window.len());
    [outer[0], how.groups, outer[1..].iter().product::<usize>() / how.groups, positions.iter().product()]
}
