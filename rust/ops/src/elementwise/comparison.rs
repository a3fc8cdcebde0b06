//! Comparisons, and tests of single values.

use super::formula::{Binary, broadcast_spec, combine};
use crate::prelude::*;

const SIGNATURE: &str = "x, y -> holds";

pub(super) const OPS: &[Op] = &[
    op("equals", SIGNATURE, |call| compare(call, &equal)).also(&["equal"]),
    op("not_equals", SIGNATURE, |call| compare(call, &not_equal)),
    op("less", SIGNATURE, |call| compare(call, &less)),
    op("less_equal", SIGNATURE, |call| compare(call, &less_or_equal)),
    op("greater", SIGNATURE, |call| compare(call, &greater)),
    op("greater_equal", SIGNATURE, |call| compare(call, &greater_or_equal)),
];

/// Compares `x` and `y`, which are broadcast against each other.
fn compare(call: &Call, formula: &dyn Binary) -> Result<Planned> {
    let (x, y) = (call.numeric_input(0, "x")?, call.numeric_input(1, "y")?);
    call.plan_direct(broadcast_spec(call, DType::Bool, x, y)?, |holds| combine(holds, x, y, formula))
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

/// `|x - y|`, which is 0 for equal infinities and does not wrap for unsigned integers.
pub(crate) fn distance<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x.eq(y).select(0.0, x.max(y) - x.min(y))
}

/// `x · 0` is 0 unless `x` is infinite or NaN. Unlike a comparison with infinity, that holds for integers too.
pub(crate) fn is_finite(x: Expr) -> Expr {
    (x * 0.0).eq(0.0)
}

pub(crate) fn is_not_finite(x: Expr) -> Expr {
    (x * 0.0).ne(0.0)
}

pub(crate) fn is_infinite(x: Expr) -> Expr {
    is_not_finite(x) - x.is_nan()
}
