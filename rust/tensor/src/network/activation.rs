//! The activations that recurrent cells can use.

use nd4j_core::expr::Expr;

/// A function of one value, with its derivative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activation {
    Tanh,
    Sigmoid,
    /// `alpha · x + beta`.
    Affine {
        alpha: f64,
        beta: f64,
    },
    /// `alpha · x` below zero, else `x`.
    LeakyRelu {
        alpha: f64,
    },
    /// `x` above the threshold, else zero.
    Relu {
        threshold: f64,
    },
    /// `alpha · tanh(beta · x)`.
    ScaledTanh {
        alpha: f64,
        beta: f64,
    },
    /// `x / 5 + 1 / 2`, kept between 0 and 1.
    HardSigmoid,
    /// `alpha · (exp(x) − 1)` below zero, else `x`.
    Elu {
        alpha: f64,
    },
    Softsign,
    Softplus,
}

impl Activation {
    /// The function at `x`.
    pub fn of(self, x: Expr<'_>) -> Expr<'_> {
        match self {
            Activation::Tanh => x.tanh(),
            Activation::Sigmoid => x.sigmoid(),
            Activation::Affine { alpha, beta } => x.mul_add(alpha, beta),
            Activation::LeakyRelu { alpha } => x.lt(0.0).select(x * alpha, x),
            Activation::Relu { threshold } => x.le(threshold).select(0.0, x),
            Activation::ScaledTanh { alpha, beta } => (x * beta).tanh() * alpha,
            Activation::HardSigmoid => x.mul_add(0.2, 0.5).clamp(0.0, 1.0),
            Activation::Elu { alpha } => x.lt(0.0).select(x.expm1() * alpha, x),
            Activation::Softsign => x / (x.abs() + 1.0),
            Activation::Softplus => x.max(0.0) + (-x.abs()).exp().log1p(),
        }
    }

    /// The derivative at `x`, where the function is `y`.
    pub fn slope<'a>(self, x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
        match self {
            Activation::Tanh => 1.0 - y.square(),
            Activation::Sigmoid => y * (1.0 - y),
            Activation::Affine { alpha, .. } => x.constant(alpha),
            Activation::LeakyRelu { alpha } => x.lt(0.0).select(alpha, 1.0),
            Activation::Relu { threshold } => x.gt(threshold),
            Activation::ScaledTanh { alpha, beta } => (1.0 - (x * beta).tanh().square()) * (alpha * beta),
            Activation::HardSigmoid => x.abs().le(2.5) * 0.2,
            Activation::Elu { alpha } => x.lt(0.0).select(y + alpha, 1.0),
            Activation::Softsign => 1.0 / (x.abs() + 1.0).square(),
            Activation::Softplus => x.sigmoid(),
        }
    }
}
