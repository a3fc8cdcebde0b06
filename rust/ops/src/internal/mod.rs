//! Ops that only the backend's own Java calls. Their names start with `rust.`.

mod hierarchic_softmax;
mod memory;
mod reorder;
mod sparse;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[hierarchic_softmax::OPS, memory::OPS, reorder::OPS, sparse::OPS];
