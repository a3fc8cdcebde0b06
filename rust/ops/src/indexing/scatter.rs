//! Combining updates into the slices at given indices. Repeated indices take effect in order.

use std::collections::HashMap;

use nd4j_core::{Combine, Error};

use crate::prelude::*;
use crate::shape::copying::{axes_last, update_reshaped};

pub(super) const OPS: &[Op] = &[op(
    "scatter_update",
    "x, updates; i: operation, axis_count, axes..., index_count, indices... -> y",
    scatter_update,
)
.also(&["scatterupdate"])];

/// Fails unless every index is in `0..length`.
pub(crate) fn check_indices(indices: &Tensor, length: usize) -> Result {
    if indices.is_empty() {
        return Ok(());
    }
    let indices = indices.cast(DType::I64)?;
    let all: Dims = (0..indices.rank()).collect();
    for extreme in [Reduction::Min, Reduction::Max] {
        let index: i64 = indices.reduce(extreme, &all)?.item("index")?;
        if !(0..length as i64).contains(&index) {
            return Err(Error::IndexOutOfRange { index, length });
        }
    }
    Ok(())
}

/// Plans a copy of `x` that `update` then changes, with `operands` as they were before the copy.
///
/// In place, nothing is copied.
fn plan_updated<const N: usize>(
    call: &Call,
    x: &Tensor,
    operands: [&Tensor; N],
    update: impl FnOnce(&Tensor) -> Result,
) -> Result<Planned> {
    let direct = |y: &Tensor| y.dtype() == x.dtype() && operands.iter().all(|operand| !operand.overlaps(y));
    let work = |y: &Tensor| y.assign(x).and_then(|()| update(y));
    match call.outputs.first().is_some_and(direct) {
        true => call.plan_direct(Spec::like(x), work),
        false => call.plan(Spec::like(x), work),
    }
}

/// Combines the sub-arrays of `updates` along `axes`, in order, into those of `x` that have the numbers `indices`.
///
/// `operation` is 0 to add, 1 subtract, 2 multiply, 3 divide, 4 subtract from the update, 5 divide it, 6 assign.
fn scatter_update(call: &Call) -> Result<Planned> {
    let (x, updates) = (call.input(0, "x")?, call.input(1, "updates")?);
    let operation = call.int(0, "operation")?;
    ensure!((0..=6).contains(&operation), "operation must be from 0 to 6, but is {operation}");
    ensure!(operation == 6 || x.dtype() != DType::Utf8, "strings can only be assigned");
    let axis_count = call.size(1, "axis_count")?;
    call.int(axis_count.saturating_add(2), "index_count")?;
    let (chosen, indices) = (&call.ints[2..2 + axis_count], call.ints_from(3 + axis_count));
    let inner = if chosen.is_empty() { Dims::new() } else { axes(chosen, x.rank())? };
    let width: usize = inner.iter().map(|&axis| x.shape()[axis]).product();
    ensure!(updates.len() >= indices.len() * width, "updates {updates:?} are too few for {} indices", indices.len());
    plan_updated(call, x, [updates], |y| {
        let updates = if updates.rank() == x.rank() { &axes_last(updates, &inner)? } else { updates };
        let updates = updates.reshape(&[updates.len() / width, width])?.narrow(0, 0, indices.len())?;
        let positions = Tensor::from_slice(call.device, &[indices.len()], indices)?;
        update_reshaped(&axes_last(y, &inner)?, &[y.len() / width, width], |rows| match operation {
            0 => rows.put(Combine::Add, &updates, &positions, 0),
            1 => rows.put(Combine::Subtract, &updates, &positions, 0),
            2 => rows.put(Combine::Multiply, &updates, &positions, 0),
            3 => rows.put(Combine::Divide, &updates, &positions, 0),
            6 => rows.put(Combine::Assign, &updates, &positions, 0),
            _ => {
                check_indices(&positions, rows.shape()[0])?;
                combine_reversed(operation == 5, rows, &updates, indices)
            }
        })
    })
}

/// `rows[index] = update - rows[index]`, or the quotient if `divide`, in rounds in which no index repeats.
fn combine_reversed(divide: bool, rows: &Tensor, updates: &Tensor, indices: &[i64]) -> Result {
    let mut seen: HashMap<i64, usize> = HashMap::new();
    let mut rounds: Vec<(Vec<i64>, Vec<i64>)> = Vec::new();
    for (source, &target) in (0i64..).zip(indices) {
        let round = *seen.entry(target).and_modify(|earlier| *earlier += 1).or_default();
        if round == rounds.len() {
            rounds.push(Default::default());
        }
        rounds[round].0.push(source);
        rounds[round].1.push(target);
    }
    for (sources, targets) in rounds {
        let sources = Tensor::from_slice(rows.device(), &[sources.len()], &sources)?;
        let targets = Tensor::from_slice(rows.device(), &[targets.len()], &targets)?;
        let operands = [&updates.take(&sources, 0)?, &rows.take(&targets, 0)?];
        let combined = map(operands, |[update, old]| if divide { update / old } else { update - old })?;
        rows.put(Combine::Assign, &combined, &targets, 0)?;
    }
    Ok(())
}
