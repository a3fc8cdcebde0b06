//! Random numbers.

pub(crate) mod distribution;
pub(crate) mod draws;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
