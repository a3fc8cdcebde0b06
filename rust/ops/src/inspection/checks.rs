//! Ops that inspect an array, or fail if it is not as it should be.

use crate::elementwise::comparison::is_not_finite;
use crate::indexing::mask::count_true;
use crate::prelude::*;
use crate::text::strings::read_string;

pub(super) const OPS: &[Op] = &[
    op("Assert", "condition, data... -> copy", assert),
    op("check_numerics", "x, message -> y", check_numerics),
    op("is_numeric_tensor", "x -> answer", is_numeric_tensor),
    op("noop", "arrays... -> copies...", noop),
];

/// A copy of `condition`, or an error if any of it is false.
fn assert(call: &Call) -> Result<Planned> {
    let condition = call.numeric_input(0, "condition")?;
    call.plan_direct(Spec::like(condition), |copy| {
        ensure!(count_true(condition)? == condition.len(), "the assertion failed: condition is false");
        copy.assign(condition)
    })
}

/// A copy of `x`, or an error with `message` if it holds a NaN or an infinity.
fn check_numerics(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let message = read_string(call, 1, "message")?;
    call.plan_direct(Spec::like(x), |y| {
        let count = count_true(&map_as(DType::Bool, [x], |[x]| is_not_finite(x))?)?;
        ensure!(count == 0, "{message}: {count} of the elements of x are NaN or infinite");
        y.assign(x)
    })
}

/// Whether `x` has an integer or floating-point type.
fn is_numeric_tensor(call: &Call) -> Result<Planned> {
    let dtype = call.input(0, "x")?.dtype();
    call.plan_direct(Spec::new(DType::Bool, &[]), |answer| {
        answer.fill(i64::from(dtype.is_float() || dtype.is_integer()))
    })
}

/// Passes on as many of its inputs as there are outputs for.
fn noop(call: &Call) -> Result<Planned> {
    let count = if call.query.is_some() { call.inputs.len() } else { call.outputs.len() };
    let specs: Vec<Spec> = call.inputs.iter().take(count).map(Spec::like).collect();
    call.plan_many(&specs, |copies| copies.iter().zip(call.inputs).try_for_each(|(copy, x)| copy.assign(x)))
}
