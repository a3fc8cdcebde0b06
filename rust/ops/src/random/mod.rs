//! Random numbers.

pub(crate) mod distribution;
pub(crate) mod draws;
mod dropout;
mod rearrange;
mod sample;
pub(crate) mod search;
mod seed;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[dropout::OPS, rearrange::OPS, sample::OPS, seed::OPS];
