//! Fused softmax, norms and recurrent cells.

use crate::{Result, View};

/// What a softmax gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Softmax {
    Probabilities,
    Logarithms,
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
}
