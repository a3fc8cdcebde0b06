//! Means and variances together, and the sums that they come from.

use nd4j_tensor::{kept_shape, reduced_shape};

use super::along_axes::reduced_axes;
use super::statistic::{squared_norm, sum};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("moments", "x, axes?; i: axes...; b: keep_dims? -> mean, variance", moments),
    op("sufficient_statistics", "x, axes; t: shift? -> count, sum, sum_of_squares, shift?", sufficient_statistics),
    op("normalize_moments", "count, sum, sum_of_squares; t: shift? -> mean, variance", normalise),
];

/// The mean and the population variance.
fn moments(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let axes = reduced_axes(call, x, 1)?;
    let shape = reduced_shape(x.shape(), &axes, call.bool_or(0, false));
    let spec = Spec::new(x.dtype().floating(), &shape);
    call.plan_many_direct(&[spec.clone(), spec], |outputs| {
        let (mean, variance) = x.moments(&axes)?;
        outputs[0].assign(&mean.reshape(&shape)?)?;
        outputs[1].assign(&variance.reshape(&shape)?)
    })
}

/// How many elements each result covers, their sum and the sum of their squares. A shift is only passed on.
fn sufficient_statistics(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let axes = axes(&call.integer_input(1, "axes")?.to_vec()?, x.rank())?;
    let (scalar, sums) = (Spec::new(x.dtype(), &[]), Spec::new(x.dtype(), &reduced_shape(x.shape(), &axes, false)));
    let specs = [scalar.clone(), sums.clone(), sums, scalar];
    call.plan_many(&specs[..if call.reals.is_empty() { 3 } else { 4 }], |outputs| {
        let kept = kept_shape(x.shape(), &axes);
        outputs[0].fill(x.size_along(&axes) as i64)?;
        outputs[1].write_reshaped(&kept, |output| sum(x, output))?;
        outputs[2].write_reshaped(&kept, |output| squared_norm(x, output))?;
        outputs.get(3).map_or(Ok(()), |shift| shift.fill(call.real(0, "shift")?))
    })
}

/// The mean and the variance from sums of values that had `shift` taken off.
fn normalise(call: &Call) -> Result<Planned> {
    let (count, sums) = (call.numeric_input(0, "count")?, call.numeric_input(1, "sum")?);
    let squares = call.numeric_input(2, "sum_of_squares")?.expect_shape("sum_of_squares", sums.shape())?;
    ensure!(count.len() == 1, "count must have one element, but has shape {:?}", count.shape());
    let spec = Spec::like(sums).with_dtype(sums.dtype().floating());
    call.plan_many_direct(&[spec.clone(), spec], |outputs| {
        map_into([&outputs[0], &outputs[1]], [&count.reshape(&[])?, sums, squares], |[count, sum, squares]| {
            let mean = sum / count;
            [mean + call.real_or(0, 0.0), squares / count - mean.square()]
        })
    })
}
