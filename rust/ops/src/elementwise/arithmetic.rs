//! Arithmetic on two arrays, which are broadcast against each other. The result has the type of the first.

use nd4j_core::expr::Compute;

use super::formula::{Binary, binary_formula, broadcast_spec, plan_binary, single_real};
use crate::prelude::*;

const SIGNATURE: &str = "x, y -> z";

pub(super) const OPS: &[Op] = &[
    op("add", SIGNATURE, |call| binary(call, &add)),
    op("subtract", SIGNATURE, |call| binary(call, &subtract)).also(&["Sub", "sub"]),
    op("reversesubtract", SIGNATURE, |call| binary(call, &reverse_subtract)).also(&["RSub"]),
    op("squaredsubtract", SIGNATURE, |call| binary(call, &squared_subtract)).also(&["squareddifference"]),
    op("multiply", SIGNATURE, |call| binary(call, &multiply)).also(&["Mul"]),
    op("divide", SIGNATURE, |call| division(call, 1, &divide)).also(&["Div"]),
    op("realdiv", SIGNATURE, |call| division(call, 1, &divide)).also(&["RealDiv"]),
    op("reversedivide", SIGNATURE, |call| division(call, 0, &reverse_divide)).also(&["RDiv"]),
    op("divide_no_nan", SIGNATURE, |call| division(call, 1, &safe_divide)),
    op("truncatediv", SIGNATURE, |call| division(call, 1, &truncate_divide)),
    op("floordiv", SIGNATURE, |call| division(call, 1, &floor_divide)),
    op("floormod", SIGNATURE, |call| division(call, 1, &modulo)),
    op("mod", SIGNATURE, |call| division(call, 1, &modulo)),
    op("reversemod", SIGNATURE, |call| division(call, 0, &reverse_modulo)),
    op("maximum", SIGNATURE, |call| binary(call, &maximum)),
    op("minimum", SIGNATURE, |call| binary(call, &minimum)),
    op("Pow", SIGNATURE, |call| binary(call, &power(call)?)),
    op("tf_atan2", "y, x -> angle", |call| binary(call, &|y, x| y.atan2(x))),
    op("assign", SIGNATURE, assign).also(&["copy", "set"]),
    op("axpy", "x, y, a?; t: a? -> z", axpy),
];

/// A formula of two arrays of any type, in the type of the first.
pub(super) fn binary(call: &Call, formula: &dyn Binary) -> Result<Planned> {
    plan_binary(call, call.numeric_input(0, "x")?, call.numeric_input(1, "y")?, formula)
}

fn division(call: &Call, divisor: usize, formula: &dyn Binary) -> Result<Planned> {
    let dtype = call.input(divisor, "the divisor")?.dtype();
    ensure!(dtype != DType::Bool, "the divisor (input {divisor}) must not be {dtype}");
    binary(call, formula)
}

/// `y` in the type of `x`, broadcast against it.
fn assign(call: &Call) -> Result<Planned> {
    let (x, y) = (call.input(0, "x")?, call.input(1, "y")?);
    call.plan_direct(broadcast_spec(call, x.dtype(), x, y)?, |z| z.assign(y))
}

/// `a · x + y`. `a` is 1 unless it is given.
fn axpy(call: &Call) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    let y = call.float_input(1, "y")?.expect_shape("y", x.shape())?;
    let a = call.scalar_input_or(2, "a", call.real_or(0, 1.0))?;
    plan_binary(call, x, y, &|x, y| x.mul_add(a, y))
}

pub(crate) fn add<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x + y
}

pub(crate) fn subtract<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x - y
}

pub(crate) fn reverse_subtract<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    y - x
}

pub(crate) fn squared_subtract<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    (x - y).square()
}

pub(crate) fn multiply<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x * y
}

pub(crate) fn divide<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x / y
}

pub(crate) fn reverse_divide<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    y / x
}

/// The quotient, or 0 where `y` is 0.
pub(crate) fn safe_divide<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    if matches!(x.compute(), Compute::F32 | Compute::F64) {
        return y.select(x / y, 0.0);
    }
    // Both branches are computed, and an integer division by zero would be an error.
    y.select(x / y.select(y, 1.0), 0.0)
}

pub(crate) fn truncate_divide<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    (x / y).trunc()
}

pub(crate) fn floor_divide<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x.floor_div(y)
}

/// The remainder with the sign of `y`.
pub(crate) fn modulo<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x.floor_mod(y)
}

pub(crate) fn reverse_modulo<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    y.floor_mod(x)
}

/// The remainder with the sign of `x`.
pub(crate) fn truncate_modulo<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x % y
}

/// IEEE 754's remainder: what is left by the nearest quotient, with ties to the even one.
pub(crate) fn nearest_remainder<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let remainder = x % y;
    let (past, short) = (remainder.abs(), y.abs() - remainder.abs());
    let odd_quotient = (x % (y + y)).ne(remainder);
    let overshoots = odd_quotient.select(past.ge(short), past.gt(short));
    overshoots.select(-remainder.sign() * short, remainder)
}

pub(crate) fn maximum<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x.max(y)
}

pub(crate) fn minimum<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x.min(y)
}

/// The value of greater magnitude, with its sign.
pub(crate) fn absolute_maximum<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x.abs().le(magnitude_or(y, f64::INFINITY)).select(y, x)
}

/// The value of lesser magnitude, with its sign.
pub(crate) fn absolute_minimum<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    x.abs().ge(magnitude_or(y, 0.0)).select(y, x)
}

/// `|x|`, with a stand-in for NaN that makes it win a comparison.
fn magnitude_or(x: Expr, for_nan: f64) -> Expr {
    let magnitude = x.abs();
    magnitude.is_nan().select(for_nan, magnitude)
}

/// `|x - y| / (|x| + |y|)`, or 0 where both are 0.
pub(crate) fn relative_error<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let size = x.abs() + y.abs();
    safe_divide((x - y).abs(), size)
}

/// `x` to the power `y`, for a call whose input 1 is `y`.
pub(crate) fn power(call: &Call) -> Result<impl Binary + use<>> {
    let exponent = single_exponent(call)?;
    Ok(binary_formula(move |x, y| exponent.map_or_else(|| x.pow(y), |exponent| raise(x, exponent))))
}

/// The derivative of [`power`] by `x`.
pub(crate) fn power_derivative(call: &Call) -> Result<impl Binary + use<>> {
    let exponent = single_exponent(call)?;
    Ok(binary_formula(move |x, y| {
        let lowered = exponent.map_or_else(|| x.pow(y - 1.0), |exponent| raise(x, exponent - 1.0));
        y.select(y * lowered, 0.0)
    }))
}

fn single_exponent(call: &Call) -> Result<Option<f64>> {
    if call.input(0, "x")?.dtype().is_float() { single_real(call.input(1, "y")?) } else { Ok(None) }
}

/// A real `x` to a fixed power. The usual ones cost far less than `pow`.
pub(crate) fn raise(x: Expr, exponent: f64) -> Expr {
    match exponent {
        -2.0 => 1.0 / x.square(),
        -1.5 => 1.0 / (x.abs() * root(x)),
        -1.0 => 1.0 / x,
        -0.5 => 1.0 / root(x),
        0.5 => root(x),
        1.0 => x,
        2.0 => x.square(),
        3.0 => x.square() * x,
        4.0 => x.square().square(),
        _ => x.pow(exponent),
    }
}

/// `x` to the power 0.5, which unlike its square root is positive for -0 and -∞.
fn root(x: Expr) -> Expr {
    x.eq(f64::NEG_INFINITY).select(f64::INFINITY, x.sqrt().abs())
}
