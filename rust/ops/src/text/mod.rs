//! Ops on strings.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
