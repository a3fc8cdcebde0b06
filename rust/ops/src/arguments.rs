//! Turning users' numbers into axes, lengths, orders and types.

use nd4j_core::{DType, Dims, Element, Result, bail, ensure, invalid};
use nd4j_tensor::Tensor;

use crate::plan::Order;

/// How ND4J says "all axes".
const WHOLE_ARRAY: i64 = i32::MAX as i64;

/// An axis of an array of rank `rank`. A negative one counts from the end.
pub(crate) fn axis(value: i64, rank: usize) -> Result<usize> {
    let from_start = if value < 0 { value + rank as i64 } else { value };
    ensure!((0..rank as i64).contains(&from_start), "axis {value} is out of range for rank {rank}");
    Ok(from_start as usize)
}

/// The axes to reduce, in ascending order and without repeats. None, or `Integer.MAX_VALUE`, means all.
pub(crate) fn axes(values: &[i64], rank: usize) -> Result<Dims> {
    let scalar = rank == 0 && matches!(values, [0] | [-1]);
    if values.is_empty() || values == [WHOLE_ARRAY] || scalar {
        return Ok((0..rank).collect());
    }
    let mut axes = values.iter().map(|&value| axis(value, rank)).collect::<Result<Dims>>()?;
    axes.sort_unstable();
    axes.dedup();
    Ok(axes)
}

/// A length or a count, which must not be negative.
pub(crate) fn length(value: i64, name: &str) -> Result<usize> {
    usize::try_from(value).map_err(|_| invalid!("{name} must not be negative, but is {value}"))
}

/// A shape, or another list of lengths.
pub(crate) fn lengths(values: &[i64], name: &str) -> Result<Dims> {
    ensure!(values.iter().all(|&value| value >= 0), "{name} must not be negative, but is {values:?}");
    Ok(values.iter().map(|&value| value as usize).collect())
}

/// The gradient for an output of shape `shape`. SameDiff starts a loss of any shape with a scalar, which stands for all
/// of its elements.
pub(crate) fn output_gradient(gradient: &Tensor, shape: &[usize]) -> Result<Tensor> {
    if gradient.rank() == 0 { gradient.broadcast_to(shape) } else { gradient.expect_shape("gradient", shape).cloned() }
}

/// The first element of an array that stands for one number.
pub(crate) fn first_element<T: Element>(array: &Tensor, name: &str) -> Result<T> {
    if array.len() > 1 { array.reshape(&[array.len()])?.narrow(0, 0, 1)?.item(name) } else { array.item(name) }
}

/// The sum of lengths, which the caller chose and so may overflow.
pub(crate) fn total_length(lengths: impl IntoIterator<Item = usize>) -> Result<usize> {
    lengths.into_iter().try_fold(0, usize::checked_add).ok_or_else(|| invalid!("the result has too many elements"))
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
