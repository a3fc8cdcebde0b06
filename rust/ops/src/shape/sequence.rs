//! Evenly spaced numbers.

use nd4j_core::Element;

use crate::arguments::{first_element, numeric};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("range", "start?, limit?, step?; i: start?, limit?, step?; t: start?, limit?, step?; d: type? -> y", range),
    op("lin_space", "start?, stop?, count?; i: count?; t: start?, stop?; d: type? -> y", lin_space),
];

fn plan_reals(call: &Call, dtype: DType, count: usize, start: f64, step: f64) -> Result<Planned> {
    numeric(dtype)?;
    call.plan_direct(Spec::new(dtype, &[count]), |y| {
        // A formula with only integer operands would truncate the step.
        let computed = if y.dtype().is_float() { y.dtype() } else { DType::F64 };
        y.write_as(computed, |y| y.compute([&y.coordinate(0)?], |[index]| index * step + start))
    })
}

/// `[start, limit, step]` from `limit` alone, from `start` and `limit`, or from all three.
fn bounds<T: Copy + From<u8>>(given: &[T]) -> Result<[T; 3]> {
    match *given {
        [] => bail!("limit is missing"),
        [limit] => Ok([0.into(), limit, 1.into()]),
        [start, limit] => Ok([start, limit, 1.into()]),
        [start, limit, step, ..] => Ok([start, limit, step]),
    }
}

fn input_bounds<T: Element + From<u8>>(call: &Call) -> Result<[T; 3]> {
    bounds(&call.inputs.iter().map(|bound| first_element(bound, "each bound")).collect::<Result<Vec<T>>>()?)
}

/// `start`, `start + step` and so on, up to but without `limit`.
///
/// The bounds are the inputs, or else the integer arguments, or else the real ones, and give the default type.
fn range(call: &Call) -> Result<Planned> {
    match call.inputs.first().map(|start| start.dtype()) {
        Some(dtype) if dtype.is_float() => real_range(call, dtype, input_bounds(call)?),
        Some(dtype) => integer_range(call, dtype, input_bounds(call)?),
        None if call.ints.is_empty() => real_range(call, DType::F32, bounds(call.reals)?),
        None => {
            let [start, limit, step] = bounds(call.ints)?;
            let narrow = i32::try_from(start).is_ok() && i32::try_from(limit).is_ok();
            integer_range(call, if narrow { DType::I32 } else { DType::I64 }, [start, limit, step])
        }
    }
}

fn integer_range(call: &Call, dtype: DType, [start, limit, step]: [i64; 3]) -> Result<Planned> {
    let arrives = start == limit || step.cmp(&0) == limit.cmp(&start);
    ensure!(arrives, "steps of {step} do not lead from {start} to {limit}");
    let count = limit.abs_diff(start).div_ceil(step.unsigned_abs().max(1)) as usize;
    let dtype = numeric(call.dtype_or(0, dtype))?;
    call.plan_direct(Spec::new(dtype, &[count]), |y| {
        y.compute([&y.coordinate(0)?], |[index]| index.mul_add(step, start))
    })
}

fn real_range(call: &Call, dtype: DType, [start, limit, step]: [f64; 3]) -> Result<Planned> {
    let dtype = call.dtype_or(0, dtype);
    if start == limit {
        return plan_reals(call, dtype, 0, start, step);
    }
    let steps = (limit - start) / step;
    ensure!(steps > 0.0 && steps.is_finite(), "steps of {step} do not lead from {start} to {limit}");
    // The quotient is rounded, so it is the candidate for last element that decides.
    let short = (limit - (start + steps.trunc() * step)) * step.signum() > 0.0;
    plan_reals(call, dtype, (steps as usize).saturating_add(usize::from(short)), start, step)
}

/// `count` evenly spaced numbers from `start` to `stop`, both included.
///
/// Their type is that of `start` if it is an input, else `type`, FLOAT by default.
fn lin_space(call: &Call) -> Result<Planned> {
    let (dtype, start, stop, count) = match call.inputs.first() {
        Some(start) => {
            let stop = first_element(call.input(1, "stop")?, "stop")?;
            let count = length(first_element(call.input(2, "count")?, "count")?, "count")?;
            (start.dtype(), first_element(start, "start")?, stop, count)
        }
        None => (call.dtype_or(0, DType::F32), call.real(0, "start")?, call.real(1, "stop")?, call.size(0, "count")?),
    };
    let step = if count > 1 { (stop - start) / (count - 1) as f64 } else { 0.0 };
    plan_reals(call, dtype, count, start, step)
}
