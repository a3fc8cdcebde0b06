//! Ops that read or write at computed positions.

mod cumulative;
mod distinct;
mod gather;
mod histogram;
pub(crate) mod indices;
mod list;
pub(crate) mod mask;
mod partition;
mod ranking;
mod scatter;
mod segment;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[
    cumulative::OPS,
    distinct::OPS,
    gather::OPS,
    histogram::OPS,
    list::OPS,
    mask::OPS,
    partition::OPS,
    ranking::OPS,
    scatter::OPS,
    segment::OPS,
];
