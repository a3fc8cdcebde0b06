//! Recurrent cells and layers.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
