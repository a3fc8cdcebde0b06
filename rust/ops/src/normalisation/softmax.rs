//! Softmax and log-softmax along `axis`, by default the last.

use nd4j_tensor::network::{Softmax, softmax, softmax_backward};

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("softmax", "x; i: axis? -> y", |call| forward(call, Softmax::Probabilities)),
    op("softmax_bp", "x, dy; i: axis? -> dx", |call| backward(call, Softmax::Probabilities)),
    op("log_softmax", "x; i: axis? -> y", |call| forward(call, Softmax::Logarithms)),
    op("log_softmax_bp", "x, dy; i: axis? -> dx", |call| backward(call, Softmax::Logarithms)),
];

fn forward(call: &Call, form: Softmax) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    let axis = axis(call.int_or(0, -1), x.rank().max(1))?;
    call.plan_direct(Spec::like(x), |y| softmax(form, &with_an_axis(x)?, axis, &with_an_axis(y)?))
}

fn backward(call: &Call, form: Softmax) -> Result<Planned> {
    let (x, dy) = (call.float_input(0, "x")?, call.float_input(1, "dy")?);
    let axis = axis(call.int_or(0, -1), x.rank().max(1))?;
    call.plan_direct(Spec::like(x), |dx| {
        let dy = dy.broadcast_to(x.shape())?;
        let (x, dy, dx) = (with_an_axis(x)?, with_an_axis(&dy)?, with_an_axis(dx)?);
        let dtype = x.dtype().widened();
        let y = if dx.dtype() == dtype && !dx.overlaps(&dy) { dx.clone() } else { x.like(dtype)? };
        softmax(form, &x, axis, &y)?;
        softmax_backward(form, &y, &dy, axis, &dx)
    })
}

/// A scalar counts as a vector of one element.
fn with_an_axis(x: &Tensor) -> Result<Tensor> {
    if x.rank() == 0 { x.insert_axis(0) } else { Ok(x.clone()) }
}
