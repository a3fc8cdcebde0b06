//! The same elements under another shape, or with their axes in another order.

use nd4j_core::element_count;

use super::copying::{copy_reshaped, plan_view, with_shaped_outputs};
use crate::Order;
use crate::arguments::leading_order;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("reshape", "x, shape?; i: order?, shape... -> y", reshape),
    op("set_shape", "x, shape -> y", reshape),
    op("reshapeas", "x, model -> y", reshape_as).also(&["reshape_as"]),
    op("flatten_2d", "x; i: axis? -> matrix", flatten_2d),
    op("expand_dims", "x, axis?; i: axis? -> y", expand_dims),
    op("squeeze", "x, axes?; i: axes... -> y", squeeze),
    op("permute", "x, axes?; i: axes... -> y", permute),
    op("transpose", "x, axes?; i: axes... -> y", permute),
    op("order", "x; i: column_major -> y", order),
];

fn plan_reshaped(call: &Call, x: &Tensor, spec: Spec) -> Result<Planned> {
    ensure!(element_count(&spec.shape)? == x.len(), "shape {:?} cannot be reshaped to {:?}", x.shape(), spec.shape);
    call.plan_direct(spec, |y| copy_reshaped(x, y))
}

/// The elements of `x`, in row-major order, under `shape`, in which one length may be -1 to have it worked out.
///
/// `order`, -99 or -102, says only how the result lies in memory.
fn reshape(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let (order, shape) = leading_order(call.ints);
    let shape = match call.inputs.get(1) {
        Some(given) => completed_shape(x, leading_order(&given.to_vec()?).1)?,
        None => completed_shape(x, shape)?,
    };
    let spec = Spec { order: order.unwrap_or(Order::RowMajor), ..Spec::new(x.dtype(), &shape) };
    plan_reshaped(&with_shaped_outputs(call), x, spec)
}

fn completed_shape(x: &Tensor, wanted: &[i64]) -> Result<Dims> {
    let unknown = wanted.iter().position(|&length| length == -1);
    let valid = wanted.iter().enumerate().all(|(axis, &length)| length >= 0 || Some(axis) == unknown);
    ensure!(valid, "shape may have one -1 and no other negative length, but is {wanted:?}");
    let mut shape: Dims = wanted.iter().map(|length| length.unsigned_abs() as usize).collect();
    if let Some(unknown) = unknown {
        element_count(&shape)?;
        // Any length would fit beside a zero, so it is chosen as if neither shape had its zeros.
        let without_zeros = |shape: &[usize]| shape.iter().filter(|&&length| length > 0).product::<usize>();
        let count = if shape.contains(&0) { without_zeros(x.shape()) } else { x.len() };
        shape[unknown] = count / without_zeros(&shape);
    }
    Ok(shape)
}

/// `x` under the shape of `model`.
fn reshape_as(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    plan_reshaped(call, x, Spec::like(call.input(1, "model")?).with_dtype(x.dtype()))
}

/// `x` as a matrix whose rows span the axes before `axis` (1 by default).
fn flatten_2d(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let given = call.int_or(0, 1);
    let (rows, columns) = x.shape().split_at(if given == x.rank() as i64 { x.rank() } else { axis(given, x.rank())? });
    let shape = [rows.iter().product(), columns.iter().product()];
    plan_reshaped(call, x, Spec::new(x.dtype(), &shape).ordered_like(x))
}

/// `x` with a new axis of length 1.
fn expand_dims(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let position = match call.ints.first() {
        _ if x.rank() == 0 => 0,
        Some(&position) => position,
        None => call.input(1, "axis")?.item("axis")?,
    };
    plan_view(call, &x.insert_axis(axis(position, x.rank() + 1)?)?, x)
}

/// `x` without those of `axes` (by default, of all axes) that have length 1.
fn squeeze(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let chosen = if call.ints.is_empty() { call.input_or_ints(1, 0)? } else { call.ints.to_vec() };
    let chosen = axes(&chosen, x.rank())?;
    let kept = x.shape().iter().enumerate().filter(|&(axis, &length)| length != 1 || !chosen.contains(&axis));
    let shape: Dims = kept.map(|(_, &length)| length).collect();
    plan_reshaped(call, x, Spec::new(x.dtype(), &shape).ordered_like(x))
}

/// The array whose axis `k` is axis `axes[k]` of `x`. By default the axes are reversed.
fn permute(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let permuted = |order: &[i64]| match order {
        [] => x.reverse_axes(),
        _ => x.permute(&order.iter().map(|&value| axis(value, x.rank())).collect::<Result<Dims>>()?),
    };
    let view = match call.inputs.get(1) {
        Some(order) => permuted(&order.to_vec()?)?,
        None => permuted(call.ints)?,
    };
    plan_view(call, &view, x)
}

/// A copy of `x` in F order if `column_major` is 1, else in C order.
fn order(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let order = if call.int(0, "column_major")? == 1 { Order::ColumnMajor } else { Order::RowMajor };
    call.plan_direct(Spec { order, ..Spec::like(x) }, |y| y.assign(x))
}
