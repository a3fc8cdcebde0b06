//! Losses and their gradients.

mod pointwise;
mod softmax;
mod vector;
mod weighting;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[pointwise::OPS, softmax::OPS, vector::OPS];

/// The type of a loss of `predictions`: theirs, or FLOAT for integers.
fn loss_type(predictions: &Tensor) -> DType {
    if predictions.dtype().is_float() { predictions.dtype() } else { DType::F32 }
}
