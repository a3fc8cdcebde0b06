//! Matrix and tensor products.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
