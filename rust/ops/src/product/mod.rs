//! Matrix and tensor products, and the biases that follow them.

mod affine;
mod batched;
mod matmul;
mod tensordot;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[affine::OPS, batched::OPS, matmul::OPS, tensordot::OPS];
