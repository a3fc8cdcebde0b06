//! Gradient updaters.

mod adaptive;
mod descent;
mod step;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[adaptive::OPS, descent::OPS];
