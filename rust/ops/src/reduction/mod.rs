//! Reductions, and their gradients.

mod along_axes;
pub(crate) mod distance;
pub(crate) mod position;
pub(crate) mod statistic;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[along_axes::OPS];
