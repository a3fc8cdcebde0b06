//! Reading slices at given indices.

use super::indices::Coordinates;
use crate::prelude::*;
use crate::shape::copying::{flat, with_rows};

pub(super) const OPS: &[Op] = &[
    op("gather", "x, indices?, axis?; i: axis?, indices...; b: check_indices? -> y", gather),
    op("gather_nd", "x, coordinates; b: check_indices? -> y", gather_nd),
    op("embedding_lookup", "table, more_tables..., indices; i: partition_mode? -> y", embedding_lookup),
];

/// Plans the slices of `x` at `indices` along an axis.
pub(super) fn plan_taken(call: &Call, x: &Tensor, indices: &Tensor, along: usize) -> Result<Planned> {
    let spec = Spec::new(x.dtype(), &x.taken_shape(indices.shape(), along)?).ordered_like(x);
    call.plan_direct(spec, |y| x.take_into(indices, along, y))
}

/// The slices of `x` at `indices` along `axis` (0 by default), which the shape of `indices` replaces.
///
/// A single index among the integer arguments counts as a scalar. Indices are checked whatever `check_indices` says.
fn gather(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let along = call.scalar_input_or(2, "axis", call.int_or(0, 0))?;
    let along = axis(along, x.rank())?;
    match call.ints_from(1) {
        _ if call.inputs.len() > 1 => plan_taken(call, x, call.numeric_input(1, "indices")?, along),
        [] => bail!("indices are missing: give them as input 1, or as integer arguments after the axis"),
        index @ [_] => plan_taken(call, x, &Tensor::from_slice(call.device, &[], index)?, along),
        indices => plan_taken(call, x, &Tensor::vector(call.device, indices)?, along),
    }
}

/// The elements or slices of `x` whose leading indices are the vectors along the last axis of `coordinates`.
fn gather_nd(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let coordinates = Coordinates::new(call.numeric_input(1, "coordinates")?, x.shape())?;
    call.plan_direct(Spec::new(x.dtype(), &coordinates.picked_shape()), |y| {
        x.reshape(&coordinates.rows_shape())?.take_into(&coordinates.rows()?, 0, y)
    })
}

/// The rows of `table` at `indices`. If there are several tables, the indices pick whole tables.
fn embedding_lookup(call: &Call) -> Result<Planned> {
    let last = call.inputs.len().max(2) - 1;
    let (first, indices) = (call.input(0, "table")?, call.numeric_input(last, "indices")?);
    if last == 1 {
        return plan_taken(call, first, indices, 0);
    }
    let tables = &call.inputs[..last];
    for table in tables {
        table.expect_shape("every table", first.shape())?;
    }
    call.plan(Spec::new(first.dtype(), &with_rows(indices.len(), first.shape())).ordered_like(first), |y| {
        let stacked = first.scratch(&with_rows(tables.len(), first.shape()))?;
        tables.iter().enumerate().try_for_each(|(index, table)| stacked.select(0, index)?.assign(table))?;
        stacked.take_into(&flat(indices)?, 0, y)
    })
}
