//! Fused softmax, norms and LSTM steps, for dense FLOAT and DOUBLE operands that lie alike.
//!
//! The order of every sum depends on shapes and strides alone, never on the threads.

mod adam;
mod batch_norm;
mod block;
mod lanes;
mod layer_norm;
mod lstm;
mod softmax;

use nd4j_core::fast::{Adam, ChannelAffine, LayerNorm, LstmSteps, NetworkPaths, Softmax};
use nd4j_core::{DType, Result, View};

use crate::Cpu;

/// Calls a function that is generic over the float type of `$model`, and declines other types.
macro_rules! on_floats {
    ($model:expr, $module:ident::$function:ident($($argument:expr),+)) => {
        match $model.dtype() {
            DType::F32 => $module::$function::<f32>($($argument),+),
            DType::F64 => $module::$function::<f64>($($argument),+),
            _ => Ok(false),
        }
    };
}

impl NetworkPaths for Cpu {
    fn adam(&self, adam: Adam, inputs: [&View; 3], outputs: [&View; 3]) -> Result<bool> {
        on_floats!(inputs[0], adam::step(adam, inputs, outputs))
    }

    fn softmax(&self, form: Softmax, x: &View, axis: usize, y: &View) -> Result<bool> {
        on_floats!(x, softmax::forward(form, x, axis, y))
    }

    fn softmax_backward(&self, form: Softmax, y: &View, dy: &View, axis: usize, dx: &View) -> Result<bool> {
        on_floats!(y, softmax::backward(form, y, dy, axis, dx))
    }

    fn layer_norm(&self, norm: &LayerNorm, bias: Option<&View>, y: &View) -> Result<bool> {
        on_floats!(y, layer_norm::forward(norm, bias, y))
    }

    fn layer_norm_backward(
        &self,
        norm: &LayerNorm,
        dy: &View,
        dx: &View,
        dparameters: [Option<&View>; 2],
    ) -> Result<bool> {
        on_floats!(dx, layer_norm::backward(norm, dy, dx, dparameters))
    }

    fn channel_moments(&self, x: &View, mean: &View, variance: &View) -> Result<bool> {
        on_floats!(x, batch_norm::moments(x, mean, variance))
    }

    fn channel_sums(&self, x: &View, mean: &View, dy: &View, sums: [&View; 3]) -> Result<bool> {
        on_floats!(x, batch_norm::sums(x, mean, dy, sums))
    }

    fn channel_affine(&self, affine: &ChannelAffine, y: &View) -> Result<bool> {
        on_floats!(y, batch_norm::affine(affine, y))
    }

    fn lstm_steps(&self, steps: &LstmSteps, bias: Option<&View>, scale: Option<&View>) -> Result<bool> {
        on_floats!(steps.sums, lstm::forward(steps, bias, scale))
    }

    fn lstm_steps_backward(&self, steps: &LstmSteps, dy: &View, dhidden: &View, dstate: &View) -> Result<bool> {
        on_floats!(steps.sums, lstm::backward(steps, dy, dhidden, dstate))
    }
}

/// Whether `view` is in memory, and is `length` adjacent elements of type `dtype` in row-major order.
fn is_packed(view: &View, dtype: DType, length: usize) -> bool {
    view.dtype() == dtype && view.len() == length && view.is_row_major() && view.generator().is_none()
}

/// Whether no output shares memory with an input or with another output.
fn apart(outputs: &[&View], inputs: &[&View]) -> bool {
    let alone = |(position, output): (usize, &&View)| {
        outputs[..position].iter().chain(inputs).all(|other| !output.overlaps(other))
    };
    outputs.iter().enumerate().all(alone)
}
