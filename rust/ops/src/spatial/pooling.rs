//! Max, average and p-norm pooling in two and three dimensions.

use nd4j_core::fast::Pooling;
use nd4j_tensor::{max_pool_labels, pool, pool_backward};

use super::geometry::{Format, Geometry, Sliding};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op(
        "maxpool2d",
        "input; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, unused?, channelsLast? -> output",
        |call| forward(call, 2, Pooling::Max),
    )
    .also(&["MaxPool", "MaxPool2D", "maxpool"]),
    op(
        "maxpool2d_bp",
        "input, dOutput; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, unused, channelsLast? -> dInput",
        |call| backward(call, 2, Pooling::Max),
    )
    .also(&["MaxPool2D_bp", "MaxPool_bp"]),
    op(
        "maxpool3dnew",
        "input; i: kD, kH, kW, sD, sH, sW, pD, pH, pW, dD, dH, dW, paddingMode, unused, channelsLast? -> output",
        |call| forward(call, 3, Pooling::Max),
    ),
    op(
        "maxpool3dnew_bp",
        "input, dOutput; i: kD, kH, kW, sD, sH, sW, pD, pH, pW, dD, dH, dW, paddingMode, unused, channelsLast? \
         -> dInput",
        |call| backward(call, 3, Pooling::Max),
    ),
    op(
        "avgpool2d",
        "input; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, countsPadding, channelsLast? -> output",
        |call| forward(call, 2, average(call, 2)?),
    )
    .also(&["AvgPool", "AvgPool2D", "avgpool"]),
    op(
        "avgpool2d_bp",
        "input, dOutput; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, countsPadding, channelsLast? -> dInput",
        |call| backward(call, 2, average(call, 2)?),
    ),
    op(
        "avgpool3dnew",
        "input; i: kD, kH, kW, sD, sH, sW, pD, pH, pW, dD, dH, dW, paddingMode, countsPadding, channelsLast? \
         -> output",
        |call| forward(call, 3, average(call, 3)?),
    ),
    op(
        "avgpool3dnew_bp",
        "input, dOutput; i: kD, kH, kW, sD, sH, sW, pD, pH, pW, dD, dH, dW, paddingMode, countsPadding, \
         channelsLast? -> dInput",
        |call| backward(call, 3, average(call, 3)?),
    ),
    op("pnormpool2d", "input; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, p, channelsLast? -> output", |call| {
        forward(call, 2, norm(call, 2)?)
    })
    .also(&["PnormPool", "PnormPool2D", "pnormpool"]),
    op(
        "pnormpool2d_bp",
        "input, dOutput; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, p, channelsLast?; t: unused -> dInput",
        |call| backward(call, 2, norm(call, 2)?),
    ),
    op(
        "max_pool_with_argmax",
        "input; i: kH, kW, sH, sW, pH, pW, dH, dW, paddingMode, unused?, channelsLast?; d: indexType? -> output, \
         indices",
        max_pool_with_argmax,
    ),
];

/// The position of the argument that each kind of pooling reads in its own way.
fn own_argument(spatial_axes: usize) -> usize {
    4 * spatial_axes + 1
}

fn average(call: &Call, spatial_axes: usize) -> Result<Pooling> {
    match call.int(own_argument(spatial_axes), "countsPadding")? {
        flag @ (0 | 1) => Ok(Pooling::Average { counts_padding: flag == 1 }),
        other => bail!("countsPadding must be 0 or 1, but is {other}"),
    }
}

fn norm(call: &Call, spatial_axes: usize) -> Result<Pooling> {
    Ok(Pooling::Norm(call.positive(own_argument(spatial_axes), "p")? as f64))
}

/// The input and the window of a pooling op.
struct Pooled<'a> {
    stored: &'a Tensor,
    format: Format,
    geometry: Geometry,
    /// The part of the input that is pooled.
    input: Tensor,
}

impl<'a> Pooled<'a> {
    fn read(call: &Call<'a>, spatial_axes: usize) -> Result<Pooled<'a>> {
        let stored = call.numeric_input(0, "input")?;
        let format = Format::read(call, spatial_axes, own_argument(spatial_axes) + 1);
        let image = format.image(stored, "input")?;
        let geometry = Sliding::read(call, spatial_axes, None)?.never_causal().over(&image.shape()[2..])?;
        Ok(Pooled { stored, format, input: geometry.covered(&image)?, geometry })
    }

    fn output(&self, dtype: DType) -> Spec {
        let shape = self.format.shape(self.input.shape()[0], self.input.shape()[1], &self.geometry.positions);
        Spec::new(dtype, &shape).ordered_like(self.stored)
    }
}

fn forward(call: &Call, spatial_axes: usize, how: Pooling) -> Result<Planned> {
    let pooled = Pooled::read(call, spatial_axes)?;
    let dtype = if how == Pooling::Max { pooled.input.dtype() } else { pooled.input.dtype().floating() };
    call.plan(pooled.output(dtype), |output| {
        pool(how, &pooled.geometry.window, &pooled.input, &pooled.format.image(output, "output")?)
    })
}

fn backward(call: &Call, spatial_axes: usize, how: Pooling) -> Result<Planned> {
    let (pooled, gradient) = (Pooled::read(call, spatial_axes)?, call.numeric_input(1, "dOutput")?);
    let Pooled { stored, format, geometry, input } = &pooled;
    let gradient = format.expect(gradient, "dOutput", [input.shape()[0], input.shape()[1]], &geometry.positions)?;
    call.plan(Spec::like(stored).with_dtype(gradient.dtype().floating()), |result| {
        let result = geometry.covered_result(&format.image(result, "dInput")?)?;
        pool_backward(how, &geometry.window, input, &gradient, &result)
    })
}

/// Max pooling, and where each maximum lies: its row-major position in its own image, as that is stored.
fn max_pool_with_argmax(call: &Call) -> Result<Planned> {
    let pooled = Pooled::read(call, 2)?;
    let Pooled { stored, format, geometry, input } = &pooled;
    let index_type = call.dtype_or(0, DType::I64);
    ensure!(matches!(index_type, DType::I32 | DType::I64), "indexType must be INT or LONG, but is {index_type}");
    call.plan_many(&[pooled.output(input.dtype()), pooled.output(index_type)], |outputs| {
        pool(Pooling::Max, &geometry.window, input, &format.image(&outputs[0], "output")?)?;
        let labels = Tensor::counter(call.device, &stored.shape()[1..])?.broadcast_to(stored.shape())?;
        let labels = geometry.covered(&format.image(&labels, "input")?)?;
        max_pool_labels(&geometry.window, input, &labels, &format.image(&outputs[1], "indices")?)
    })
}
