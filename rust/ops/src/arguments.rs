//! Turning users' integers into axes and lengths.

use nd4j_core::{Dims, Result, ensure, invalid};
use nd4j_tensor::Tensor;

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
