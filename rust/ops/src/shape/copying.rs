//! What the ops that only move elements have in common.

use nd4j_core::Element;

use crate::Order;
use crate::prelude::*;

/// Plans a copy of `view` that lies in memory in the order of `model`.
#[inline]
pub(crate) fn plan_view(call: &Call, view: &Tensor, model: &Tensor) -> Result<Planned> {
    call.plan_direct(Spec::new(view.dtype(), view.shape()).ordered_like(model), |y| y.assign(view))
}

/// Copies elements in row-major order between tensors of one length, in one pass unless neither can be reshaped.
pub(crate) fn copy_reshaped(from: &Tensor, to: &Tensor) -> Result {
    match from.layout().reshape(to.shape())? {
        Some(layout) => to.assign(&from.with_layout(layout)?),
        None => to.write_reshaped(from.shape(), |to| to.assign(from)),
    }
}

/// Has `update` read and write `target` as if it had `shape`: through a view if possible, else through a copy.
pub(crate) fn update_reshaped(target: &Tensor, shape: &[usize], update: impl FnOnce(&Tensor) -> Result) -> Result {
    if let Some(layout) = target.layout().reshape(shape)? {
        return update(&target.with_layout(layout)?);
    }
    let copy = target.reshape(shape)?;
    update(&copy)?;
    copy_reshaped(&copy, target)
}

/// The view with all axes in reverse order.
pub(crate) fn reversed_axes(x: &Tensor) -> Result<Tensor> {
    x.permute(&(0..x.rank()).rev().collect::<Dims>())
}

/// The view that has `axes` last, in that order, after all the others.
pub(crate) fn axes_last(x: &Tensor, axes: &[usize]) -> Result<Tensor> {
    let others = (0..x.rank()).filter(|axis| !axes.contains(axis));
    x.permute(&others.chain(axes.iter().copied()).collect::<Dims>())
}

/// The elements in row-major order as a vector, for reading.
pub(crate) fn flat(x: &Tensor) -> Result<Tensor> {
    x.reshape(&[x.len()])
}

/// The first element of an array that stands for one number.
pub(crate) fn first_element<T: Element>(array: &Tensor, name: &str) -> Result<T> {
    if array.len() > 1 { flat(array)?.narrow(0, 0, 1)?.item(name) } else { array.item(name) }
}

/// The sum of lengths, which the caller chose and so may overflow.
pub(crate) fn total_length(lengths: impl IntoIterator<Item = usize>) -> Result<usize> {
    lengths.into_iter().try_fold(0, usize::checked_add).ok_or_else(|| invalid!("the result has too many elements"))
}

/// `call`, but an output of shape `[0]` keeps that shape even if an input is `Nd4j.empty`.
pub(crate) fn with_shaped_outputs<'a>(call: &Call<'a>) -> Call<'a> {
    Call { shapeless_inputs: &[], ..*call }
}

/// The memory order that ND4J writes as the character `c` or `f`.
pub(crate) fn order_named(code: i64) -> Result<Order> {
    match u8::try_from(code) {
        Ok(b'c') => Ok(Order::RowMajor),
        Ok(b'f') => Ok(Order::ColumnMajor),
        _ => bail!("order must be 99 ('c') or 102 ('f'), but is {code}"),
    }
}

/// Splits a list of lengths into the order that may lead it, as -99 or -102, and the rest.
pub(crate) fn leading_order(values: &[i64]) -> (Option<Order>, &[i64]) {
    match values.first().and_then(|first| order_named(first.wrapping_neg()).ok()) {
        Some(order) => (Some(order), &values[1..]),
        None => (None, values),
    }
}

/// `dtype`, which the caller chose for an array of numbers.
pub(crate) fn numeric(dtype: DType) -> Result<DType> {
    ensure!(dtype != DType::Utf8, "type must be numeric, but is {dtype}");
    Ok(dtype)
}

/// `rows` followed by the lengths `rest`.
pub(crate) fn with_rows(rows: usize, rest: &[usize]) -> Dims {
    [rows].into_iter().chain(rest.iter().copied()).collect()
}
