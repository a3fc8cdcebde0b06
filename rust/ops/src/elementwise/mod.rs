//! Arithmetic, comparisons, activations and other element-wise ops.

pub(crate) mod activation;
pub(crate) mod arithmetic;
pub(crate) mod bitwise;
pub(crate) mod comparison;
pub(crate) mod condition;
pub(crate) mod formula;

use crate::prelude::*;

pub(crate) const OPS: &[&[Op]] = &[arithmetic::OPS, comparison::OPS];
