//! Ops that check or describe arrays and types, and those that ND4J keeps for its own tests.

mod checks;
mod digest;
pub(crate) mod limits;
mod samples;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[checks::OPS, digest::OPS, limits::OPS, samples::OPS];
