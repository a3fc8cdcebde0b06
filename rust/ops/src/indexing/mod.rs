//! Ops that read or write at computed positions.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
