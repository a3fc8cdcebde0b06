//! Transposed convolution: a convolution's gradient for its input, as an op of its own.
//!
//! The weights are those of that convolution, so their input channels are the transposed one's output channels.

use super::filter::{Backward, Filter, Formats, check_bias};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op(
        "deconv2d",
        "input, weights, bias?; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, channelsLast?, weightFormat? \
         -> output",
        |call| deconvolution(call, 2),
    ),
    op(
        "deconv2d_bp",
        "input, weights, bias?, dOutput; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, channelsLast?, \
         weightFormat? -> dInput, dWeights, dBias?",
        |call| deconvolution_bp(call, 2),
    ),
    op(
        "deconv3d",
        "input, weights, bias?; i: kD, kH, kW, sD, sH, sW, pD, pH, pW, dD, dH, dW, paddingMode, channelsLast?, \
         weightFormat? -> output",
        |call| deconvolution(call, 3),
    ),
    op(
        "deconv3d_bp",
        "input, weights, bias?, dOutput; i: kD, kH, kW, sD, sH, sW, pD, pH, pW, dD, dH, dW, paddingMode, \
         channelsLast?, weightFormat? -> dInput, dWeights, dBias?",
        |call| deconvolution_bp(call, 3),
    ),
    op(
        "conv2d_input_bp",
        "inputShape, weights, dOutput; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, channelsLast?, weightFormat? \
         -> dInput",
        |call| to_shape(call, 2),
    ),
    op(
        "deconv2d_tf",
        "outputShape, weights, input; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, channelsLast?, weightFormat? \
         -> output",
        |call| to_shape(call, 1),
    ),
];

/// The convolution that takes the transposed one's output back to `input`, and the spatial lengths of that output.
fn reverse_filter(call: &Call, formats: Formats, input: &Tensor, weights: &Tensor) -> Result<(Filter, Dims)> {
    let weights = formats.weights(weights, "weights")?;
    let (channels, expected) = (input.shape()[1], weights.shape()[0]);
    ensure!(channels == expected, "the weights are for {expected} channels, but the input has {channels}");
    let sliding = formats.sliding(call, &weights)?.never_causal();
    let lengths = sliding.transposed_lengths(&input.shape()[2..])?;
    Ok((Filter { geometry: sliding.over(&lengths)?, groups: 1, weights }, lengths))
}

/// Spreads each element of `input` over a window of the output, and adds `bias`.
fn deconvolution(call: &Call, spatial_axes: usize) -> Result<Planned> {
    let formats = Formats::after_window(call, spatial_axes)?;
    let (stored, weights, bias) =
        (call.numeric_input(0, "input")?, call.float_input(1, "weights")?, call.optional_input(2));
    let input = formats.images.image(stored, "input")?;
    let (filter, lengths) = reverse_filter(call, formats, &input, weights)?;
    let channels = filter.weights.shape()[1];
    check_bias(bias, channels)?;
    let spec = Spec::new(weights.dtype(), &formats.images.shape(input.shape()[0], channels, &lengths));
    call.plan(spec.ordered_like(stored), |output| {
        formats.images.image(output, "output")?.write_as(weights.dtype().widened(), |output| {
            filter.backward_input(&input, output)?;
            bias.map_or(Ok(()), |bias| output.add_along(1, bias, output))
        })
    })
}

/// The gradients of a transposed convolution for its input, its weights and any bias.
fn deconvolution_bp(call: &Call, spatial_axes: usize) -> Result<Planned> {
    let (formats, inputs) = (Formats::after_window(call, spatial_axes)?, Backward::read(call)?);
    let input = formats.images.image(inputs.input, "input")?;
    let (filter, lengths) = reverse_filter(call, formats, &input, inputs.weights)?;
    let outer = [input.shape()[0], filter.weights.shape()[1]];
    let gradient = formats.images.expect(inputs.gradient, "dOutput", outer, &lengths)?;
    inputs.plan(call, formats.images, |input_gradient, weight_gradient| {
        filter.backward_weights(&gradient, &input, &formats.weights(weight_gradient, "dWeights")?)?;
        filter.forward(&gradient, None, &formats.images.image(input_gradient, "dInput")?)
    })
}

/// A 2-D convolution's gradient for an input of the shape in input 0. The result has the type of input `typed_like`.
fn to_shape(call: &Call, typed_like: usize) -> Result<Planned> {
    let formats = Formats::after_window(call, 2)?;
    let shape = lengths(&call.numeric_input(0, "the shape")?.expect_shape("the shape", &[4])?.to_vec()?, "the shape")?;
    let (weights, stored) =
        (formats.weights(call.numeric_input(1, "weights")?, "weights")?, call.numeric_input(2, "dOutput")?);
    let image = formats.images.image(&Tensor::counter(call.device, &shape)?, "the shape")?;
    let filter = Filter::new(&formats.sliding(call, &weights)?, image.shape(), weights, 1)?;
    let gradient = filter.output_gradient(formats.images, shape[0], stored)?;
    let spec = Spec::new(call.inputs[typed_like].dtype().floating(), &shape).ordered_like(stored);
    call.plan(spec, |result| filter.backward_input(&gradient, &formats.images.image(result, "the output")?))
}
