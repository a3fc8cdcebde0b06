//! Image ops. Images are `[batch, height, width, channels]` unless an op says otherwise.

mod colour;
mod crop;
mod draw;
mod resample;
mod resize;
mod suppression;
mod taps;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[colour::OPS, crop::OPS, draw::OPS, resize::OPS, suppression::OPS];
