//! Gradient codecs.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
