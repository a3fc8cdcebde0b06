//! Rounding reals to the values that a few bits could hold, to train a model that will be quantised.

use super::formula::require_each;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("fake_quant_with_min_max_vars", "x, min?, max?; i: bits?; t: min?, max?; b: narrow? -> y", one_range)
        .also(&["fake_quant_with_min_max_args"]),
    op("fake_quant_with_min_max_vars_per_channel", "x, min, max; i: bits?; b: narrow? -> y", range_per_channel)
        .also(&["fake_quant_with_min_max_args_per_channel"]),
];

fn one_range(call: &Call) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    let bound = |position: usize, name| {
        let value = call.input_or_real(position + 1, position, name)?;
        Tensor::full(call.device, x.dtype(), &[], value)
    };
    quantise(call, x, &bound(0, "min")?, &bound(1, "max")?)
}

/// Channels lie along the last axis.
fn range_per_channel(call: &Call) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    let channels = [x.shape().last().copied().unwrap_or(1)];
    let min = call.numeric_input(1, "min")?.expect_shape("min", &channels)?;
    let max = call.numeric_input(2, "max")?.expect_shape("max", &channels)?;
    quantise(call, x, min, max)
}

/// Rounds to evenly spaced levels. The range is nudged so that 0 is one of them; a narrow one leaves out the lowest.
fn quantise(call: &Call, x: &Tensor, min: &Tensor, max: &Tensor) -> Result<Planned> {
    let bits = call.int_or(0, 8);
    ensure!((2..=16).contains(&bits), "bits must be from 2 to 16, but is {bits}");
    let (lowest, highest) = (f64::from(call.bool_or(0, false)), f64::from((1 << bits) - 1));
    call.plan_direct(Spec::like(x), |y| {
        let dtype = x.dtype().widened();
        let (step, low, high) = (min.like(dtype)?, min.like(dtype)?, min.like(dtype)?);
        map_into([&step, &low, &high], [min, max], |[min, max]| {
            let step = (max - min) / (highest - lowest);
            let zero = (lowest - min / step).clamp(lowest, highest).round();
            [step, (lowest - zero) * step, (highest - zero) * step]
        })?;
        require_each(&step, "the step from min towards max must be positive", &|step| step.gt(0.0))?;
        y.compute([x, &step, &low, &high], |[x, step, low, high]| {
            ((x.clamp(low, high) - low) / step + 0.5).floor() * step + low
        })
    })
}
