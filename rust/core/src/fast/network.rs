//! Fused softmax, norms and recurrent cells.

use crate::{Result, View};

/// What a softmax gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Softmax {
    Probabilities,
    Logarithms,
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

/// Fused softmax, norms and recurrent cells, which a device may decline.
///
/// `nd4j_tensor::network` defines what each computes.
pub trait NetworkPaths {
    /// The softmax of `x` along `axis`.
    fn softmax(&self, _form: Softmax, _x: &View, _axis: usize, _y: &View) -> Result<bool> {
        Ok(false)
    }

    /// The gradient of a softmax, from its result `y`.
    fn softmax_backward(&self, _form: Softmax, _y: &View, _dy: &View, _axis: usize, _dx: &View) -> Result<bool> {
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
