//! Ops that make, rearrange, join or cut arrays.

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
mod split;
mod tile;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[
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
