//! Softmax, norms and attention.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
