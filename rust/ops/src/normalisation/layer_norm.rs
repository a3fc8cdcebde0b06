//! Standardisation over some axes, and layer normalisation, which adds a gain and a bias per channel.

use nd4j_tensor::network::{LayerNorm, LayerNormGradients};

use super::along;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("standardize", "x, axes?; i: axes... -> y", standardize),
    op("standardize_bp", "x, axes?, dy; i: axes... -> dx", standardize_bp),
    op("layer_norm", "x, gain, bias?; i: axes...; b: channels_first? -> y", layer_norm),
    op("layer_norm_bp", "x, gain, bias?, dy; i: axes...; b: channels_first? -> gradients...", layer_norm_bp),
];

fn standardize(call: &Call) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    let axes = required_axes(&call.input_or_ints(1, 0)?, x)?;
    call.plan_direct(Spec::like(x), |y| LayerNorm { axes: &axes, gain: None, bias: None }.forward(x, y))
}

fn standardize_bp(call: &Call) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    let (axes, dy) = match call.inputs.len() {
        3 => (required_axes(&call.input_or_ints(1, 0)?, x)?, call.float_input(2, "dy")?),
        _ => (required_axes(call.ints, x)?, call.float_input(1, "dy")?),
    };
    call.plan(Spec::like(x), |dx| {
        let gradients = LayerNormGradients { x: dx, gain: None, bias: None };
        LayerNorm { axes: &axes, gain: None, bias: None }.backward(x, &dy.broadcast_to(x.shape())?, gradients)
    })
}

fn layer_norm(call: &Call) -> Result<Planned> {
    let layer = Layer::read(call, call.inputs.len() > 2)?;
    call.plan_direct(Spec::like(layer.x), |y| layer.norm().forward(layer.x, y))
}

/// Gives the gradients of `x`, `gain` and, if there is one, `bias`.
fn layer_norm_bp(call: &Call) -> Result<Planned> {
    let has_bias = call.inputs.len() > 3;
    let layer = Layer::read(call, has_bias)?;
    let values = 2 + usize::from(has_bias);
    let dy = &output_gradient(call.float_input(values, "dy")?, layer.x.shape())?;
    let specs: Vec<Spec> = call.inputs[..values].iter().map(Spec::like).collect();
    call.plan_many(&specs, |gradients| {
        if layer.x.is_empty() {
            return gradients.iter().try_for_each(|gradient| gradient.fill(0.0));
        }
        let gain = gradients[1].reshape(layer.gain.shape())?;
        let bias = gradients.get(2).map(|bias| bias.reshape(layer.gain.shape())).transpose()?;
        layer.norm().backward(
            layer.x,
            dy,
            LayerNormGradients { x: &gradients[0], gain: Some(&gain), bias: bias.as_ref() },
        )
    })
}

/// The arguments of a layer norm. The channels lie along axis 1, or along the last if `channels_first` is false.
struct Layer<'a> {
    x: &'a Tensor,
    axes: Dims,
    gain: Tensor,
    bias: Option<Tensor>,
}

impl<'a> Layer<'a> {
    fn read(call: &Call<'a>, has_bias: bool) -> Result<Layer<'a>> {
        let x = call.float_input(0, "x")?;
        let channels = axis(if call.bool_or(0, true) { 1 } else { -1 }, x.rank())?;
        let parameter = |position, name| along(call.float_input(position, name)?, name, x, channels);
        let bias = has_bias.then(|| parameter(2, "bias")).transpose()?;
        Ok(Layer { x, axes: required_axes(call.ints, x)?, gain: parameter(1, "gain")?, bias })
    }

    fn norm(&self) -> LayerNorm<'_> {
        LayerNorm { axes: &self.axes, gain: Some(&self.gain), bias: self.bias.as_ref() }
    }
}

fn required_axes(values: &[i64], x: &Tensor) -> Result<Dims> {
    ensure!(!values.is_empty(), "axes must name at least one axis, but is empty");
    axes(values, x.rank())
}
