//! Checks, lists and diagnostics.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
