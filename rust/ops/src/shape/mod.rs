//! Ops that make, rearrange, join or cut arrays.

mod blocks;
mod cast;
pub(crate) mod copying;
mod fill;
mod join;
mod matrix;
mod pad;
mod query;
mod reshape;
mod reverse;
mod sequence;
mod slice;
pub(crate) mod split;
pub(crate) mod tile;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[
    blocks::OPS,
    cast::OPS,
    fill::OPS,
    join::OPS,
    matrix::OPS,
    pad::OPS,
    query::OPS,
    reshape::OPS,
    reverse::OPS,
    sequence::OPS,
    slice::OPS,
    split::OPS,
    tile::OPS,
];
