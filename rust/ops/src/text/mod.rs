//! Ops on strings.

mod print;
pub(crate) mod strings;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[print::OPS, strings::OPS];
