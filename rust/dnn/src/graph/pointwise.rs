//! The graph API's element-wise functions.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use nd4j_tensor::activation::softplus;
use nd4j_tensor::network::Activation;

use super::attributes::{
    ELU_ALPHA, POINTWISE_MODE, POINTWISE_NAN_PROPAGATION, RELU_LOWER_CLIP, RELU_LOWER_CLIP_SLOPE, RELU_UPPER_CLIP,
    SOFTPLUS_BETA, SWISH_BETA,
};
use super::node::Node;
use crate::activation::{swish, swish_slope};
use crate::prelude::*;
use crate::table::argument::{Coded, unknown_code};
use crate::tensor::arithmetic::Arithmetic;

/// The modes' numbers: arithmetic from 0, activations from this, and their gradients from twice this.
const MODE_GROUP: i64 = 100;

#[derive(Clone, Copy)]
pub(super) enum Function {
    Plain(Activation),
    /// `x` between the bounds, flat above them and with a slope below.
    Relu {
        low: f64,
        high: f64,
        slope: f64,
        nan: NanPropagation,
    },
    Gelu,
    Softplus {
        beta: f64,
    },
    Swish {
        beta: f64,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Pointwise {
    Arithmetic(Arithmetic, NanPropagation),
    Forward(Function),
    /// The second operand times the function's derivative at the first.
    Backward(Function),
}

/// The normal distribution's cumulative function.
fn normal_below(x: Expr<'_>) -> Expr<'_> {
    (x * FRAC_1_SQRT_2).erf().mul_add(0.5, 0.5)
}

impl Function {
    fn of(self, x: Expr<'_>) -> Expr<'_> {
        match self {
            Function::Plain(activation) => activation.of(x),
            Function::Relu { low, high, slope, nan } => {
                let x = nan.screen(x, low);
                if slope == 0.0 {
                    x.clamp(low, high)
                } else {
                    x.lt(low).select((x - low).mul_add(slope, low), x.min(high))
                }
            }
            Function::Gelu => x * normal_below(x),
            Function::Softplus { beta } => softplus(x * beta) / beta,
            Function::Swish { beta } => swish(x, beta),
        }
    }

    fn slope(self, x: Expr<'_>) -> Expr<'_> {
        match self {
            Function::Plain(activation) => activation.slope(x, activation.of(x)),
            Function::Relu { low, high, slope, .. } => x.le(low).select(slope, x.lt(high)),
            Function::Gelu => normal_below(x) + x * (x.square() * -0.5).exp() * (FRAC_1_SQRT_2 * FRAC_2_SQRT_PI / 2.0),
            Function::Softplus { beta } => (x * beta).sigmoid(),
            Function::Swish { beta } => swish_slope(x, beta),
        }
    }
}

impl Pointwise {
    pub(super) fn of(node: &Node) -> Result<Pointwise> {
        let mode = node.integers(POINTWISE_MODE)?[0];
        let nan =
            NanPropagation::from_code("POINTWISE_NAN_PROPAGATION", node.integer_or(POINTWISE_NAN_PROPAGATION, 0))?;
        if (0..=Arithmetic::SquareRoot.code()).contains(&mode) {
            return Ok(Pointwise::Arithmetic(Arithmetic::from_code("POINTWISE_MODE", mode)?, nan));
        }
        let function = match (mode / MODE_GROUP, mode % MODE_GROUP) {
            (1 | 2, 0) => Function::Relu {
                low: node.real_or(RELU_LOWER_CLIP, 0.0),
                high: node.real_or(RELU_UPPER_CLIP, f64::INFINITY),
                slope: node.real_or(RELU_LOWER_CLIP_SLOPE, 0.0),
                nan,
            },
            (1 | 2, 1) => Function::Plain(Activation::Tanh),
            (1 | 2, 2) => Function::Plain(Activation::Sigmoid),
            (1 | 2, 3) => Function::Plain(Activation::Elu { alpha: node.real_or(ELU_ALPHA, 1.0) }),
            (1 | 2, 4) => Function::Gelu,
            (1 | 2, 5) => Function::Softplus { beta: node.real_or(SOFTPLUS_BETA, 1.0) },
            (1 | 2, 6) => Function::Swish { beta: node.real_or(SWISH_BETA, 1.0) },
            _ => return Err(unknown_code("POINTWISE_MODE", mode)),
        };
        Ok(if mode / MODE_GROUP == 1 { Pointwise::Forward(function) } else { Pointwise::Backward(function) })
    }

    /// The result for one operand or two.
    pub(super) fn apply<'a>(self, first: Expr<'a>, second: Expr<'a>) -> Expr<'a> {
        match self {
            Pointwise::Arithmetic(op, nan) => op.of(nan, first, second),
            Pointwise::Forward(function) => function.of(first),
            Pointwise::Backward(function) => second * function.slope(first),
        }
    }
}
