//! The named activations, and their gradients.

use nd4j_tensor::activation::*;

use super::formula::{Binary, Unary, aligned, apply, combine, plan_unary};
use super::gradient::sum_to;
use crate::prelude::*;

const FORWARD: &str = "x -> y";
const BACKWARD: &str = "x, gradient -> dx";

const LEAKY_SLOPE: f64 = 0.01;

pub(super) const OPS: &[Op] = &[
    op("sigmoid", FORWARD, |call| real(call, &|x| x.sigmoid())),
    op("sigmoid_bp", BACKWARD, |call| chain(call, &sigmoid_derivative)),
    op("hardsigmoid", FORWARD, |call| real(call, &hard_sigmoid)),
    op("hardsigmoid_bp", BACKWARD, |call| chain(call, &hard_sigmoid_derivative)),
    op("tanh", FORWARD, |call| real(call, &|x| x.tanh())),
    op("tanh_bp", BACKWARD, |call| chain(call, &tanh_derivative)).also(&["TanhGrad"]),
    op("hardtanh", FORWARD, |call| real(call, &hard_tanh)),
    op("hardtanh_bp", BACKWARD, |call| chain(call, &hard_tanh_derivative)),
    op("rationaltanh", FORWARD, |call| real(call, &rational_tanh)),
    op("rationaltanh_bp", BACKWARD, |call| chain(call, &rational_tanh_derivative)),
    op("rectifiedtanh", FORWARD, |call| real(call, &rectified_tanh)),
    op("rectifiedtanh_bp", BACKWARD, |call| chain(call, &rectified_tanh_derivative)),
    op("softplus", FORWARD, |call| real(call, &softplus)),
    op("softplus_bp", BACKWARD, |call| chain(call, &|x| x.sigmoid())).also(&["SoftplusGrad"]),
    op("softsign", FORWARD, |call| real(call, &softsign)),
    op("softsign_bp", BACKWARD, |call| chain(call, &softsign_derivative)).also(&["SoftsignGrad"]),
    op("selu", FORWARD, |call| real(call, &selu)),
    op("selu_bp", BACKWARD, |call| chain(call, &selu_derivative)),
    op("cube", FORWARD, |call| numeric(call, &cube)),
    op("cube_bp", BACKWARD, |call| chain(call, &cube_derivative)),
    op("elu", "x; t: alpha? -> y", |call| real(call, &|x| elu(x, call.real_or(0, 1.0)))),
    op("elu_bp", "x, gradient; t: alpha? -> dx", |call| chain(call, &|x| elu_derivative(x, call.real_or(0, 1.0)))),
    op("lrelu", "x; t: alpha? -> y", |call| real(call, &|x| leaky_relu(x, call.real_or(0, LEAKY_SLOPE)))),
    op("lrelu_bp", "x, gradient; t: alpha? -> dx", leaky_relu_backward),
    op("relu", "x; t: cutoff? -> y", |call| numeric(call, &|x| relu(x, cutoff(call)))),
    op("relu_bp", "x, gradient; t: cutoff? -> dx", relu_backward).also(&["ReluGrad"]),
    op("relu6", "x; t: cutoff? -> y", |call| numeric(call, &|x| relu6(x, cutoff(call)))),
    op("relu6_bp", "x, gradient; t: cutoff? -> dx", relu6_backward),
    op("thresholdedrelu", "x; t: cutoff? -> y", |call| numeric(call, &|x| thresholded_relu(x, cutoff(call)))),
    op("thresholdedrelu_bp", "x, gradient; t: cutoff? -> dx", relu_backward),
    op("crelu", FORWARD, concatenated_relu),
    op("crelu_bp", BACKWARD, concatenated_relu_backward),
    op("prelu", "x, alpha; i: shared_axes... -> y", parametric_relu),
    op("prelu_bp", "x, alpha, gradient; i: shared_axes... -> dx, dalpha", parametric_relu_backward),
];

/// A function of floating-point values.
pub(super) fn real(call: &Call, formula: &dyn Unary) -> Result<Planned> {
    plan_unary(call, call.float_input(0, "x")?, formula)
}

/// A function of numbers of any type.
pub(super) fn numeric(call: &Call, formula: &dyn Unary) -> Result<Planned> {
    plan_unary(call, call.numeric_input(0, "x")?, formula)
}

/// A formula of `x` and the incoming gradient.
fn backward(call: &Call, formula: &dyn Binary) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let gradient = aligned(call.float_input(1, "gradient")?, x)?;
    call.plan_direct(Spec::like(x).with_dtype(x.dtype().floating()), |dx| combine(dx, x, &gradient, formula))
}

fn chain(call: &Call, derivative: &dyn Unary) -> Result<Planned> {
    backward(call, &|x, gradient| derivative(x) * gradient)
}

fn cutoff(call: &Call) -> f64 {
    call.real_or(0, 0.0)
}

fn relu_backward(call: &Call) -> Result<Planned> {
    backward(call, &|x, gradient| step(x, cutoff(call)).select(gradient, 0.0))
}

fn relu6_backward(call: &Call) -> Result<Planned> {
    backward(call, &|x, gradient| (step(x, cutoff(call)) * x.lt(6.0)).select(gradient, 0.0))
}

fn leaky_relu_backward(call: &Call) -> Result<Planned> {
    chain(call, &|x| leaky_relu_derivative(x, call.real_or(0, LEAKY_SLOPE)))
}

/// The shape of `x` with its last axis doubled.
fn doubled_shape(x: &Tensor) -> Result<Dims> {
    let mut shape = Dims::from_slice(x.shape());
    *shape.last_mut().ok_or_else(|| invalid!("x must have at least one axis, but is a scalar"))? *= 2;
    Ok(shape)
}

fn halves(doubled: &Tensor) -> Result<[Tensor; 2]> {
    let last = doubled.rank() - 1;
    let half = doubled.shape()[last] / 2;
    Ok([doubled.narrow(last, 0, half)?, doubled.narrow(last, half, half)?])
}

/// `relu(x)`, then `relu(-x)`, along the last axis.
fn concatenated_relu(call: &Call) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    call.plan(Spec::new(x.dtype(), &doubled_shape(x)?).ordered_like(x), |y| {
        let [positive, negative] = halves(y)?;
        apply(&positive, x, &|x| relu(x, 0.0))?;
        apply(&negative, x, &|x| relu(-x, 0.0))
    })
}

fn concatenated_relu_backward(call: &Call) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    let gradient = &output_gradient(call.float_input(1, "gradient")?, &doubled_shape(x)?)?;
    call.plan_direct(Spec::like(x), |dx| {
        let [positive, negative] = halves(gradient)?;
        dx.compute([x, &positive, &negative], |[x, positive, negative]| {
            x.gt(0.0).select(positive, x.lt(0.0).select(-negative, 0.0))
        })
    })
}

/// The slopes, shaped like one example with each shared axis set to 1. Axis 0 is the last, and -1 the one before it.
fn slopes(call: &Call, x: &Tensor) -> Result<Tensor> {
    let alpha = call.float_input(1, "alpha")?;
    ensure!(x.rank() > 1, "x must have a batch axis and another, but has shape {:?}", x.shape());
    let mut shape = Dims::from_slice(&x.shape()[1..]);
    let last = shape.len() as i64;
    for &shared in call.ints {
        let axis = if shared <= 0 { shared + last } else { shared };
        ensure!((1..=last).contains(&axis), "shared axis {shared} is out of range for shape {:?}", x.shape());
        shape[axis as usize - 1] = 1;
    }
    let count: usize = shape.iter().product();
    ensure!(alpha.len() == count, "alpha must have shape {shape:?}, but has shape {:?}", alpha.shape());
    alpha.reshape(&shape)
}

/// A leaky ReLU whose slopes are learnt.
fn parametric_relu(call: &Call) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    let alpha = slopes(call, x)?;
    call.plan_direct(Spec::like(x), |y| combine(y, x, &alpha, &|x, alpha| leaky_relu(x, alpha)))
}

fn parametric_relu_backward(call: &Call) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    let (alpha, gradient) = (slopes(call, x)?, aligned(call.float_input(2, "gradient")?, x)?);
    call.plan_many(&[Spec::like(x), Spec::like(call.input(1, "alpha")?)], |outputs| {
        outputs[0]
            .compute([x, &alpha, &gradient], |[x, alpha, gradient]| leaky_relu_derivative(x, alpha) * gradient)?;
        outputs[1].write_reshaped(alpha.shape(), |dalpha| {
            sum_to(dalpha, [x, &gradient], |[x, gradient]| x.min(0.0) * gradient)
        })
    })
}
