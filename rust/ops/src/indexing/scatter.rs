//! Combining updates into the slices at given indices. Repeated indices take effect in order.

use std::collections::HashMap;
use std::slice;

use nd4j_core::{Combine, element_count};

use super::indices::{Coordinates, checked};
use crate::elementwise::formula::{binary_formula, combine};
use crate::plan::undone_on_failure;
use crate::prelude::*;
use crate::shape::copying::{axes_last, flat, update_reshaped};

// Indices are always checked and updates always made in order, whatever the two flags say.
const BY_ROW: &str = "x, indices, updates; b: lock?, check_indices? -> y";
const BY_COORDINATES: &str = "x, coordinates, updates; b: lock?, check_indices? -> y";

pub(super) const OPS: &[Op] = &[
    op("scatter_add", BY_ROW, |call| scatter_rows(call, Combine::Add)).also(&["ScatterAdd"]),
    op("scatter_sub", BY_ROW, |call| scatter_rows(call, Combine::Subtract)).also(&["ScatterSub"]),
    op("scatter_mul", BY_ROW, |call| scatter_rows(call, Combine::Multiply)).also(&["ScatterMul"]),
    op("scatter_div", BY_ROW, |call| scatter_rows(call, Combine::Divide)).also(&["ScatterDiv"]),
    op("scatter_min", BY_ROW, |call| scatter_rows(call, Combine::Min)).also(&["ScatterMin"]),
    op("scatter_max", BY_ROW, |call| scatter_rows(call, Combine::Max)).also(&["ScatterMax"]),
    op("scatter_upd", BY_ROW, |call| scatter_rows(call, Combine::Assign)).also(&["ScatterUpdate"]),
    op("scatter_nd_add", BY_COORDINATES, |call| scatter_coordinates(call, Combine::Add)),
    op("scatter_nd_sub", BY_COORDINATES, |call| scatter_coordinates(call, Combine::Subtract)),
    op("scatter_nd_update", BY_COORDINATES, |call| scatter_coordinates(call, Combine::Assign)),
    op("scatter_nd", "coordinates, updates, shape; b: lock?, check_indices? -> y", scatter_nd),
    op("compat_sparse_to_dense", "coordinates, shape, values, default? -> y", sparse_to_dense),
    op("scatter_update", "x, updates; i: operation, axis_count, axes..., index_count, indices... -> y", scatter_update)
        .also(&["scatterupdate"]),
];

/// Plans a copy of `x`, which costs nothing in place, and has `update` change it at the rows that `find_rows` checks.
fn plan_updated(
    call: &Call,
    x: &Tensor,
    divides: bool,
    find_rows: impl FnOnce() -> Result<Tensor>,
    update: impl FnOnce(&Tensor, &Tensor) -> Result,
) -> Result<Planned> {
    let work = |y: &Tensor| {
        let rows = find_rows()?;
        let write = || y.assign(x).and_then(|()| update(y, &rows));
        // An integer divisor of zero may come of earlier updates, so it cannot be found beforehand.
        if divides && !x.dtype().is_float() { undone_on_failure(slice::from_ref(y), write) } else { write() }
    };
    let direct = |y: &Tensor| y.dtype() == x.dtype() && call.inputs[1..].iter().all(|other| !other.overlaps(y));
    match call.outputs.first().is_some_and(direct) {
        true => call.plan_direct(Spec::like(x), work),
        false => call.plan(Spec::like(x), work),
    }
}

/// The array to update. Only assignment makes sense for strings.
fn target<'a>(call: &Call<'a>, assigned: bool) -> Result<&'a Tensor> {
    if assigned { call.input(0, "x") } else { call.numeric_input(0, "x") }
}

/// Combines the slices of `updates` into the rows of `x` at `indices`.
fn scatter_rows(call: &Call, how: Combine) -> Result<Planned> {
    let x = target(call, how == Combine::Assign)?;
    let (indices, updates) = (call.numeric_input(1, "indices")?, call.input(2, "updates")?);
    let expected = x.taken_shape(indices.shape(), 0)?;
    let fits = updates.len() == element_count(&expected)?
        && (updates.is_empty() || updates.shape().ends_with(&x.shape()[1..]));
    ensure!(fits, "updates must have shape {expected:?}, but has shape {:?}", updates.shape());
    plan_updated(
        call,
        x,
        how == Combine::Divide,
        || checked(indices, x.shape()[0]),
        |y, rows| y.put(how, updates, rows, 0),
    )
}

/// Combines `updates` into the elements or slices of `x` at `coordinates`, which `gather_nd` would read.
fn scatter_coordinates(call: &Call, how: Combine) -> Result<Planned> {
    let x = target(call, how == Combine::Assign)?;
    let coordinates = Coordinates::new(call.numeric_input(1, "coordinates")?, x.shape())?;
    let updates = call.input(2, "updates")?.expect_shape("updates", &coordinates.picked_shape())?;
    let update =
        |y: &Tensor, rows: &Tensor| update_reshaped(y, &coordinates.rows_shape(), |y| y.put(how, updates, rows, 0));
    plan_updated(call, x, how == Combine::Divide, || coordinates.rows(), update)
}

/// Zeros of `shape`, with `updates` added at `coordinates`.
fn scatter_nd(call: &Call) -> Result<Planned> {
    let shape = call.lengths_input(2, "shape")?;
    let coordinates = Coordinates::new(call.numeric_input(0, "coordinates")?, &shape)?;
    let updates = call.numeric_input(1, "updates")?.expect_shape("updates", &coordinates.picked_shape())?;
    call.plan(Spec::new(updates.dtype(), &shape).ordered_like(updates), |y| {
        let rows = coordinates.rows()?;
        y.write_reshaped(&coordinates.rows_shape(), |y| {
            y.fill(0)?;
            y.put(Combine::Add, updates, &rows, 0)
        })
    })
}

/// An array of `shape` that holds `values` at `coordinates`, given one after another, and `default` elsewhere.
fn sparse_to_dense(call: &Call) -> Result<Planned> {
    let shape = call.lengths_input(1, "shape")?;
    let values = call.input(2, "values")?;
    let table = call.numeric_input(0, "coordinates")?.reshape(&[values.len(), shape.len()])?;
    let coordinates = Coordinates::new(&table, &shape)?;
    call.plan(Spec::new(values.dtype(), &shape), |y| {
        let rows = coordinates.rows()?;
        y.write_reshaped(&[y.len()], |y| {
            match call.inputs.get(3) {
                Some(default) => y.assign(&default.reshape(&[])?)?,
                None => y.fill(0)?,
            }
            y.put(Combine::Assign, &flat(values)?, &rows, 0)
        })
    })
}

/// Combines the sub-arrays of `updates` along `axes`, in order, into those of `x` that have the numbers `indices`.
///
/// `operation` is 0 to add, 1 subtract, 2 multiply, 3 divide, 4 subtract from the update, 5 divide it, 6 assign.
fn scatter_update(call: &Call) -> Result<Planned> {
    let operation = call.int(0, "operation")?;
    ensure!((0..=6).contains(&operation), "operation must be from 0 to 6, but is {operation}");
    let (x, updates) = (target(call, operation == 6)?, call.input(1, "updates")?);
    let axis_count = call.size(1, "axis_count")?;
    call.int(axis_count.saturating_add(2), "index_count")?;
    let (chosen, indices) = (&call.ints[2..2 + axis_count], call.ints_from(3 + axis_count));
    let inner = if chosen.is_empty() { Dims::new() } else { axes(chosen, x.rank())? };
    let width = x.size_along(&inner);
    ensure!(
        updates.len() >= indices.len().saturating_mul(width) && updates.len().is_multiple_of(width.max(1)),
        "updates {updates:?} do not hold a slice of {width} elements for each of {} indices",
        indices.len()
    );
    let find_rows = || checked(&Tensor::vector(call.device, indices)?, x.len() / width);
    plan_updated(call, x, matches!(operation, 3 | 5), find_rows, |y, positions| {
        let updates = if updates.rank() == x.rank() { &axes_last(updates, &inner)? } else { updates };
        let updates = updates.reshape(&[updates.len() / width, width])?.narrow(0, 0, indices.len())?;
        update_reshaped(&axes_last(y, &inner)?, &[y.len() / width, width], |rows| match operation {
            0 => rows.put(Combine::Add, &updates, positions, 0),
            1 => rows.put(Combine::Subtract, &updates, positions, 0),
            2 => rows.put(Combine::Multiply, &updates, positions, 0),
            3 => rows.put(Combine::Divide, &updates, positions, 0),
            6 => rows.put(Combine::Assign, &updates, positions, 0),
            _ => combine_reversed(operation == 5, rows, &updates, indices),
        })
    })
}

/// `rows[index] = update - rows[index]`, or the quotient if `divide`, in rounds in which no index repeats.
fn combine_reversed(divide: bool, rows: &Tensor, updates: &Tensor, indices: &[i64]) -> Result {
    /// From this length on, a pass for each row costs less than gathering the rows and scattering them again.
    const LONG_ROW: usize = 512;
    let join = binary_formula(|update, old| if divide { update / old } else { update - old });
    if rows.shape()[1] >= LONG_ROW {
        return indices.iter().enumerate().try_for_each(|(source, &target)| {
            let row = rows.select(0, target as usize)?;
            combine(&row, &updates.select(0, source)?, &row, &join)
        });
    }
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
        let sources = Tensor::vector(rows.device(), &sources)?;
        let targets = Tensor::vector(rows.device(), &targets)?;
        let operands = [&updates.take(&sources, 0)?, &rows.take(&targets, 0)?];
        let combined = map(operands, |[update, old]| join(update, old))?;
        rows.put(Combine::Assign, &combined, &targets, 0)?;
    }
    Ok(())
}
