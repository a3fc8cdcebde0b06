//! Reading slices at given indices.

use crate::prelude::*;

pub(super) const OPS: &[Op] =
    &[op("gather", "x, indices?, axis?; i: axis?, indices...; b: check_indices? -> y", gather)];

fn plan_taken(call: &Call, x: &Tensor, indices: &Tensor, along: usize) -> Result<Planned> {
    let spec = Spec::new(x.dtype(), &x.taken_shape(indices.shape(), along)?).ordered_like(x);
    call.plan_direct(spec, |y| x.take_into(indices, along, y))
}

/// The slices of `x` at `indices` along `axis` (0 by default), which the shape of `indices` replaces.
///
/// A single index among the integer arguments counts as a scalar. Indices are checked whatever `check_indices` says.
fn gather(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let along = call.inputs.get(2).map_or(Ok(call.int_or(0, 0)), |axis| axis.item("axis"))?;
    let along = axis(along, x.rank())?;
    match call.ints_from(1) {
        _ if call.inputs.len() > 1 => plan_taken(call, x, call.numeric_input(1, "indices")?, along),
        [] => bail!("indices are missing: give them as input 1, or as integer arguments after the axis"),
        index @ [_] => plan_taken(call, x, &Tensor::from_slice(call.device, &[], index)?, along),
        indices => plan_taken(call, x, &Tensor::from_slice(call.device, &[indices.len()], indices)?, along),
    }
}
