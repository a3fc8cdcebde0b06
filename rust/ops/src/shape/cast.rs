//! Copies, with or without a change of type.

use nd4j_core::{Layout, Strides};

use crate::arguments::numeric;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("identity", "x -> y", identity).also(&["linear"]),
    op("stop_gradient", "x -> y", identity).also(&["StopGradient"]),
    op("identity_bp", "x, gradient -> x_gradient", identity_bp).also(&["LinearGrad"]),
    op("identity_n", "x, others... -> y, other_copies...", identity_n),
    op("cast", "x; i: type?; d: type? -> y", cast).also(&["Cast"]),
    op("to_double", "x -> y", |call| cast_to(call, DType::F64)),
    op("to_float16", "x -> y", |call| cast_to(call, DType::F16)),
    op("to_float32", "x -> y", |call| cast_to(call, DType::F32)),
    op("to_int32", "x -> y", |call| cast_to(call, DType::I32)),
    op("to_int64", "x -> y", |call| cast_to(call, DType::I64)),
    op("to_uint32", "x -> y", |call| cast_to(call, DType::U32)),
    op("to_uint64", "x -> y", |call| cast_to(call, DType::U64)),
    op("bitcast", "x; i: type -> y", bitcast).also(&["BitCast"]),
];

/// A copy of `x`.
fn identity(call: &Call) -> Result<Planned> {
    cast_to(call, call.input(0, "x")?.dtype())
}

/// A copy of `gradient`.
fn identity_bp(call: &Call) -> Result<Planned> {
    let (x, gradient) = (call.input(0, "x")?, call.numeric_input(1, "gradient")?);
    gradient.check_broadcast(x.shape())?;
    let dtype = if x.dtype().is_float() { x.dtype() } else { gradient.dtype() };
    call.plan_direct(Spec::like(x).with_dtype(dtype), |x_gradient| x_gradient.assign(gradient))
}

/// A copy of each input.
fn identity_n(call: &Call) -> Result<Planned> {
    call.input(0, "x")?;
    let specs: Vec<Spec> = call.inputs.iter().map(Spec::like).collect();
    call.plan_many(&specs, |copies| copies.iter().zip(call.inputs).try_for_each(|(copy, x)| copy.assign(x)))
}

/// `x` in `type`, which is a data-type argument or else a type's code.
fn cast(call: &Call) -> Result<Planned> {
    match call.dtypes.first() {
        Some(&dtype) => cast_to(call, dtype),
        None => cast_to(call, DType::from_code(call.int(0, "type")?)?),
    }
}

fn cast_to(call: &Call, dtype: DType) -> Result<Planned> {
    let x = call.input(0, "x")?;
    call.plan_direct(Spec::like(x).with_dtype(dtype), |y| y.assign(x))
}

/// The bytes of `x` as another type. A narrower type adds a last axis, and a wider one takes it away.
fn bitcast(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let dtype = numeric(DType::from_code(call.int(0, "type")?)?)?;
    let (from, to) = (x.dtype().size(), dtype.size());
    let mut shape = Dims::from_slice(x.shape());
    if from > to && !x.is_empty() {
        shape.push(from / to);
    } else if from < to && !x.is_empty() {
        let fits = shape.pop() == Some(to / from);
        ensure!(fits, "the last axis of x must have length {} to make {dtype}, but x is {x:?}", to / from);
    }
    // Bytes are cast to BOOL, since no other byte than 0 or 1 may be stored as one.
    let pieces = if dtype == DType::Bool { DType::U8 } else { dtype };
    call.plan(Spec::new(dtype, &shape).ordered_like(x), |y| match from < to {
        true => in_pieces(y, x.dtype())?.assign(x),
        false if from > to => y.assign(&in_pieces(x, pieces)?),
        false => y.assign(&x.bitcast(pieces)?),
    })
}

/// The view of `wide` in which a new last axis runs over each element's pieces of type `narrow`.
fn in_pieces(wide: &Tensor, narrow: DType) -> Result<Tensor> {
    let pieces = wide.dtype().size() / narrow.size();
    let shape: Dims = wide.shape().iter().copied().chain([pieces]).collect();
    let strides: Strides =
        wide.strides().iter().map(|stride| stride.wrapping_mul(pieces as isize)).chain([1]).collect();
    let layout = Layout::new(&shape, &strides, wide.offset() * pieces as isize)?;
    Ok(Tensor::new(wide.device(), wide.reinterpret(narrow, layout)?))
}
