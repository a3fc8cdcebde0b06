//! Losses and their gradients.

mod pointwise;
pub(crate) mod softmax;
mod vector;
mod weighting;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[pointwise::OPS, softmax::OPS, vector::OPS];
