//! Ops that only the backend's own Java calls. Their names start with `rust.`.

mod memory;
mod reorder;
mod sparse;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[memory::OPS, reorder::OPS, sparse::OPS];
