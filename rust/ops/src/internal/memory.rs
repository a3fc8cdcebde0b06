//! Copying and filling arrays.

use crate::prelude::*;

pub(super) const OPS: &[Op] =
    &[op("rust.copy", "source -> target", copy), op("rust.fill", "i: value?; t: value? -> target", fill)];

/// Broadcasts and casts `source` into `target`, which the caller gives.
fn copy(call: &Call) -> Result<Planned> {
    let source = call.input(0, "source")?;
    call.plan_given_of_any_type(|target| target.assign(source))
}

/// Overwrites `target`, which the caller gives, with the real argument or else the integer one.
fn fill(call: &Call) -> Result<Planned> {
    match call.reals.first() {
        Some(&value) => call.plan_given(|target| target.fill(value)),
        None => call.plan_given(|target| target.fill(call.int(0, "value")?)),
    }
}
