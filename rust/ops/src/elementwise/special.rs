//! Rounding, and the special functions.

use nd4j_core::expr::Ternary;

use super::activation::{numeric, real};
use super::formula::{plan_binary, require_each};
use crate::prelude::*;

const UNARY: &str = "x -> y";

pub(super) const OPS: &[Op] = &[
    op("Floor", UNARY, |call| numeric(call, &|x| x.floor())).also(&["floor"]),
    op("rint", UNARY, |call| numeric(call, &|x| x.rint())),
    op("square", UNARY, |call| numeric(call, &|x| x.square())),
    op("Log1p", UNARY, |call| real(call, &|x| x.log1p())).also(&["log1p"]),
    op("lgamma", UNARY, |call| numeric(call, &|x| x.lgamma())),
    op("digamma", UNARY, |call| numeric(call, &|x| x.digamma())),
    op("igamma", "a, x -> y", |call| incomplete_gamma(call, false)),
    op("igammac", "a, x -> y", |call| incomplete_gamma(call, true)),
    op("polygamma", "n, x -> y", polygamma).also(&["PolyGamma", "polyGamma"]),
    op("zeta", "x, q -> y", zeta).also(&["Zeta"]),
    op("betainc", "a, b, x -> y", incomplete_beta).also(&["BetaInc", "betaInc"]),
];

/// The regularised lower or upper incomplete gamma function.
fn incomplete_gamma(call: &Call, upper: bool) -> Result<Planned> {
    let (a, x) = (call.float_input(0, "a")?, call.float_input(1, "x")?);
    plan_binary(call, a, x, &|a, x| if upper { upper_gamma(a, x) } else { lower_gamma(a, x) })
}

/// The regularised lower incomplete gamma function.
pub(crate) fn lower_gamma<'a>(a: Expr<'a>, x: Expr<'a>) -> Expr<'a> {
    let large = is_large_shape(a, x);
    large.select((-normal_deviate(a, x)).erfc() * 0.5, large.select(1.0, a).igamma(x))
}

/// The regularised upper incomplete gamma function.
pub(crate) fn upper_gamma<'a>(a: Expr<'a>, x: Expr<'a>) -> Expr<'a> {
    let large = is_large_shape(a, x);
    large.select(normal_deviate(a, x).erfc() * 0.5, large.select(1.0, a).igammac(x))
}

/// Whether the series would lose more digits than the normal approximation does.
fn is_large_shape<'a>(a: Expr<'a>, x: Expr<'a>) -> Expr<'a> {
    a.gt(1e7).and(a.lt(f64::INFINITY)).and(x.ge(0.0))
}

/// Wilson and Hilferty's: the cube root of a gamma variate is nearly normal. It is scaled for `erfc`.
fn normal_deviate<'a>(a: Expr<'a>, x: Expr<'a>) -> Expr<'a> {
    // An integer program computes this too, and must not divide by zero.
    let a = a.max(1.0);
    let excess = (((x - a) / a).log1p() / 3.0).expm1();
    (excess + 1.0 / a / 9.0) * (a * 4.5).sqrt()
}

/// The `n`th derivative of the digamma function, `(-1)ⁿ⁺¹ · n! · ζ(n + 1, x)`. It is NaN for a fractional `n`.
fn polygamma(call: &Call) -> Result<Planned> {
    let n = call.float_input(0, "n")?;
    let x = call.float_input(1, "x")?.expect_shape("x", n.shape())?;
    call.plan_direct(Spec::like(n), |y| {
        require_each(n, "n must not be negative", &|n| n.ge(0.0))?;
        require_each(x, "x must be positive", &|x| x.gt(0.0))?;
        // The factorial overflows FLOAT long before the product does.
        y.write_as(DType::F64, |y| {
            y.compute([n, x], |[n, x]| {
                let size = (n + 1.0).lgamma().exp().rint() * (n + 1.0).zeta(x);
                let derivative = n.select((n % 2.0).select(size, -size), x.digamma());
                n.eq(n.floor()).select(derivative, f64::NAN)
            })
        })
    })
}

/// Hurwitz's zeta function.
fn zeta(call: &Call) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    let q = call.float_input(1, "q")?.expect_shape("q", x.shape())?;
    call.plan_direct(Spec::like(x), |y| {
        require_each(x, "x must be greater than 1", &|x| x.gt(1.0))?;
        require_each(q, "q must be positive", &|q| q.gt(0.0))?;
        y.compute([x, q], |[x, q]| x.zeta(q))
    })
}

/// The regularised incomplete beta function.
fn incomplete_beta(call: &Call) -> Result<Planned> {
    let a = call.float_input(0, "a")?;
    let b = call.float_input(1, "b")?.expect_shape("b", a.shape())?;
    let x = call.float_input(2, "x")?.expect_shape("x", a.shape())?;
    call.plan_direct(Spec::like(a), |y| {
        require_each(a, "a must be positive", &|a| a.gt(0.0))?;
        require_each(b, "b must be positive", &|b| b.gt(0.0))?;
        require_each(x, "x must be from 0 to 1", &|x| x.ge(0.0) * x.le(1.0))?;
        y.compute([a, b, x], |[a, b, x]| {
            // Past this size the continued fraction is cut short, and the logarithms of the gamma function cancel.
            a.max(b).gt(1e10).select(f64::NAN, a).ternary(Ternary::Betainc, b, x)
        })
    })
}
