//! Losses and their gradients.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
