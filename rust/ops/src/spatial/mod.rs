//! Convolution, pooling, and the other ops that slide a window over an image.

mod convolution;
mod depthwise;
mod filter;
mod geometry;
mod patches;
mod pooling;
mod transposed;
mod upsampling;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] =
    &[convolution::OPS, depthwise::OPS, patches::OPS, pooling::OPS, transposed::OPS, upsampling::OPS];
