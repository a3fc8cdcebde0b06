//! Reversing and rotating axes.

use super::copying::plan_view;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("reverse", "x, axes?; i: axes... -> y", reverse).also(&["reverse_v2"]),
    op("reverse_bp", "x, axes?, gradient; i: axes... -> x_gradient", reverse_bp),
];

fn flipped(x: &Tensor, chosen: &[i64]) -> Result<Tensor> {
    if chosen.is_empty() {
        return Ok(x.clone());
    }
    axes(chosen, x.rank())?.iter().try_fold(x.clone(), |view, &axis| view.flip(axis))
}

/// `x` with each of `axes` reversed. With no axes it is copied.
fn reverse(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    plan_view(call, &flipped(x, &call.input_or_ints(1, 0)?)?, x)
}

fn reverse_bp(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let (chosen, gradient) = match call.inputs {
        [_, chosen, gradient] => (chosen.to_vec()?, gradient),
        _ => (call.ints.to_vec(), call.input(1, "gradient")?),
    };
    let reversed = flipped(gradient.expect_shape("gradient", x.shape())?, &chosen)?;
    call.plan_direct(Spec::like(x), |x_gradient| x_gradient.assign(&reversed))
}
