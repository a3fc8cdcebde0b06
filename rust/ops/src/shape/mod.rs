//! Ops that make, rearrange, join or cut arrays.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
