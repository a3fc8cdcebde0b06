//! Scalar functions with no branches or calls, so that a loop over them vectorises once they are inlined into
//! [`vectorised`](crate::simd::vectorised). Every instruction set gives the same bits.

mod elementary;
mod real;
pub(crate) mod special;
pub(crate) mod widened;

pub(crate) use elementary::*;
pub(crate) use real::Real;
