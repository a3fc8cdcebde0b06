//! Shapes as data.

use nd4j_core::broadcast_shapes;
use nd4j_tensor::reduced_shape;

use super::copying::with_shaped_outputs;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("shape_of", "x; i: type? -> shape", shape_of).also(&["shape"]),
    op("shapes_of", "arrays... -> shapes...", shapes_of).also(&["shape_n"]),
    op("size", "x -> count", size),
    op("size_at", "x; i: axis -> length", size_at),
    op("rank", "x -> rank", rank),
    op("broadcast_dynamic_shape", "first, second -> shape", broadcast_dynamic_shape),
    op("broadcastgradientargs", "first, second -> first_axes, second_axes", broadcast_gradient_axes)
        .also(&["BroadcastGradientArgs"]),
    op("evaluate_reduction_shape", "shape, axes; b: keep_dims?, matrix? -> reduced", evaluate_reduction_shape),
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

fn given_shape(call: &Call, position: usize, name: &str) -> Result<Dims> {
    lengths(&call.integer_input(position, name)?.to_vec()?, name)
}

/// The shape that two shapes broadcast to.
fn broadcast_dynamic_shape(call: &Call) -> Result<Planned> {
    let shape = broadcast_shapes(&given_shape(call, 0, "first")?, &given_shape(call, 1, "second")?)?;
    plan_lists(call, call.inputs[0].dtype(), &[&shape])
}

/// For each of two shapes, the axes of their broadcast shape over which its gradient is summed.
///
/// As in TensorFlow, those are the axes that it lacks or has with length 1, and none if the shapes are equal.
fn broadcast_gradient_axes(call: &Call) -> Result<Planned> {
    let (first, second) = (given_shape(call, 0, "first")?, given_shape(call, 1, "second")?);
    let rank = broadcast_shapes(&first, &second)?.len();
    let summed = |shape: &[usize]| -> Dims {
        let lacking = rank - shape.len();
        (0..rank).filter(|&axis| first != second && (axis < lacking || shape[axis - lacking] == 1)).collect()
    };
    plan_lists(call, call.inputs[0].dtype(), &[&summed(&first), &summed(&second)])
}

/// What a reduction over `axes` makes of `shape`. With `matrix` it keeps rank 2 at least, as ND4J once did.
fn evaluate_reduction_shape(call: &Call) -> Result<Planned> {
    let shape = given_shape(call, 0, "shape")?;
    let chosen = axes(&call.integer_input(1, "axes")?.to_vec()?, shape.len())?;
    let (keep_dims, matrix) = (call.bool_or(0, false), call.bool_or(1, false));
    let mut reduced = reduced_shape(&shape, &chosen, keep_dims);
    while matrix && reduced.len() < 2 {
        reduced.insert(if chosen.contains(&0) { 0 } else { reduced.len() }, 1);
    }
    plan_lists(call, DType::I64, &[&reduced])
}
