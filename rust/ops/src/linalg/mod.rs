//! Decompositions and solvers, and the ops behind the Java BLAS and LAPACK classes.
//!
//! The named ops take a batch of matrices in the last two axes.

mod blas;
mod cross;
mod factors;
mod host;
mod lapack;
mod solve;
mod spectrum;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[
    blas::level2::OPS,
    blas::product::OPS,
    blas::triangle::OPS,
    blas::vector::OPS,
    cross::OPS,
    factors::OPS,
    lapack::OPS,
    solve::OPS,
    spectrum::OPS,
];
