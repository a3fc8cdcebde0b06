//! Gradient updaters.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
