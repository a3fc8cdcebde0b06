//! The layers of neural networks, forward and backward, composed from the primitives.
//!
//! Each first offers its work to the device's [`NetworkPaths`](nd4j_core::fast::NetworkPaths). Half types keep their
//! intermediate results in FLOAT.

mod batch_norm;
mod layer_norm;
mod local_response;
mod softmax;

pub use batch_norm::{BatchNorm, BatchNormGradients};
pub use layer_norm::{LayerNorm, LayerNormGradients};
pub use local_response::LocalResponse;
pub use nd4j_core::fast::Softmax;
pub use softmax::{softmax, softmax_backward};

use nd4j_core::Result;

use crate::Tensor;

/// `given`, or else a scalar `value` of the type of `model`.
fn or_constant(given: Option<&Tensor>, model: &Tensor, value: f64) -> Result<Tensor> {
    given.map_or_else(|| Tensor::full(model.device(), model.dtype(), &[], value), |given| Ok(given.clone()))
}
