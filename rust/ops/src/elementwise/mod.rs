//! Arithmetic, comparisons, activations and other element-wise ops.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
