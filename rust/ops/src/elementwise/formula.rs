//! How a formula meets its operands. Named and numbered ops share these drivers, so each is compiled once.

use std::borrow::Cow;

use half::{bf16, f16};
use nd4j_core::{broadcast_shapes, element_count};
use nd4j_tensor::total;

use crate::prelude::*;

/// A formula of one value.
pub(crate) trait Unary: for<'a> Fn(Expr<'a>) -> Expr<'a> {}

impl<F: for<'a> Fn(Expr<'a>) -> Expr<'a>> Unary for F {}

/// A formula of two values.
pub(crate) trait Binary: for<'a> Fn(Expr<'a>, Expr<'a>) -> Expr<'a> {}

impl<F: for<'a> Fn(Expr<'a>, Expr<'a>) -> Expr<'a>> Binary for F {}

/// Gives a closure the signature of a formula, which it cannot infer from a return type.
pub(crate) fn unary_formula<F: Unary>(formula: F) -> F {
    formula
}

/// See [`unary_formula`].
pub(crate) fn binary_formula<F: Binary>(formula: F) -> F {
    formula
}

/// Overwrites `output` with a formula of `x`.
pub(crate) fn apply(output: &Tensor, x: &Tensor, formula: &dyn Unary) -> Result {
    output.compute([x], |[x]| formula(x))
}

/// Overwrites `output` with a formula of `x` and `y`.
pub(crate) fn combine(output: &Tensor, x: &Tensor, y: &Tensor, formula: &dyn Binary) -> Result {
    output.compute([x, y], |[x, y]| formula(x, y))
}

/// Plans a formula of `x`, with its type, shape and order.
pub(crate) fn plan_unary(call: &Call, x: &Tensor, formula: &dyn Unary) -> Result<Planned> {
    call.plan_direct(Spec::like(x), |output| apply(output, x, formula))
}

/// Plans a formula of `x` and `y` broadcast against each other, in the type of `x`.
pub(crate) fn plan_binary(call: &Call, x: &Tensor, y: &Tensor, formula: &dyn Binary) -> Result<Planned> {
    call.plan_direct(broadcast_spec(call, x.dtype(), x, y)?, |output| {
        if x.dtype() == y.dtype() {
            return combine(output, x, y, formula);
        }
        combine(output, x, &y.cast(x.dtype())?, formula)
    })
}

/// The result of broadcasting `x` and `y`. It lies like the one of higher rank, and is `Nd4j.empty` if either is.
#[inline]
pub(crate) fn broadcast_spec(call: &Call, dtype: DType, x: &Tensor, y: &Tensor) -> Result<Spec> {
    if !call.shapeless_inputs.is_empty() {
        return Ok(Spec::shapeless(dtype));
    }
    if y.rank() == 0 || x.shape() == y.shape() {
        return Ok(Spec::like(x).with_dtype(dtype));
    }
    let model = if y.rank() > x.rank() || x.len() == 1 { y } else { x };
    Ok(Spec::new(dtype, &broadcast_shapes(x.shape(), y.shape())?).ordered_like(model))
}

/// Lines `operand` up with `whole`: element for element in row-major order if their lengths agree, whatever their
/// shapes, and else by broadcasting.
#[inline]
pub(crate) fn aligned<'a>(operand: &'a Tensor, whole: &Tensor) -> Result<Cow<'a, Tensor>> {
    if operand.rank() == 0 || operand.shape() == whole.shape() {
        Ok(Cow::Borrowed(operand))
    } else if operand.len() == 1 {
        operand.reshape(&[]).map(Cow::Owned)
    } else if operand.len() == whole.len() {
        operand.reshape(whole.shape()).map(Cow::Owned)
    } else {
        operand.check_broadcast(whole.shape())?;
        Ok(Cow::Borrowed(operand))
    }
}

/// Like [`aligned`], but a smaller `operand` runs along `dimensions` of `whole` and repeats along the others.
pub(crate) fn aligned_along<'a>(operand: &'a Tensor, whole: &Tensor, dimensions: &[i64]) -> Result<Cow<'a, Tensor>> {
    if operand.len() == whole.len() || operand.len() == 1 {
        return aligned(operand, whole);
    }
    let mut shape = Dims::from_elem(1, whole.rank());
    for axis in axes(dimensions, whole.rank())? {
        shape[axis] = whole.shape()[axis];
    }
    if element_count(&shape)? == operand.len() {
        return operand.reshape(&shape).map(Cow::Owned);
    }
    ensure!(
        operand.rank() == whole.rank() && operand.check_broadcast(whole.shape()).is_ok(),
        "an operand of shape {:?} does not fit dimensions {dimensions:?} of shape {:?}",
        operand.shape(),
        whole.shape()
    );
    Ok(Cow::Borrowed(operand))
}

/// `value` as a half type would store it, so that it compares equal to an element that was set to it.
pub(crate) fn as_stored(value: f64, dtype: DType) -> f64 {
    match dtype {
        DType::F16 => f16::from_f64(value).to_f64(),
        DType::BF16 => bf16::from_f64(value).to_f64(),
        _ => value,
    }
}

/// The value of a FLOAT or DOUBLE tensor of one element.
pub(crate) fn single_real(tensor: &Tensor) -> Result<Option<f64>> {
    Ok(match (tensor.len(), tensor.dtype()) {
        (1, DType::F32) => Some(tensor.item::<f32>("the scalar")?.into()),
        (1, DType::F64) => Some(tensor.item("the scalar")?),
        _ => None,
    })
}

/// Fails unless the test holds for every element. The message is `rule`, and the first value that breaks it.
pub(crate) fn require_each(x: &Tensor, rule: &str, test: &dyn Unary) -> Result {
    let axes: Dims = (0..x.rank()).collect();
    if total::<i64, _>([x], |[x]| !test(x))? == 0 {
        return Ok(());
    }
    let position = reduce(Reduction::ArgMin, &axes, [x], |[x]| test(x))?.item::<i64>("the position")?;
    let value: f64 = x.reshape(&[x.len()])?.select(0, position as usize)?.item("the value")?;
    bail!("{rule}, but element {position} is {value}")
}
