//! Reductions, and their gradients.

mod along_axes;
pub(crate) mod distance;
mod gradient;
mod moments;
pub(crate) mod position;
pub(crate) mod statistic;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[along_axes::OPS, gradient::OPS, moments::OPS];
