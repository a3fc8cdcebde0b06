//! Plain convolution in one, two and three dimensions.

use super::filter::{Backward, Filter, Formats, check_bias};
use super::geometry::{Padding, Sliding, window_axis};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op(
        "conv1d",
        "input, weights, bias?; i: kW, sW, pW, dW, paddingMode, channelsLast?, weightFormat? -> output",
        |call| convolution(call, 1),
    ),
    op(
        "conv1d_bp",
        "input, weights, bias?, dOutput; i: kW, sW, pW, dW, paddingMode, channelsLast?, weightFormat? -> dInput, \
         dWeights, dBias?",
        |call| convolution_bp(call, 1),
    ),
    op(
        "conv2d",
        "input, weights, bias?; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, channelsLast?, weightFormat? \
         -> output",
        |call| convolution(call, 2),
    ),
    op(
        "conv2d_bp",
        "input, weights, bias?, dOutput; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, channelsLast?, \
         weightFormat? -> dInput, dWeights, dBias?",
        |call| convolution_bp(call, 2),
    ),
    op(
        "conv3dnew",
        "input, weights, bias?; i: kD, kH, kW, sD, sH, sW, pD, pH, pW, dD, dH, dW, paddingMode, channelsLast?, \
         weightFormat? -> output",
        |call| convolution(call, 3),
    ),
    op(
        "conv3dnew_bp",
        "input, weights, bias?, dOutput; i: kD, kH, kW, sD, sH, sW, pD, pH, pW, dD, dH, dW, paddingMode, \
         channelsLast?, weightFormat? -> dInput, dWeights, dBias?",
        |call| convolution_bp(call, 3),
    ),
    op("pointwise_conv2d", "input, weights, bias?; i: channelsLast?, weightFormat? -> output", pointwise_conv2d),
];

/// Slides `weights` over `input`, and adds `bias`. See [`Sliding::read`] and [`Formats::weights`] for the arguments.
fn convolution(call: &Call, spatial_axes: usize) -> Result<Planned> {
    let formats = Formats::after_window(call, spatial_axes)?;
    let weights = formats.weights(call.float_input(1, "weights")?, "weights")?;
    plan_forward(call, formats, &formats.sliding(call, &weights)?, weights, 1)
}

/// A convolution with a 1 × 1 kernel.
fn pointwise_conv2d(call: &Call) -> Result<Planned> {
    let formats = Formats::read(call, 2, 0)?;
    let weights = formats.weights(call.float_input(1, "weights")?, "weights")?;
    plan_forward(call, formats, &pointwise(&weights, "weights")?, weights, 1)
}

/// The window of `weights`, which must be 1 × 1.
pub(super) fn pointwise(weights: &Tensor, name: &str) -> Result<Sliding> {
    ensure!(weights.shape()[2..] == [1, 1], "{name} must have [1, 1] taps, but have {:?}", &weights.shape()[2..]);
    Ok(Sliding { window: vec![window_axis(1, 1, 0, 1)?; 2], padding: Padding::Explicit })
}

/// Plans the convolution of input 0, with input 2 as its bias.
pub(super) fn plan_forward(
    call: &Call,
    formats: Formats,
    sliding: &Sliding,
    weights: Tensor,
    groups: usize,
) -> Result<Planned> {
    let (stored, bias) = (call.numeric_input(0, "input")?, call.optional_input(2));
    let input = formats.images.image(stored, "input")?;
    let filter = Filter::new(sliding, input.shape(), weights, groups)?;
    check_bias(bias, filter.output_channels())?;
    let spec = Spec::new(filter.weights.dtype().floating(), &filter.output_shape(formats.images, input.shape()[0]));
    call.plan(spec.ordered_like(stored), |output| {
        filter.forward(&input, bias, &formats.images.image(output, "output")?)
    })
}

/// The gradients of a convolution for its input, its weights and any bias.
fn convolution_bp(call: &Call, spatial_axes: usize) -> Result<Planned> {
    let (formats, inputs) = (Formats::after_window(call, spatial_axes)?, Backward::read(call)?);
    let (input, weights) = (formats.images.image(inputs.input, "input")?, formats.weights(inputs.weights, "weights")?);
    let filter = Filter::new(&formats.sliding(call, &weights)?, input.shape(), weights, 1)?;
    let gradient = filter.output_gradient(formats.images, input.shape()[0], inputs.gradient)?;
    inputs.plan(call, formats.images, |input_gradient, weight_gradient| {
        filter.backward_weights(&input, &gradient, &formats.weights(weight_gradient, "dWeights")?)?;
        filter.backward_input(&gradient, &formats.images.image(input_gradient, "dInput")?)
    })
}
