//! Softmax, the norms of neural networks, and attention.

mod attention;
mod batch_norm;
mod fused_layer;
mod layer_norm;
mod local_response;
mod softmax;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] =
    &[attention::OPS, batch_norm::OPS, fused_layer::OPS, layer_norm::OPS, local_response::OPS, softmax::OPS];

/// A vector, which must be as long as `axis` of `x`, as a view that broadcasts along the other axes.
fn along(vector: &Tensor, name: &str, x: &Tensor, axis: usize) -> Result<Tensor> {
    vector.expect_shape(name, &[x.length_of(axis)?])?.reshape(&x.shape_along(axis)?)
}
