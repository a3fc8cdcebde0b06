//! Decompositions and solvers, and the ops behind the Java BLAS and LAPACK classes.

mod blas;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[blas::vector::OPS, blas::product::OPS];
