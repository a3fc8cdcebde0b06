//! Local response normalisation across the channels of `[batch, height, width, channels]` images.

use nd4j_tensor::network::LocalResponse;

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("lrn", "x; i: radius; t: bias, alpha, beta -> y", forward).also(&["local_response_normalization"]),
    op("lrn_bp", "x, dy; i: radius; t: bias, alpha, beta -> dx", backward),
];

fn forward(call: &Call) -> Result<Planned> {
    let (x, norm) = arguments(call)?;
    call.plan_direct(Spec::like(x), |y| norm.forward(x, y))
}

fn backward(call: &Call) -> Result<Planned> {
    let (x, norm) = arguments(call)?;
    let dy = call.float_input(1, "dy")?.expect_shape("dy", x.shape())?;
    call.plan_direct(Spec::like(x), |dx| norm.backward(x, dy, dx))
}

fn arguments<'a>(call: &Call<'a>) -> Result<(&'a Tensor, LocalResponse)> {
    let x = call.float_input(0, "x")?;
    x.dims::<4>("x")?;
    let (bias, alpha, beta) = (call.real(0, "bias")?, call.real(1, "alpha")?, call.real(2, "beta")?);
    Ok((x, LocalResponse { axis: 3, radius: call.size(0, "radius")?, bias, alpha, beta }))
}
