//! Softmax and its logarithm.

use nd4j_core::fast::Softmax;
use nd4j_core::{Reduction, Result};

use crate::{Tensor, reduce};

/// The softmax of `x` along `axis`, or its logarithm, into `y`. They may overlap.
pub fn softmax(form: Softmax, x: &Tensor, axis: usize, y: &Tensor) -> Result {
    y.expect_shape("the softmax", x.shape())?;
    if x.device().softmax(form, x, axis, y)? {
        return Ok(());
    }
    let largest = x.reduce(Reduction::Max, &[axis])?;
    let total = reduce(Reduction::Sum, &[axis], [x, &largest], |[x, largest]| (x - largest).exp())?;
    y.compute([x, &largest, &total], |[x, largest, total]| match form {
        Softmax::Probabilities => (x - largest).exp() / total,
        Softmax::Logarithms => x - largest - total.log(),
    })
}

/// The gradient `dx` of [`softmax`], from its result `y` and that result's gradient `dy`. All may overlap.
pub fn softmax_backward(form: Softmax, y: &Tensor, dy: &Tensor, axis: usize, dx: &Tensor) -> Result {
    dy.expect_shape("the gradient of the softmax", y.shape())?;
    if y.device().softmax_backward(form, y, dy, axis, dx)? {
        return Ok(());
    }
    let total = reduce(Reduction::Sum, &[axis], [y, dy], |[y, dy]| match form {
        Softmax::Probabilities => y * dy,
        Softmax::Logarithms => dy,
    })?;
    dx.compute([y, dy, &total], |[y, dy, total]| match form {
        Softmax::Probabilities => y * (dy - total),
        Softmax::Logarithms => dy - y.exp() * total,
    })
}
