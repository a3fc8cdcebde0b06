//! Arrays of one or two values.

use nd4j_core::Combine;

use super::copying::with_shaped_outputs;
use super::matrix::diagonals;
use crate::Order;
use crate::arguments::{leading_order, numeric, order_named};
use crate::indexing::indices::extremes;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("fill", "shape, value?; i: value?; t: value?; b: value? -> y", fill),
    op("fill_as", "x, value?; i: value?; t: value? -> y", fill_as).also(&["fill_like", "filllike"]),
    op("zeros_as", "x; d: type? -> y", |call| constant_like(call, 0)).also(&["zeros_like", "zeroslike"]),
    op("ones_as", "x; d: type? -> y", |call| constant_like(call, 1)),
    op("create", "shape; i: order, type?; b: initialise?; d: type? -> y", create),
    op("eye", "sizes...; i: order?, rows?, columns?, batch...; t: type?; d: type? -> y", eye),
    op("onehot", "indices, depth?, on?, off?; i: axis?, depth?; t: on?, off?; d: type? -> y", one_hot),
    op("sequence_mask", "lengths, width?; i: width?, type?; d: type? -> mask", sequence_mask),
];

/// Plans an array that holds the call's value: input 1, or else its first real, integer or boolean argument.
fn plan_filled(call: &Call, spec: Spec) -> Result<Planned> {
    if let Some(value) = call.inputs.get(1) {
        let value = if value.len() == 1 { &value.reshape(&[])? } else { value };
        value.check_broadcast(&spec.shape)?;
        return call.plan_direct(spec, |y| y.assign(value));
    }
    ensure!(spec.dtype != DType::Utf8, "the value for an array of strings must be an input");
    match (call.reals, call.ints, call.bools) {
        (&[value, ..], _, _) => call.plan_direct(spec, |y| y.fill(value)),
        (_, &[value, ..], _) => call.plan_direct(spec, |y| y.fill(value)),
        (_, _, &[value, ..]) => call.plan_direct(spec, |y| y.fill(i64::from(value))),
        _ => bail!("value is missing"),
    }
}

/// An array of `shape` that holds `value`, in the type of that input, or as FLOAT, INT or BOOL for an argument.
fn fill(call: &Call) -> Result<Planned> {
    let shape = call.lengths_input(0, "shape")?;
    let dtype = match call.inputs.get(1) {
        Some(value) => value.dtype(),
        None if !call.reals.is_empty() => DType::F32,
        None if !call.ints.is_empty() => DType::I32,
        None => DType::Bool,
    };
    plan_filled(call, Spec::new(dtype, &shape))
}

/// An array like `x` that holds `value`.
fn fill_as(call: &Call) -> Result<Planned> {
    plan_filled(call, Spec::like(call.input(0, "x")?))
}

fn constant_like(call: &Call, value: i64) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let dtype = call.dtype_or(0, x.dtype());
    ensure!(dtype != DType::Utf8 || value == 0, "type must be numeric, but is {dtype}");
    call.plan_direct(Spec::like(x).with_dtype(dtype), |y| y.fill(value))
}

/// A new array of `shape`. It holds zeros whether or not `initialise` asks for them.
fn create(call: &Call) -> Result<Planned> {
    let shape = call.lengths_input(0, "shape")?;
    let order = order_named(call.int(0, "order")?)?;
    let dtype = call.ints.get(1).map_or(Ok(call.dtype_or(0, DType::F32)), |&code| DType::from_code(code))?;
    call.plan_direct(Spec { order, ..Spec::new(dtype, &shape) }, |y| y.fill(0))
}

/// Identity matrices of shape `[batch.., rows, columns]`. The inputs, if any, give the numbers in place of the
/// integer arguments. `order` is -99 or -102, and `type` is FLOAT by default.
fn eye(call: &Call) -> Result<Planned> {
    let numbers = match call.inputs {
        [] => call.ints.to_vec(),
        inputs => inputs.iter().map(Tensor::to_vec).collect::<Result<Vec<Vec<i64>>>>()?.concat(),
    };
    let (order, sizes) = leading_order(&numbers);
    let shape: Dims = match &lengths(sizes, "sizes")?[..] {
        [] => bail!("rows is missing"),
        &[rows] => Dims::from_slice(&[rows, rows]),
        [rows, columns, batch @ ..] => batch.iter().chain([rows, columns]).copied().collect(),
    };
    let dtype =
        numeric(call.reals.first().map_or(Ok(call.dtype_or(0, DType::F32)), |&code| DType::from_code(code as i64))?)?;
    call.plan_direct(Spec { order: order.unwrap_or(Order::RowMajor), ..Spec::new(dtype, &shape) }, |y| {
        y.fill(0)?;
        diagonals(y)?.fill(1)
    })
}

/// A new `axis` (the last by default) of length `depth` that holds `on` at each index and `off` elsewhere.
///
/// An index outside `0..depth` gives `off` throughout.
fn one_hot(call: &Call) -> Result<Planned> {
    let indices = call.numeric_input(0, "indices")?;
    let along = axis(call.int_or(0, -1), indices.rank() + 1)?;
    let depth = match call.ints.get(1) {
        Some(&depth) => depth,
        None => call.numeric_input(1, "depth")?.item("depth")?,
    };
    ensure!(depth > 0, "depth must be positive, but is {depth}");
    // They are tensors, so that a LONG keeps every bit.
    let real = |value: f64| Tensor::from_slice(call.device, &[], &[value]);
    let given = |position: usize, name: &str| call.numeric_input(position, name)?.reshape(&[]);
    let (on, off) = match call.inputs.len() {
        0..=2 => (real(call.real_or(0, 1.0))?, real(call.real_or(1, 0.0))?),
        3 => (given(2, "on")?, real(0.0)?),
        _ => (given(2, "on")?, given(3, "off")?),
    };
    let dtype = numeric(call.dtype_or(0, DType::F32))?;
    let mut shape = Dims::from_slice(indices.shape());
    shape.insert(along, depth as usize);
    with_shaped_outputs(call).plan(Spec::new(dtype, &shape), |y| {
        let indices = indices.cast(DType::I64)?.insert_axis(along)?;
        let inside = map([&indices], |[index]| index.clamp(0, depth - 1))?;
        let hits = map_as(DType::Bool, [&indices, &inside], |[index, inside]| index.eq(inside))?;
        let marks = map([&hits, &on.cast(dtype)?, &off.cast(dtype)?], |[hit, on, off]| hit.select(on, off))?;
        y.assign(&off)?;
        y.scatter(Combine::Assign, &marks, &inside, along)
    })
}

/// A new last axis that is true for the first `lengths` places. It has `width` places, or more if a length needs them.
///
/// The type is BOOL by default. If `width` is an input, the first integer argument is the type's code.
fn sequence_mask(call: &Call) -> Result<Planned> {
    let counts = call.numeric_input(0, "lengths")?.cast(DType::I64)?;
    let (width, code) = match call.inputs.get(1) {
        Some(width) => (width.item("width")?, call.ints.first()),
        None => (call.int_or(0, 0), call.ints.get(1)),
    };
    let dtype = code.map_or(Ok(call.dtype_or(0, DType::Bool)), |&code| DType::from_code(code))?;
    let (_, longest) = extremes(&counts)?.unwrap_or_default();
    let mut shape = Dims::from_slice(counts.shape());
    shape.push(width.max(longest).max(0) as usize);
    call.plan_direct(Spec::new(numeric(dtype)?, &shape).ordered_like(&counts), |mask| {
        let last = counts.rank();
        mask.compute([&mask.coordinate(last)?, &counts.insert_axis(last)?], |[place, count]| place.lt(count))
    })
}
