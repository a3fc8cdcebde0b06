//! Arithmetic, comparisons, activations and other element-wise ops.

mod activation;
pub(crate) mod arithmetic;
pub(crate) mod bitwise;
mod clip;
pub(crate) mod comparison;
pub(crate) mod condition;
pub(crate) mod formula;
mod gradient;
mod merge;
mod quantisation;
pub(crate) mod special;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[
    activation::OPS,
    arithmetic::OPS,
    bitwise::OPS,
    clip::OPS,
    comparison::OPS,
    gradient::OPS,
    merge::OPS,
    quantisation::OPS,
    special::OPS,
];
