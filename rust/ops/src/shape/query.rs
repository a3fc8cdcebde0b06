//! Shapes as data.

use super::copying::with_shaped_outputs;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("shape_of", "x; i: type? -> shape", shape_of).also(&["shape"]),
    op("shapes_of", "arrays... -> shapes...", shapes_of).also(&["shape_n"]),
    op("size", "x -> count", size),
    op("size_at", "x; i: axis -> length", size_at),
    op("rank", "x -> rank", rank),
];

/// The shape that Java sees: `Nd4j.empty` has rank 0.
fn visible_shape<'a>(call: &Call<'a>, position: usize) -> Result<&'a [usize]> {
    let x = call.input(position, "x")?;
    Ok(if call.shapeless_inputs.contains(&position) { &[] } else { x.shape() })
}

fn write_lengths(vector: &Tensor, lengths: &[usize]) -> Result {
    vector.write(&lengths.iter().map(|&length| length as i64).collect::<Vec<_>>())
}

/// Plans vectors that hold `lists`.
fn plan_lists(call: &Call, dtype: DType, lists: &[&[usize]]) -> Result<Planned> {
    let specs: Vec<Spec> = lists.iter().map(|list| Spec::new(dtype, &[list.len()])).collect();
    with_shaped_outputs(call).plan_many_direct(&specs, |vectors| {
        vectors.iter().zip(lists).try_for_each(|(vector, list)| write_lengths(vector, list))
    })
}

fn plan_count(call: &Call, dtype: DType, count: usize) -> Result<Planned> {
    call.plan_direct(Spec::new(dtype, &[]), |y| y.write(&[count as i64]))
}

/// The shape of `x`, as LONG unless `type` gives another type's code.
fn shape_of(call: &Call) -> Result<Planned> {
    plan_lists(call, DType::from_code(call.int_or(0, DType::I64.code()))?, &[visible_shape(call, 0)?])
}

/// The shape of each input.
fn shapes_of(call: &Call) -> Result<Planned> {
    let shapes = (0..call.inputs.len()).map(|position| visible_shape(call, position));
    plan_lists(call, DType::I64, &shapes.collect::<Result<Vec<_>>>()?)
}

/// The number of elements in `x`.
fn size(call: &Call) -> Result<Planned> {
    plan_count(call, DType::I64, call.input(0, "x")?.len())
}

/// The length of one axis of `x`.
fn size_at(call: &Call) -> Result<Planned> {
    let shape = visible_shape(call, 0)?;
    plan_count(call, DType::I64, shape[axis(call.int(0, "axis")?, shape.len())?])
}

/// The number of axes of `x`.
fn rank(call: &Call) -> Result<Planned> {
    plan_count(call, DType::I32, visible_shape(call, 0)?.len())
}
