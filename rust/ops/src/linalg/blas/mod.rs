//! BLAS on strided views. The caller always gives the outputs, which most routines also read.

pub(super) mod level2;
pub(super) mod product;
pub(super) mod triangle;
pub(super) mod vector;
