//! Joining arrays.

use super::copying::{copy_reshaped, with_shaped_outputs};
use crate::Order;
use crate::arguments::{order_named, total_length};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("concat", "parts..., axis?; i: axis?; b: axis_is_input? -> joined", concat).also(&[
        "ParallelConcat",
        "concat_v2",
        "concatv2",
    ]),
    op("concat_bp", "parts..., gradient?, axis?; i: axis?; b: axis_is_input? -> part_gradients...", concat_bp),
    op("stack", "parts...; i: axis? -> stacked", stack).also(&["Pack", "pack"]),
    op("parallel_stack", "parts... -> stacked", parallel_stack),
    op("flatten", "parts...; i: order -> vector", flatten),
];

/// The arrays of a `concat` call, and its axis: the last input if `axis_is_input`, else the integer argument.
fn arrays_and_axis<'a>(call: &Call<'a>) -> Result<(&'a [Tensor], i64)> {
    let axis_is_input = call.bool_or(0, false);
    match call.inputs.split_last() {
        Some((axis, arrays)) if axis_is_input => Ok((arrays, axis.item("axis")?)),
        _ => Ok((call.inputs, call.int(0, "axis")?)),
    }
}

/// A scalar is joined as a vector of one element.
fn part_shape(part: &Tensor) -> &[usize] {
    if part.rank() == 0 { &[1] } else { part.shape() }
}

/// The shape of `parts` joined along `axis`, and that axis counted from the start.
fn joined_shape<'a>(mut parts: impl Iterator<Item = &'a Tensor>, along: i64) -> Result<(Dims, usize)> {
    let first = parts.next().map_or(&[0][..], part_shape);
    let along = axis(along, first.len())?;
    let mut shape = Dims::from_slice(first);
    for other in parts.map(part_shape) {
        let fits = other.len() == first.len() && (0..first.len()).all(|k| k == along || other[k] == first[k]);
        ensure!(fits, "shapes {first:?} and {other:?} cannot be joined along axis {along}");
        shape[along] = total_length([shape[along], other[along]])?;
    }
    Ok((shape, along))
}

/// The parts that have a shape: `Nd4j.empty` can be joined to anything.
fn shaped<'a>(call: &Call<'a>, parts: &'a [Tensor]) -> impl Iterator<Item = &'a Tensor> + use<'a> {
    let shapeless = call.shapeless_inputs;
    parts.iter().enumerate().filter(move |(position, _)| !shapeless.contains(position)).map(|(_, part)| part)
}

/// The first of `parts`, once all that have elements are known to have its type.
fn first_of_one_type(parts: &[Tensor]) -> Result<&Tensor> {
    let first = parts.first().ok_or_else(|| invalid!("at least one array must be given"))?;
    match parts.iter().position(|part| part.dtype() != first.dtype() && !part.is_empty()) {
        Some(other) => bail!("input {other} has type {}, but input 0 has {}", parts[other].dtype(), first.dtype()),
        None => Ok(first),
    }
}

/// Joins `parts` along an axis that they have.
fn concat(call: &Call) -> Result<Planned> {
    let (parts, along) = arrays_and_axis(call)?;
    let first = first_of_one_type(parts)?;
    let (shape, along) = joined_shape(shaped(call, parts), along)?;
    with_shaped_outputs(call).plan(Spec::new(first.dtype(), &shape).ordered_like(first), |joined| {
        let mut start = 0;
        for part in parts.iter().filter(|part| !part.is_empty()) {
            let count = part_shape(part)[along];
            joined.narrow(along, start, count)?.assign(part)?;
            start += count;
        }
        Ok(())
    })
}

/// Cuts `gradient` into the shapes of `parts`.
fn concat_bp(call: &Call) -> Result<Planned> {
    let (arrays, along) = arrays_and_axis(call)?;
    let (gradient, parts) = arrays.split_last().ok_or_else(|| invalid!("gradient is missing"))?;
    let (shape, along) = joined_shape(shaped(call, parts), along)?;
    let gradient = output_gradient(gradient, &shape)?;
    call.plan_many(&parts.iter().map(Spec::like).collect::<Vec<_>>(), |part_gradients| {
        let mut start = 0;
        for part in part_gradients.iter().filter(|part| !part.is_empty()) {
            let count = part_shape(part)[along];
            copy_reshaped(&gradient.narrow(along, start, count)?, part)?;
            start += count;
        }
        Ok(())
    })
}

/// Joins `parts`, which have one shape, along a new axis (0 by default).
fn stack(call: &Call) -> Result<Planned> {
    stack_along(call, call.int_or(0, 0))
}

/// `stack` along axis 0.
fn parallel_stack(call: &Call) -> Result<Planned> {
    stack_along(call, 0)
}

fn stack_along(call: &Call, along: i64) -> Result<Planned> {
    let first = first_of_one_type(call.inputs)?;
    if call.inputs.len() == 1 && !call.shapeless_inputs.is_empty() {
        return with_shaped_outputs(call).plan(Spec::like(first), |_| Ok(()));
    }
    let along = axis(along, first.rank() + 1)?;
    for part in call.inputs {
        part.expect_shape("every input", first.shape())?;
    }
    let mut shape = Dims::from_slice(first.shape());
    shape.insert(along, call.inputs.len());
    call.plan(Spec::new(first.dtype(), &shape).ordered_like(first), |stacked| {
        call.inputs.iter().enumerate().try_for_each(|(index, part)| stacked.select(along, index)?.assign(part))
    })
}

/// The elements of all `parts`, each read in `order` (99 for C, 102 for F), in one vector.
fn flatten(call: &Call) -> Result<Planned> {
    let first = first_of_one_type(call.inputs)?;
    let order = order_named(call.int(0, "order")?)?;
    let total = total_length(call.inputs.iter().map(|part| part.len()))?;
    with_shaped_outputs(call).plan(Spec::new(first.dtype(), &[total]), |vector| {
        let mut start = 0;
        for part in call.inputs.iter().filter(|part| !part.is_empty()) {
            let part = if order == Order::ColumnMajor { part.reverse_axes()? } else { part.clone() };
            copy_reshaped(&part, &vector.narrow(0, start, part.len())?)?;
            start += part.len();
        }
        Ok(())
    })
}
