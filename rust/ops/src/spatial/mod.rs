//! Convolution, pooling and other sliding-window ops.

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[];
