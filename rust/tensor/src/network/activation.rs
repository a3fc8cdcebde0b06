//! The activations that recurrent cells can use.

use nd4j_core::expr::Expr;

use crate::activation::{
    elu, hard_sigmoid, hard_sigmoid_derivative, leaky_relu, leaky_relu_derivative, softplus, softsign_derivative, step,
    thresholded_relu, times_one_minus,
};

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
            Activation::LeakyRelu { alpha } => leaky_relu(x, alpha),
            Activation::Relu { threshold } => thresholded_relu(x, threshold),
            Activation::ScaledTanh { alpha, beta } => (x * beta).tanh() * alpha,
            Activation::HardSigmoid => hard_sigmoid(x),
            Activation::Elu { alpha } => elu(x, alpha),
            Activation::Softsign => x / (x.abs() + 1.0),
            Activation::Softplus => softplus(x),
        }
    }

    /// The derivative at `x`, where the function is `y`.
    pub fn slope<'a>(self, x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
        match self {
            Activation::Tanh => 1.0 - y.square(),
            Activation::Sigmoid => times_one_minus(y),
            Activation::Affine { alpha, .. } => x.constant(alpha),
            Activation::LeakyRelu { alpha } => leaky_relu_derivative(x, alpha),
            Activation::Relu { threshold } => step(x, threshold),
            Activation::ScaledTanh { alpha, beta } => (1.0 - (x * beta).tanh().square()) * (alpha * beta),
            Activation::HardSigmoid => hard_sigmoid_derivative(x),
            Activation::Elu { alpha } => x.lt(0.0).select(y + alpha, 1.0),
            Activation::Softsign => softsign_derivative(x),
            Activation::Softplus => x.sigmoid(),
        }
    }
}
