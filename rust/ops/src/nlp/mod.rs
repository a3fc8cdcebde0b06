//! Word vectors, CTC and t-SNE.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
