//! What the updaters share: reading settings, and making a step in one pass.

use nd4j_core::View;

use crate::prelude::*;

/// The named settings: scalar inputs after the first `arrays`, or else the real arguments.
///
/// Each is rounded as the arithmetic will round it, so that a decay and its complement add up to 1.
pub(super) fn settings<const N: usize>(call: &Call, arrays: usize, names: [&str; N]) -> Result<[f64; N]> {
    let single = call.input(0, "gradient")?.dtype() != DType::F64;
    let mut values = [0.0; N];
    for (position, (value, name)) in values.iter_mut().zip(names).enumerate() {
        let exact = call.input_or_real(arrays + position, position, name)?;
        *value = if single { f64::from(exact as f32) } else { exact };
    }
    Ok(values)
}

/// Plans a step. The formula turns the gradient and the states into the update and the new states.
pub(super) fn plan_step<const N: usize>(
    call: &Call,
    formula: impl for<'a> FnOnce([Expr<'a>; N]) -> [Expr<'a>; N],
) -> Result<Planned> {
    plan_fused_step(call, |_, _| Ok(false), formula)
}

/// As [`plan_step`], but first offers the inputs and the outputs to a fast path, which may decline them.
pub(super) fn plan_fused_step<const N: usize>(
    call: &Call,
    fused: impl FnOnce([&View; N], [&View; N]) -> Result<bool>,
    formula: impl for<'a> FnOnce([Expr<'a>; N]) -> [Expr<'a>; N],
) -> Result<Planned> {
    let gradient = call.float_input(0, "gradient")?;
    let mut inputs = [gradient; N];
    for (position, state) in inputs.iter_mut().enumerate().skip(1) {
        *state = call.float_input(position, "a state")?.expect_shape("each state", gradient.shape())?;
    }
    call.plan_many_direct(&inputs.map(Spec::like), |outputs| {
        let outputs = std::array::from_fn(|position| &outputs[position]);
        if fused(inputs.map(Tensor::view), outputs.map(Tensor::view))? {
            return Ok(());
        }
        map_into(outputs, inputs, formula)
    })
}

/// The next value of a running average.
pub(super) fn decayed<'a>(average: Expr<'a>, decay: f64, value: Expr<'a>) -> Expr<'a> {
    average.mul_add(decay, value * (1.0 - decay))
}
