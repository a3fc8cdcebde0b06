//! Decompositions and solvers.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
