//! Ops that read or write at computed positions.

mod cumulative;
mod gather;
pub(crate) mod mask;
pub(crate) mod scatter;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[cumulative::OPS, gather::OPS, mask::OPS, scatter::OPS];
