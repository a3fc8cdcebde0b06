//! The cross product.

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[op("cross", "a, b -> product", cross)];

/// The cross product of the vectors of length 3 along the last axis.
fn cross(call: &Call) -> Result<Planned> {
    let a = call.numeric_input(0, "a")?;
    let b = call.numeric_input(1, "b")?.expect_shape("b", a.shape())?;
    ensure!(a.shape().last() == Some(&3), "the last axis must have length 3, but a has shape {:?}", a.shape());
    call.plan(Spec::like(a), |product| {
        let last = a.rank() - 1;
        let ([a0, a1, a2], [b0, b1, b2]) = (a.unstack(last)?, b.unstack(last)?);
        map_into(product.unstack(last)?.each_ref(), [&a0, &a1, &a2, &b0, &b1, &b2], |[a0, a1, a2, b0, b1, b2]| {
            [a1 * b2 - a2 * b1, a2 * b0 - a0 * b2, a0 * b1 - a1 * b0]
        })
    })
}
