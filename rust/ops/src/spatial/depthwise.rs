//! Depthwise convolution, which filters each channel alone, and the separable one, which then mixes the channels.
//!
//! Depthwise weights have a multiplier in the place of the output channels: input channel `c` makes output channels
//! `c · multiplier` onwards.

use super::convolution::{plan_forward, pointwise};
use super::filter::{Backward, Filter, Formats, check_bias, gradient_specs};
use super::geometry::Sliding;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op(
        "depthwise_conv2d",
        "input, weights, bias?; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, channelsLast?, weightFormat? \
         -> output",
        depthwise_conv2d,
    ),
    op(
        "depthwise_conv2d_bp",
        "input, weights, bias?, dOutput; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, channelsLast?, \
         weightFormat? -> dInput, dWeights, dBias?",
        |call| depthwise_gradients(call, &Backward::read(call)?),
    ),
    op(
        "sconv2d",
        "input, depthWeights, pointWeights?, bias?; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, channelsLast?, \
         weightFormat? -> output",
        sconv2d,
    ),
    op(
        "sconv2d_bp",
        "input, dOutput, depthWeights, pointWeights?, bias?; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, \
         channelsLast?, weightFormat? -> dInput, dDepthWeights, dPointWeights?, dBias?",
        sconv2d_bp,
    ),
];

/// The window, the weights as those of a convolution with a group for each channel, and the number of groups.
fn grouped(call: &Call, formats: Formats, stored: &Tensor) -> Result<(Sliding, Tensor, usize)> {
    let weights = formats.weights(stored, "weights")?.swap_axes(0, 1)?;
    let [channels, multiplier, height, width] = weights.dims("weights")?;
    Ok((formats.sliding(call, &weights)?, weights.reshape(&[channels * multiplier, 1, height, width])?, channels))
}

fn depthwise_filter(call: &Call, formats: Formats, input: &Tensor, stored: &Tensor) -> Result<Filter> {
    let (sliding, weights, groups) = grouped(call, formats, stored)?;
    Filter::new(&sliding, input.shape(), weights, groups)
}

/// Writes the stored gradients of a depthwise convolution for its input and its weights.
fn write_gradients(
    filter: &Filter,
    formats: Formats,
    input: &Tensor,
    gradient: &Tensor,
    results: [&Tensor; 2],
) -> Result {
    let by_channel = formats.weights(results[1], "dWeights")?.swap_axes(0, 1)?;
    by_channel.write_reshaped(filter.weights.shape(), |result| filter.backward_weights(input, gradient, result))?;
    filter.backward_input(gradient, &formats.images.image(results[0], "dInput")?)
}

fn depthwise_conv2d(call: &Call) -> Result<Planned> {
    let formats = Formats::after_window(call, 2)?;
    let (sliding, weights, groups) = grouped(call, formats, call.float_input(1, "weights")?)?;
    plan_forward(call, formats, &sliding, weights, groups)
}

fn depthwise_gradients(call: &Call, inputs: &Backward) -> Result<Planned> {
    let formats = Formats::after_window(call, 2)?;
    let input = formats.images.image(inputs.input, "input")?;
    let filter = depthwise_filter(call, formats, &input, inputs.weights)?;
    let gradient = filter.output_gradient(formats.images, input.shape()[0], inputs.gradient)?;
    inputs.plan(call, formats.images, |input_gradient, weight_gradient| {
        write_gradients(&filter, formats, &input, &gradient, [input_gradient, weight_gradient])
    })
}

/// A depthwise convolution and then a pointwise one.
struct Separable {
    formats: Formats,
    input: Tensor,
    depth: Filter,
    point: Filter,
}

impl Separable {
    fn read(call: &Call, depth_weights: &Tensor, point_weights: &Tensor, bias: Option<&Tensor>) -> Result<Separable> {
        let formats = Formats::after_window(call, 2)?;
        let input = formats.images.image(call.numeric_input(0, "input")?, "input")?;
        let depth = depthwise_filter(call, formats, &input, depth_weights)?;
        let weights = formats.weights(point_weights, "pointWeights")?;
        let between =
            [input.shape()[0], depth.output_channels(), depth.geometry.positions[0], depth.geometry.positions[1]];
        let point = Filter::new(&pointwise(&weights, "pointWeights")?, &between, weights, 1)?;
        check_bias(bias, point.output_channels())?;
        Ok(Separable { formats, input, depth, point })
    }

    /// The output of the depthwise step, in the type that a result of `dtype` is computed in.
    fn filtered(&self, dtype: DType) -> Result<Tensor> {
        let shape = self.depth.output_shape(self.formats.images, self.input.shape()[0]);
        let filtered = Tensor::uninitialised(self.input.device(), dtype.widened(), &shape)?;
        let filtered = self.formats.images.image(&filtered, "the depthwise output")?;
        self.depth.forward(&self.input, None, &filtered)?;
        Ok(filtered)
    }
}

/// The pointwise weights are told from a bias by their rank.
fn point_weights<'a>(call: &Call<'a>, position: usize) -> Option<&'a Tensor> {
    call.inputs.get(position).filter(|weights| weights.rank() == 4 || call.inputs.len() > position + 1)
}

fn sconv2d(call: &Call) -> Result<Planned> {
    let Some(point_weights) = point_weights(call, 2) else { return depthwise_conv2d(call) };
    let (depth_weights, bias) = (call.float_input(1, "depthWeights")?, call.optional_input(3));
    let separable = Separable::read(call, depth_weights, point_weights, bias)?;
    let format = separable.formats.images;
    let spec = Spec::new(depth_weights.dtype(), &separable.point.output_shape(format, separable.input.shape()[0]));
    call.plan(spec.ordered_like(&call.inputs[0]), |output| {
        separable.point.forward(&separable.filtered(output.dtype())?, bias, &format.image(output, "output")?)
    })
}

fn sconv2d_bp(call: &Call) -> Result<Planned> {
    let (input, gradient) = (call.numeric_input(0, "input")?, call.numeric_input(1, "dOutput")?);
    let weights = call.numeric_input(2, "depthWeights")?;
    let Some(point_weights) = point_weights(call, 3) else {
        return depthwise_gradients(call, &Backward { input, weights, bias: call.inputs.get(3), gradient });
    };
    let bias = call.inputs.get(4);
    let separable = Separable::read(call, weights, point_weights, bias)?;
    let Separable { formats, depth, point, .. } = &separable;
    let specs = gradient_specs([Some(input), Some(weights), Some(point_weights), bias], gradient);
    let gradient = point.output_gradient(formats.images, input.shape()[0], gradient)?;
    call.plan_many(&specs, |results| {
        let between = separable.filtered(gradient.dtype().floating())?;
        point.backward_weights(&between, &gradient, &formats.weights(&results[2], "dPointWeights")?)?;
        point.backward_input(&gradient, &between)?;
        write_gradients(depth, *formats, &separable.input, &between, [&results[0], &results[1]])?;
        results.get(3).map_or(Ok(()), |bias_gradient| gradient.sum_across(1, bias_gradient))
    })
}
