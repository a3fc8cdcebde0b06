//! The cross-entropy of labels and the softmax of logits.

use nd4j_core::Combine;
use nd4j_tensor::network::{Softmax, softmax};
use nd4j_tensor::{kept_shape, reduced_shape};

use super::weighting::{Loss, Pair, backward, forward};
use crate::indexing::indices::checked;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op(
        "softmax_cross_entropy_loss",
        "logits, weights, labels; i: reduction; t: smoothing -> loss",
        forward::<CrossEntropy>,
    ),
    op(
        "softmax_cross_entropy_loss_grad",
        "logits, weights, labels; i: reduction; t: smoothing -> dlogits, dweights, dlabels",
        backward::<CrossEntropy>,
    ),
    op("softmax_cross_entropy_loss_with_logits", "logits, labels; i: axis? -> losses", unweighted),
    op(
        "softmax_cross_entropy_loss_with_logits_grad",
        "logits, labels; i: axis? -> dlogits, dlabels",
        unweighted_gradient,
    ),
    op("sparse_softmax_cross_entropy_loss_with_logits", "classes, logits -> losses", sparse),
    op("sparse_softmax_cross_entropy_loss_with_logits_grad", "classes, logits -> dlogits", sparse_gradient),
];

/// The classes lie along `axis`. `smoothing` moves the labels towards the uniform distribution.
struct CrossEntropy {
    axis: usize,
    smoothing: f64,
}

impl CrossEntropy {
    fn smoothed<'a>(&self, label: Expr<'a>, pair: &Pair) -> Expr<'a> {
        label.mul_add(1.0 - self.smoothing, self.smoothing / pair.labels.shape()[self.axis] as f64)
    }
}

impl Loss for CrossEntropy {
    /// The logarithms of the probabilities.
    type Shared = Tensor;

    fn read(call: &Call, pair: &Pair) -> Result<Self> {
        Ok(CrossEntropy { axis: axis(-1, pair.predictions.rank())?, smoothing: call.real(0, "smoothing")? })
    }

    fn shape(&self, pair: &Pair) -> Dims {
        kept_shape(pair.predictions.shape(), &[self.axis])
    }

    /// ND4J gives these losses two axes at least.
    fn output_shape(&self, pair: &Pair) -> Dims {
        let mut shape = Dims::from_slice(&pair.predictions.shape()[..self.axis]);
        shape.resize(shape.len().max(2), 1);
        shape
    }

    fn align(&self, weights: &Tensor, _: &Pair) -> Result<Tensor> {
        match weights.shape() {
            [1, length] | [length, 1] if self.axis == 1 => weights.reshape(&[*length, 1]),
            _ => weights.insert_axis(weights.rank()),
        }
    }

    fn evaluate(&self, pair: &Pair) -> Result<(Tensor, Tensor)> {
        let logarithms = log_softmax(pair.predictions, self.axis)?;
        let losses = logarithms.scratch(&self.shape(pair))?;
        reduce_into(Reduction::Sum, [&losses], [&logarithms, pair.labels], |[logarithm, label]| {
            // A class that is ruled out by a logit of minus infinity, and is not the answer, costs nothing.
            let label = self.smoothed(label, pair);
            [label.select(-label * logarithm, 0.0)]
        })?;
        Ok((losses, logarithms))
    }

    fn differentiate(&self, pair: &Pair, logarithms: Tensor, factor: &Tensor, gradients: [&Tensor; 2]) -> Result {
        let totals = logarithms.scratch(&self.shape(pair))?;
        reduce_into(Reduction::Sum, [&totals], [pair.labels], |[label]| [self.smoothed(label, pair)])?;
        map_into(gradients, [&logarithms, pair.labels, &totals, factor], |[logarithm, label, total, factor]| {
            [
                (logarithm.exp() * total - self.smoothed(label, pair)) * factor,
                logarithm * (self.smoothing - 1.0) * factor,
            ]
        })
    }
}

/// The logarithms of the probabilities along `axis`, in FLOAT at least.
pub(crate) fn log_softmax(logits: &Tensor, axis: usize) -> Result<Tensor> {
    let logarithms = logits.like(logits.dtype().floating().widened())?;
    if !logits.is_empty() {
        softmax(Softmax::Logarithms, &logits.cast(logarithms.dtype())?, axis, &logarithms)?;
    }
    Ok(logarithms)
}

fn read_unweighted<'a>(call: &Call<'a>) -> Result<(CrossEntropy, Pair<'a>)> {
    let logits = call.numeric_input(0, "logits")?;
    let labels = call.numeric_input(1, "labels")?.expect_shape("labels", logits.shape())?;
    let loss = CrossEntropy { axis: axis(call.int_or(0, -1), logits.rank())?, smoothing: 0.0 };
    Ok((loss, Pair { predictions: logits, labels, dtype: logits.dtype().floating().widened() }))
}

fn unweighted(call: &Call) -> Result<Planned> {
    let (loss, pair) = read_unweighted(call)?;
    let shape = reduced_shape(pair.labels.shape(), &[loss.axis], false);
    call.plan_direct(Spec::new(pair.predictions.dtype().floating(), &shape).ordered_like(pair.labels), |losses| {
        losses.assign(&loss.evaluate(&pair)?.0.reshape(&shape)?)
    })
}

/// The gradients of the sum of the losses. ND4J takes that of the logits at labels that are raised by a millionth.
fn unweighted_gradient(call: &Call) -> Result<Planned> {
    const LABEL_OFFSET: f64 = 1e-6;

    let (loss, pair) = read_unweighted(call)?;
    let specs =
        [pair.predictions, pair.labels].map(|input| Spec::like(input).with_dtype(pair.predictions.dtype().floating()));
    call.plan_many(&specs, |gradients| {
        let one = Tensor::full(call.device, pair.dtype, &[], 1.0)?;
        let labels = &map_as(pair.dtype, [pair.labels], |[label]| label + LABEL_OFFSET)?;
        loss.differentiate(
            &Pair { labels, ..pair },
            log_softmax(pair.predictions, loss.axis)?,
            &one,
            [&gradients[0], &gradients[1]],
        )
    })
}

/// The classes, with a last axis of length 1, and the logits, whose last axis runs over the classes.
fn read_sparse<'a>(call: &Call<'a>) -> Result<(Tensor, &'a Tensor, usize)> {
    let (classes, logits) = (call.integer_input(0, "classes")?, call.float_input(1, "logits")?);
    let last = axis(-1, logits.rank())?;
    Ok((classes.expect_shape("classes", &logits.shape()[..last])?.insert_axis(last)?, logits, last))
}

fn sparse(call: &Call) -> Result<Planned> {
    let (classes, logits, last) = read_sparse(call)?;
    call.plan(Spec::like(&call.inputs[0]).with_dtype(logits.dtype()), |losses| {
        log_softmax(logits, last)?.gather_into(&classes, last, &losses.insert_axis(last)?)?;
        losses.compute([losses], |[logarithm]| -logarithm)
    })
}

/// The gradient of the sum of the losses.
fn sparse_gradient(call: &Call) -> Result<Planned> {
    let (classes, logits, last) = read_sparse(call)?;
    call.plan(Spec::like(logits), |gradient| {
        let classes = checked(&classes, logits.shape()[last])?;
        gradient.write_as(logits.dtype().widened(), |gradient| {
            softmax(Softmax::Probabilities, logits, last, gradient)?;
            let ones = Tensor::full(call.device, gradient.dtype(), classes.shape(), 1.0)?;
            gradient.scatter(Combine::Subtract, &ones, &classes, last)
        })
    })
}
