//! Matrix and tensor products.

mod matmul;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[matmul::OPS];
