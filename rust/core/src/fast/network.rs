//! Fused softmax, norms and recurrent cells.

use crate::{Result, View};

/// What a softmax gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Softmax {
    Probabilities,
    Logarithms,
}

/// The input of a layer norm, the axes that its statistics cover, and a gain that broadcasts to it.
#[derive(Clone, Copy)]
pub struct LayerNorm<'a> {
    pub x: &'a View,
    pub axes: &'a [usize],
    pub gain: Option<&'a View>,
}

/// `(x − mean) · slope + intercept`, the last three being per channel: both directions of a batch norm end in this.
#[derive(Clone, Copy)]
pub struct ChannelAffine<'a> {
    pub x: &'a View,
    pub mean: &'a View,
    pub slope: &'a View,
    pub intercept: &'a View,
    /// An array like `x` to add, and what multiplies it in each channel.
    pub added: Option<[&'a View; 2]>,
}

/// Something for each of an LSTM's four gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gates<T> {
    pub input: T,
    pub forget: T,
    pub candidate: T,
    pub output: T,
}

/// The steps of an LSTM with sigmoid gates and tanh elsewhere. All operands have one type.
#[derive(Clone, Copy)]
pub struct LstmSteps<'a> {
    /// Which quarter of the columns each gate has.
    pub order: Gates<usize>,
    /// `[units, 4 · units]`.
    pub recurrent_weights: &'a View,
    /// `[time, batch, 4 · units]`: the gates' weighted sums.
    pub sums: &'a View,
    /// `[time + 1, batch, units]`: the initial output, then each step's.
    pub hidden: &'a View,
    /// `[time + 1, batch, units]`: the initial state, then each step's.
    pub states: &'a View,
}

/// The settings of one step of Adam.
#[derive(Clone, Copy, Debug)]
pub struct Adam {
    /// Already corrected for the averages' start at 0.
    pub rate: f64,
    pub beta1: f64,
    pub beta2: f64,
    pub epsilon: f64,
}

/// Fused softmax, norms and recurrent cells, which a device may decline.
///
/// `nd4j_tensor::network` defines what each computes.
pub trait NetworkPaths {
    /// Turns the gradient, the average of its squares and its mean into the update and the new averages, as the op
    /// `adam_updater` does. Operands may overlap.
    fn adam(&self, _adam: Adam, _inputs: [&View; 3], _outputs: [&View; 3]) -> Result<bool> {
        Ok(false)
    }

    /// The softmax of `x` along `axis`.
    fn softmax(&self, _form: Softmax, _x: &View, _axis: usize, _y: &View) -> Result<bool> {
        Ok(false)
    }

    /// The gradient of a softmax, from its result `y`.
    fn softmax_backward(&self, _form: Softmax, _y: &View, _dy: &View, _axis: usize, _dx: &View) -> Result<bool> {
        Ok(false)
    }

    /// A layer norm.
    fn layer_norm(&self, _norm: &LayerNorm, _bias: Option<&View>, _y: &View) -> Result<bool> {
        Ok(false)
    }

    /// The gradients of a layer norm's input and, where they are wanted, of its gain and its bias.
    fn layer_norm_backward(
        &self,
        _norm: &LayerNorm,
        _dy: &View,
        _dx: &View,
        _dparameters: [Option<&View>; 2],
    ) -> Result<bool> {
        Ok(false)
    }

    /// The mean and the population variance of `x`, along the axes where they have length 1.
    fn channel_moments(&self, _x: &View, _mean: &View, _variance: &View) -> Result<bool> {
        Ok(false)
    }

    /// The sums of `dy`, of `dy · (x − mean)` and of `x − mean`, in the shape of `mean`.
    fn channel_sums(&self, _x: &View, _mean: &View, _dy: &View, _sums: [&View; 3]) -> Result<bool> {
        Ok(false)
    }

    /// Stores a [`ChannelAffine`].
    fn channel_affine(&self, _affine: &ChannelAffine, _y: &View) -> Result<bool> {
        Ok(false)
    }

    /// Completes sums that hold only the inputs' share, and computes every output and state but the initial ones.
    ///
    /// Each output and state is multiplied by `scale`, which is `[time, batch]`.
    fn lstm_steps(&self, _steps: &LstmSteps, _bias: Option<&View>, _scale: Option<&View>) -> Result<bool> {
        Ok(false)
    }

    /// Replaces the sums by their gradient, given `dy`, that of each step's output. `dhidden` and `dstate` turn from the
    /// gradients of the last output and state into those of the initial ones.
    fn lstm_steps_backward(&self, _steps: &LstmSteps, _dy: &View, _dhidden: &View, _dstate: &View) -> Result<bool> {
        Ok(false)
    }
}
