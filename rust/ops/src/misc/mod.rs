//! Checks, lists and diagnostics.

mod checks;
mod digest;
pub(crate) mod limits;
mod samples;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[checks::OPS, digest::OPS, limits::OPS, samples::OPS];
