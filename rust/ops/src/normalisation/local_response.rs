//! Local response normalisation across the channels of images.

use nd4j_tensor::network::LocalResponse;

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("lrn", "x; i: radius; t: bias, alpha, beta -> y", |call| forward(call, CHANNELS_LAST))
        .also(&["local_response_normalization"]),
    op("lrn_bp", "x, dy; i: radius; t: bias, alpha, beta -> dx", |call| {
        backward(call, CHANNELS_LAST, LocalResponse::backward)
    }),
    op("rust.local_response", "x; i: radius, axis; t: bias, alpha, beta -> y", |call| {
        forward(call, call.size(1, "axis")?)
    }),
    op("rust.local_response_bp", "x, dy; i: radius, axis; t: bias, alpha, beta -> dx", |call| {
        backward(call, call.size(1, "axis")?, LocalResponse::backward_with_own_base)
    }),
];

const CHANNELS_LAST: usize = 3;

type Gradient = fn(&LocalResponse, &Tensor, &Tensor, &Tensor) -> Result;

fn forward(call: &Call, axis: usize) -> Result<Planned> {
    let (x, norm) = arguments(call, axis)?;
    call.plan_direct(Spec::like(x), |y| norm.forward(x, y))
}

fn backward(call: &Call, axis: usize, gradient: Gradient) -> Result<Planned> {
    let (x, norm) = arguments(call, axis)?;
    let dy = &output_gradient(call.float_input(1, "dy")?, x.shape())?;
    call.plan_direct(Spec::like(x), |dx| gradient(&norm, x, dy, dx))
}

fn arguments<'a>(call: &Call<'a>, axis: usize) -> Result<(&'a Tensor, LocalResponse)> {
    let x = call.float_input(0, "x")?;
    x.dims::<4>("x")?;
    let (bias, alpha, beta) = (call.real(0, "bias")?, call.real(1, "alpha")?, call.real(2, "beta")?);
    Ok((x, LocalResponse { axis, radius: call.size(0, "radius")?, bias, alpha, beta }))
}
