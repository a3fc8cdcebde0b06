//! The layers of neural networks, forward and backward, composed from the primitives.
//!
//! Each first offers its work to the device's [`NetworkPaths`](nd4j_core::fast::NetworkPaths). Half types keep their
//! intermediate results in FLOAT.

mod activation;
mod batch_norm;
mod gru_cell;
mod layer_norm;
mod local_response;
mod lstm;
mod lstm_cell;
mod softmax;

pub use activation::Activation;
pub use batch_norm::{BatchNorm, BatchNormGradients};
pub use gru_cell::GruCell;
pub use layer_norm::{LayerNorm, LayerNormGradients};
pub use local_response::LocalResponse;
pub use lstm::{Lstm, LstmGradients, LstmTape, StepMask, step_rows};
pub use lstm_cell::{CellInputs, CellValues, LstmCell};
pub use nd4j_core::fast::{Gates, Softmax};
pub use softmax::{softmax, softmax_backward};

use nd4j_core::Result;

use crate::Tensor;

/// `given`, or else a scalar `value` of the type of `model`.
fn or_constant(given: Option<&Tensor>, model: &Tensor, value: f64) -> Result<Tensor> {
    given.map_or_else(|| Tensor::full(model.device(), model.dtype(), &[], value), |given| Ok(given.clone()))
}
