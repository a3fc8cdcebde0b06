//! Dropout whose mask depends only on a seed, so that the gradient can make it again.

use nd4j_core::RandomState;

use crate::elementwise::formula::{aligned, combine};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("dropout", "x, noise_shape?; i: seed; t: keep -> y", dropout),
    op("dropout_bp", "x, gradient, noise_shape?; i: seed; t: keep -> dx", |call| backward(call, 1.0 / keep(call)?)),
    op("alpha_dropout_bp", "x, gradient, noise_shape?; i: seed; t: keep, scale, shift, dropped -> dx", |call| {
        backward(call, call.real(1, "scale")?)
    }),
];

/// The root word of nd4j-native's generator for these ops, and the node word that stands for a seed of 0.
const ROOT: u64 = 3019;
const DEFAULT_NODE: u64 = 1_298_567_341;

fn keep(call: &Call) -> Result<f64> {
    let keep = call.real(0, "keep")?;
    ensure!(keep > 0.0 && keep <= 1.0, "keep must be a probability above 0, but is {keep}");
    Ok(keep)
}

/// A draw for each element of `x`, or for each of the noise shape in input `position`, which broadcasts to it.
fn noise(call: &Call, x: &Tensor, position: usize) -> Result<Tensor> {
    let seed = call.int(0, "seed")?;
    let state = RandomState { root: ROOT, node: if seed == 0 { DEFAULT_NODE } else { seed as u64 } };
    match call.optional_input(position) {
        Some(shape) => {
            Tensor::uniform(call.device, state, &lengths(&shape.to_vec()?, "noise_shape")?)?.broadcast_to(x.shape())
        }
        None => Tensor::uniform(call.device, state, x.shape()),
    }
}

/// Keeps each element with probability `keep`, scaled to keep the mean.
fn dropout(call: &Call) -> Result<Planned> {
    let (x, keep) = (call.float_input(0, "x")?, keep(call)?);
    let noise = noise(call, x, 1)?;
    call.plan_direct(Spec::like(x), |y| combine(y, x, &noise, &|x, draw| draw.lt(keep).select(x / keep, 0.0)))
}

/// The gradient of a dropout that multiplies what it keeps by `scale`.
fn backward(call: &Call, scale: f64) -> Result<Planned> {
    let (x, keep) = (call.float_input(0, "x")?, keep(call)?);
    let (gradient, noise) = (aligned(call.numeric_input(1, "gradient")?, x)?, noise(call, x, 2)?);
    call.plan_direct(Spec::like(x), |dx| {
        combine(dx, &gradient, &noise, &|gradient, draw| draw.lt(keep).select(gradient * scale, 0.0))
    })
}
