//! Gradient codecs, which send an array as whole steps of a threshold and keep the remainder.
//!
//! Positions count in the array's memory order.

mod bitmap;
mod threshold;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[bitmap::OPS, threshold::OPS];

/// The threshold, as a message stores it.
fn threshold(call: &Call) -> Result<f32> {
    let threshold = call.real(0, "threshold")?;
    ensure!(threshold >= 0.0, "threshold must not be negative, but is {threshold}");
    Ok(threshold as f32)
}
