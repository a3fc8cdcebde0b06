//! Activation functions and their derivatives, as formulas. Each derivative takes the function's input.

use std::f64::consts::FRAC_2_PI;

use nd4j_core::expr::{Expr, Operand};

const SELU_SCALE: f64 = 1.050_700_987_355_480_5;
const SELU_ALPHA: f64 = 1.673_263_242_354_377_2;

/// `sigmoid(1.702 · x)` approximates the normal distribution function.
const GELU_SLOPE: f64 = 1.702;

/// A size past which every gate is 0 or 1 in every type. Capping there keeps infinities from meeting zeros.
const SATURATION: f64 = 1e10;

/// LeCun's `1.7159 · tanh(2x / 3)`, and the quartic term of the rational function that stands for `tanh` in it.
const LECUN_SCALE: f64 = 1.7159;
const LECUN_SLOPE: f64 = 2.0 / 3.0;
const RATIONAL_QUARTIC: f64 = 1.41645;

pub fn relu<'a>(x: Expr<'a>, cutoff: impl Operand<'a>) -> Expr<'a> {
    x.max(cutoff)
}

pub fn relu6<'a>(x: Expr<'a>, cutoff: impl Operand<'a>) -> Expr<'a> {
    x.clamp(cutoff, 6.0)
}

/// `x` above the threshold, else 0.
pub fn thresholded_relu<'a>(x: Expr<'a>, threshold: impl Operand<'a>) -> Expr<'a> {
    x.le(threshold).select(0.0, x)
}

/// The derivative of [`relu`] and of [`thresholded_relu`].
pub fn step<'a>(x: Expr<'a>, cutoff: impl Operand<'a>) -> Expr<'a> {
    x.gt(cutoff)
}

pub fn leaky_relu<'a>(x: Expr<'a>, alpha: impl Operand<'a>) -> Expr<'a> {
    x.lt(0.0).select(x * alpha, x)
}

pub fn leaky_relu_derivative<'a>(x: Expr<'a>, alpha: impl Operand<'a>) -> Expr<'a> {
    x.lt(0.0).select(alpha, 1.0)
}

pub fn elu<'a>(x: Expr<'a>, alpha: impl Operand<'a>) -> Expr<'a> {
    x.lt(0.0).select(x.expm1() * alpha, x)
}

pub fn elu_derivative<'a>(x: Expr<'a>, alpha: impl Operand<'a>) -> Expr<'a> {
    x.ge(0.0).select(1.0, x.exp() * alpha)
}

pub fn selu(x: Expr) -> Expr {
    elu(x, SELU_ALPHA) * SELU_SCALE
}

pub fn selu_derivative(x: Expr) -> Expr {
    x.gt(0.0).select(SELU_SCALE, x.exp() * (SELU_ALPHA * SELU_SCALE))
}

pub fn sigmoid_derivative(x: Expr) -> Expr {
    times_one_minus(x.sigmoid())
}

/// The sigmoid's derivative, from its output.
pub fn times_one_minus(y: Expr) -> Expr {
    y * (1.0 - y)
}

pub fn hard_sigmoid(x: Expr) -> Expr {
    x.mul_add(0.2, 0.5).clamp(0.0, 1.0)
}

pub fn hard_sigmoid_derivative(x: Expr) -> Expr {
    x.abs().le(2.5) * 0.2
}

pub fn log_sigmoid(x: Expr) -> Expr {
    x.min(0.0) - (-x.abs()).exp().log1p()
}

pub fn log_sigmoid_derivative(x: Expr) -> Expr {
    (-x).sigmoid()
}

pub fn tanh_derivative(x: Expr) -> Expr {
    1.0 - x.tanh().square()
}

pub fn hard_tanh(x: Expr) -> Expr {
    x.clamp(-1.0, 1.0)
}

pub fn hard_tanh_derivative(x: Expr) -> Expr {
    x.abs().le(1.0)
}

pub fn rectified_tanh(x: Expr) -> Expr {
    x.tanh().max(0.0)
}

pub fn rectified_tanh_derivative(x: Expr) -> Expr {
    x.le(0.0).select(0.0, tanh_derivative(x))
}

/// `p = a + a² + 1.41645 · a⁴`, for which `p / (1 + p)` is nearly `tanh(a)`.
fn rational_polynomial(a: Expr) -> Expr {
    let squared = a.square();
    squared.mul_add(RATIONAL_QUARTIC, 1.0).mul_add(squared, a)
}

/// The size of the argument of `tanh`. It is capped where the function is flat, so that no power of it overflows.
fn rational_argument(x: Expr) -> Expr {
    (x.abs() * LECUN_SLOPE).min(1e8)
}

pub fn rational_tanh(x: Expr) -> Expr {
    let polynomial = rational_polynomial(rational_argument(x));
    x.sign() * LECUN_SCALE * polynomial / (polynomial + 1.0)
}

pub fn rational_tanh_derivative(x: Expr) -> Expr {
    let a = rational_argument(x);
    let slope = a.square().mul_add(4.0 * RATIONAL_QUARTIC, 2.0).mul_add(a, 1.0);
    slope * (LECUN_SCALE * LECUN_SLOPE) / (rational_polynomial(a) + 1.0).square()
}

/// `log(1 + eˣ)`, whose derivative is the sigmoid.
pub fn softplus(x: Expr) -> Expr {
    x.max(0.0) + (-x.abs()).exp().log1p()
}

pub fn softsign(x: Expr) -> Expr {
    let x = x.clamp(-SATURATION.powi(2), SATURATION.powi(2));
    x / (x.abs() + 1.0)
}

pub fn softsign_derivative(x: Expr) -> Expr {
    1.0 / (x.abs() + 1.0).square()
}

pub fn cube(x: Expr) -> Expr {
    x.square() * x
}

pub fn cube_derivative(x: Expr) -> Expr {
    x.square() * 3.0
}

/// `x · gate`, which tends to 0 where the gate closes.
fn gated<'a>(x: Expr<'a>, gate: Expr<'a>) -> Expr<'a> {
    x.max(-SATURATION) * gate
}

pub fn swish(x: Expr) -> Expr {
    gated(x, x.sigmoid())
}

pub fn swish_derivative(x: Expr) -> Expr {
    let gate = x.sigmoid();
    x.clamp(-SATURATION, SATURATION).mul_add(times_one_minus(gate), gate)
}

pub fn mish(x: Expr) -> Expr {
    gated(x, softplus(x).tanh())
}

pub fn mish_derivative(x: Expr) -> Expr {
    let gate = softplus(x).tanh();
    (x.clamp(-SATURATION, SATURATION) * x.sigmoid()).mul_add(1.0 - gate.square(), gate)
}

pub fn gelu(x: Expr) -> Expr {
    gated(x, (x * GELU_SLOPE).sigmoid())
}

pub fn gelu_derivative(x: Expr) -> Expr {
    swish_derivative(x * GELU_SLOPE)
}

/// ND4J cubes the coefficient together with `x`, unlike the GELU paper. Trained models depend on that curve.
pub fn precise_gelu(x: Expr) -> Expr {
    let argument = (x + cube(x * 0.044715)) * (2.0 * FRAC_2_PI.sqrt());
    gated(x, argument.sigmoid())
}

/// The published derivative, with its coefficients cubed as in [`precise_gelu`]. It is within 1e-4 of that curve's.
pub fn precise_gelu_derivative(x: Expr) -> Expr {
    let x = x.clamp(-SATURATION, SATURATION);
    let tanh = x.mul_add(0.797885, cube(x * 0.0356774)).tanh();
    let slope = x.mul_add(0.398942, cube(x * 0.0535161));
    slope.mul_add(1.0 - tanh.square(), tanh.mul_add(0.5, 0.5))
}
