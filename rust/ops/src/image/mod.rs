//! Image ops.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
