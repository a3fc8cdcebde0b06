//! Comparisons, logic, and tests of single values.

use nd4j_core::expr::Compute;

use super::arithmetic::binary;
use super::formula::{Binary, broadcast_spec, combine, plan_unary};
use crate::prelude::*;

const SIGNATURE: &str = "x, y -> holds";

pub(super) const OPS: &[Op] = &[
    op("equals", SIGNATURE, |call| compare(call, &equal)).also(&["equal"]),
    op("not_equals", SIGNATURE, |call| compare(call, &not_equal)),
    op("less", SIGNATURE, |call| compare(call, &less)),
    op("less_equal", SIGNATURE, |call| compare(call, &less_or_equal)),
    op("greater", SIGNATURE, |call| compare(call, &greater)),
    op("greater_equal", SIGNATURE, |call| compare(call, &greater_or_equal)),
    op("eq_scalar", SIGNATURE, |call| compare_first(call, &equal)).also(&["Equals"]),
    op("neq_scalar", SIGNATURE, |call| compare_first(call, &not_equal)).also(&["NotEquals", "notequals"]),
    op("lt_scalar", SIGNATURE, |call| compare_first(call, &less)),
    op("lte_scalar", SIGNATURE, |call| compare_first(call, &less_or_equal)).also(&["LessOrEquals", "lessorequals"]),
    op("gt_scalar", SIGNATURE, |call| compare_first(call, &greater)),
    op("gte_scalar", SIGNATURE, |call| compare_first(call, &greater_or_equal))
        .also(&["GreaterOrEquals", "greaterOrEquals"]),
    op("boolean_and", SIGNATURE, |call| binary(call, &|x, y| x.and(y))),
    op("boolean_or", SIGNATURE, |call| binary(call, &|x, y| x.or(y))),
    op("boolean_xor", SIGNATURE, |call| binary(call, &|x, y| (!x).ne(!y))),
    op("boolean_not", "x -> holds", |call| plan_unary(call, truth_values(call, "x")?, &|x| !x)),
    op("select", "condition, x, y -> z", select),
];

/// Compares `x` and `y`, which are broadcast against each other.
fn compare(call: &Call, formula: &dyn Binary) -> Result<Planned> {
    let (x, y) = (call.numeric_input(0, "x")?, call.numeric_input(1, "y")?);
    call.plan_direct(broadcast_spec(call, DType::Bool, x, y)?, |holds| combine(holds, x, y, formula))
}

/// Compares the first element of `x` with the first of `y`.
fn compare_first(call: &Call, formula: &dyn Binary) -> Result<Planned> {
    let first = |position, name| {
        let array = call.numeric_input(position, name)?;
        ensure!(!array.is_empty(), "{name} must have an element, but has shape {:?}", array.shape());
        (0..array.rank()).try_fold(array.clone(), |array, _| array.select(0, 0))
    };
    let (x, y) = (first(0, "x")?, first(1, "y")?);
    call.plan_direct(Spec::new(DType::Bool, &[]), |holds| combine(holds, &x, &y, formula))
}

fn truth_values<'a>(call: &Call<'a>, name: &str) -> Result<&'a Tensor> {
    let values = call.input(0, name)?;
    ensure!(values.dtype() == DType::Bool, "{name} (input 0) must be BOOL, but is {}", values.dtype());
    Ok(values)
}

/// `x` where the condition holds, else `y`. It has a value for each element, for each index of axis 0, or for all.
fn select(call: &Call) -> Result<Planned> {
    let (condition, x) = (truth_values(call, "condition")?, call.numeric_input(1, "x")?);
    let y = call.numeric_input(2, "y")?.expect_shape("y", x.shape())?;
    let condition = if condition.shape() == x.shape() {
        condition.clone()
    } else {
        let fits = condition.len() == 1 || x.shape().first() == Some(&condition.len());
        ensure!(fits, "a condition of shape {:?} does not fit x of shape {:?}", condition.shape(), x.shape());
        let shape: Dims = (0..x.rank()).map(|axis| if axis == 0 { condition.len() } else { 1 }).collect();
        condition.reshape(&shape)?
    };
    call.plan_direct(Spec::like(x), |z| z.compute([&condition, x, y], |[condition, x, y]| condition.select(x, y)))
}

pub(crate) fn equal<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x.eq(y)
}

pub(crate) fn not_equal<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x.ne(y)
}

pub(crate) fn less<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x.lt(y)
}

pub(crate) fn less_or_equal<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x.le(y)
}

pub(crate) fn greater<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x.gt(y)
}

pub(crate) fn greater_or_equal<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x.ge(y)
}

/// `|x - y|`, which is 0 for equal infinities and does not wrap for integers.
pub(crate) fn distance<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    match x.compute() {
        Compute::F32 | Compute::F64 => {
            let gap = (x - y).abs();
            x.eq(y).select(0.0, gap)
        }
        Compute::U64 => x.max(y) - x.min(y),
        Compute::I64 => {
            let gap = x.max(y) - x.min(y);
            gap.lt(0).select(i64::MAX, gap)
        }
    }
}

/// `x · 0` is 0 unless `x` is infinite or NaN. Unlike a comparison with infinity, that holds for integers too.
pub(crate) fn is_finite(x: Expr) -> Expr {
    (x * 0.0).eq(0.0)
}

pub(crate) fn is_not_finite(x: Expr) -> Expr {
    (x * 0.0).ne(0.0)
}

pub(crate) fn is_infinite(x: Expr) -> Expr {
    match x.compute() {
        Compute::F32 | Compute::F64 => x.abs().eq(f64::INFINITY),
        Compute::I64 | Compute::U64 => x.constant(0),
    }
}
