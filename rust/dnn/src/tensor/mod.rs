//! Tensors and filters: their descriptors, and the calls that move, combine and reduce their elements.

pub(crate) mod arithmetic;
pub(crate) mod descriptor;
pub(crate) mod filter;
pub(crate) mod reduce;
pub(crate) mod transform;
