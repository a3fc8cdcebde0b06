//! Gradient descent, plain and with momentum.

use super::step::{plan_step, settings};
use crate::elementwise::formula::plan_binary;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("sgd_updater", "gradient, rate?; t: rate? -> update", plain),
    op("nesterovs_updater", "gradient, velocity, rate?, momentum?; t: rate?, momentum? -> update, velocity", nesterov),
    op("apply_sgd", "parameters, gradient, rate?; t: rate? -> parameters", descend).also(&["ApplyGradientDescent"]),
];

fn plain(call: &Call) -> Result<Planned> {
    let [rate] = settings(call, 1, ["rate"])?;
    plan_step(call, |[gradient]| [gradient * rate])
}

fn nesterov(call: &Call) -> Result<Planned> {
    let [rate, momentum] = settings(call, 2, ["rate", "momentum"])?;
    plan_step(call, |[gradient, velocity]| {
        let carried = velocity * momentum;
        let velocity = gradient.mul_add(-rate, carried);
        [velocity.mul_add(-momentum - 1.0, carried), velocity]
    })
}

/// `parameters - rate · gradient`.
fn descend(call: &Call) -> Result<Planned> {
    let parameters = call.float_input(0, "parameters")?;
    let gradient = call.float_input(1, "gradient")?.expect_shape("gradient", parameters.shape())?;
    let [rate] = settings(call, 2, ["rate"])?;
    plan_binary(call, parameters, gradient, &|parameter, gradient| gradient.mul_add(-rate, parameter))
}
