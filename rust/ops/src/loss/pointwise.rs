//! Losses that compare each prediction with its label.

use std::f64::consts::TAU;

use nd4j_tensor::activation::softplus;

use super::weighting::{Loss, Pair, backward, forward};
use crate::prelude::*;

const PLAIN: &str = "predictions, weights, labels; i: reduction -> loss";
const PLAIN_GRADIENT: &str = "predictions, weights, labels; i: reduction -> dpredictions, dweights, dlabels";

pub(super) const OPS: &[Op] = &[
    op("absolute_difference_loss", PLAIN, forward::<AbsoluteDifference>),
    op("absolute_difference_loss_grad", PLAIN_GRADIENT, backward::<AbsoluteDifference>),
    op("mean_sqerr_loss", PLAIN, forward::<SquaredError>),
    op("mean_sqerr_loss_grad", PLAIN_GRADIENT, backward::<SquaredError>),
    op("hinge_loss", PLAIN, forward::<Hinge>),
    op("hinge_loss_grad", PLAIN_GRADIENT, backward::<Hinge>),
    op("huber_loss", "predictions, weights, labels; i: reduction; t: delta -> loss", forward::<Huber>),
    op(
        "huber_loss_grad",
        "predictions, weights, labels; i: reduction; t: delta -> dpredictions, dweights, dlabels",
        backward::<Huber>,
    ),
    op("log_loss", "predictions, weights, labels; i: reduction; t: epsilon -> loss", forward::<LogLoss>),
    op(
        "log_loss_grad",
        "predictions, weights, labels; i: reduction; t: epsilon -> dpredictions, dweights, dlabels",
        backward::<LogLoss>,
    ),
    op("log_poisson_loss", "log_rates, weights, labels; i: reduction, full? -> loss", forward::<LogPoisson>),
    op(
        "log_poisson_loss_grad",
        "log_rates, weights, labels; i: reduction, full? -> dlog_rates, dweights, dlabels",
        backward::<LogPoisson>,
    ),
    op(
        "sigm_cross_entropy_loss",
        "logits, weights, labels; i: reduction; t: smoothing -> loss",
        forward::<SigmoidCrossEntropy>,
    ),
    op(
        "sigm_cross_entropy_loss_grad",
        "logits, weights, labels; i: reduction; t: smoothing -> dlogits, dweights, dlabels",
        backward::<SigmoidCrossEntropy>,
    ),
    op("weighted_cross_entropy_with_logits", "labels, logits, positive_weights -> losses", weighted_cross_entropy),
];

/// A loss that is a formula of one prediction and its label.
trait Pointwise: Sized {
    fn read(call: &Call) -> Result<Self>;

    fn loss<'a>(&self, prediction: Expr<'a>, label: Expr<'a>) -> Expr<'a>;

    /// The derivatives by the prediction and by the label.
    fn slopes<'a>(&self, prediction: Expr<'a>, label: Expr<'a>) -> [Expr<'a>; 2];
}

impl<P: Pointwise> Loss for P {
    type Shared = ();

    fn read(call: &Call, _: &Pair) -> Result<P> {
        <P as Pointwise>::read(call)
    }

    fn shape(&self, pair: &Pair) -> Dims {
        Dims::from_slice(pair.predictions.shape())
    }

    fn evaluate(&self, pair: &Pair) -> Result<(Tensor, ())> {
        Ok((
            map_as(pair.dtype, [pair.predictions, pair.labels], |[prediction, label]| self.loss(prediction, label))?,
            (),
        ))
    }

    fn differentiate(&self, pair: &Pair, (): (), factor: &Tensor, gradients: [&Tensor; 2]) -> Result {
        map_into(gradients, [pair.predictions, pair.labels, factor], |[prediction, label, factor]| {
            self.slopes(prediction, label).map(|slope| slope * factor)
        })
    }
}

/// The slopes of a loss that depends only on `prediction − label`.
fn opposite(slope: Expr<'_>) -> [Expr<'_>; 2] {
    [slope, -slope]
}

struct AbsoluteDifference;

impl Pointwise for AbsoluteDifference {
    fn read(_: &Call) -> Result<Self> {
        Ok(AbsoluteDifference)
    }

    fn loss<'a>(&self, prediction: Expr<'a>, label: Expr<'a>) -> Expr<'a> {
        (prediction - label).abs()
    }

    fn slopes<'a>(&self, prediction: Expr<'a>, label: Expr<'a>) -> [Expr<'a>; 2] {
        opposite((prediction - label).sign())
    }
}

struct SquaredError;

impl Pointwise for SquaredError {
    fn read(_: &Call) -> Result<Self> {
        Ok(SquaredError)
    }

    fn loss<'a>(&self, prediction: Expr<'a>, label: Expr<'a>) -> Expr<'a> {
        (prediction - label).square()
    }

    fn slopes<'a>(&self, prediction: Expr<'a>, label: Expr<'a>) -> [Expr<'a>; 2] {
        opposite((prediction - label) * 2.0)
    }
}

/// Labels are 0 and 1.
struct Hinge;

impl Pointwise for Hinge {
    fn read(_: &Call) -> Result<Self> {
        Ok(Hinge)
    }

    fn loss<'a>(&self, prediction: Expr<'a>, label: Expr<'a>) -> Expr<'a> {
        (1.0 - (label * 2.0 - 1.0) * prediction).max(0.0)
    }

    fn slopes<'a>(&self, prediction: Expr<'a>, label: Expr<'a>) -> [Expr<'a>; 2] {
        let within_margin = self.loss(prediction, label).sign();
        [(1.0 - label * 2.0) * within_margin, prediction * -2.0 * within_margin]
    }
}

/// Quadratic up to an error of `delta`, and linear beyond.
struct Huber {
    delta: f64,
}

impl Pointwise for Huber {
    fn read(call: &Call) -> Result<Self> {
        Ok(Huber { delta: call.real(0, "delta")? })
    }

    fn loss<'a>(&self, prediction: Expr<'a>, label: Expr<'a>) -> Expr<'a> {
        let error = (prediction - label).abs();
        let quadratic = error.min(self.delta);
        quadratic.square() * 0.5 + (error - quadratic) * self.delta
    }

    fn slopes<'a>(&self, prediction: Expr<'a>, label: Expr<'a>) -> [Expr<'a>; 2] {
        opposite((prediction - label).clamp(-self.delta, self.delta))
    }
}

/// The cross-entropy of probabilities, which `epsilon` keeps from zero.
struct LogLoss {
    epsilon: f64,
}

impl Pointwise for LogLoss {
    fn read(call: &Call) -> Result<Self> {
        Ok(LogLoss { epsilon: call.real(0, "epsilon")? })
    }

    fn loss<'a>(&self, prediction: Expr<'a>, label: Expr<'a>) -> Expr<'a> {
        (label - 1.0) * (1.0 - prediction + self.epsilon).log() - label * (prediction + self.epsilon).log()
    }

    fn slopes<'a>(&self, prediction: Expr<'a>, label: Expr<'a>) -> [Expr<'a>; 2] {
        let (yes, no) = (prediction + self.epsilon, 1.0 - prediction + self.epsilon);
        [(1.0 - label) / no - label / yes, (no / yes).log()]
    }
}

/// The negative log-likelihood of a count. `full` adds Stirling's approximation of `log(label!)`, exact at zero.
struct LogPoisson {
    full: bool,
}

impl Pointwise for LogPoisson {
    fn read(call: &Call) -> Result<Self> {
        Ok(LogPoisson { full: call.int_or(1, 0) != 0 })
    }

    fn loss<'a>(&self, log_rate: Expr<'a>, label: Expr<'a>) -> Expr<'a> {
        let loss = log_rate.exp() - label * log_rate;
        if !self.full {
            return loss;
        }
        loss + label.select(label * label.log() - label + (label * TAU).log() * 0.5, 0.0)
    }

    fn slopes<'a>(&self, log_rate: Expr<'a>, label: Expr<'a>) -> [Expr<'a>; 2] {
        let by_label = if self.full { label.select(label.log() + 0.5 / label, 0.0) - log_rate } else { -log_rate };
        [log_rate.exp() - label, by_label]
    }
}

/// The cross-entropy of `sigmoid(logit)`. `smoothing` moves the labels towards one half.
struct SigmoidCrossEntropy {
    smoothing: f64,
}

impl SigmoidCrossEntropy {
    fn smoothed<'a>(&self, label: Expr<'a>) -> Expr<'a> {
        label.mul_add(1.0 - self.smoothing, 0.5 * self.smoothing)
    }
}

impl Pointwise for SigmoidCrossEntropy {
    fn read(call: &Call) -> Result<Self> {
        Ok(SigmoidCrossEntropy { smoothing: call.real(0, "smoothing")? })
    }

    fn loss<'a>(&self, logit: Expr<'a>, label: Expr<'a>) -> Expr<'a> {
        // In this order the large terms cancel before the small one is added.
        logit.max(0.0) - logit * self.smoothed(label) + (-logit.abs()).exp().log1p()
    }

    fn slopes<'a>(&self, logit: Expr<'a>, label: Expr<'a>) -> [Expr<'a>; 2] {
        [logit.sigmoid() - self.smoothed(label), logit * (self.smoothing - 1.0)]
    }
}

/// The sigmoid cross-entropy with the positive labels' term weighted, by one number or by one for each class.
fn weighted_cross_entropy(call: &Call) -> Result<Planned> {
    let labels = call.float_input(0, "labels")?;
    let logits = call.numeric_input(1, "logits")?.expect_shape("logits", labels.shape())?;
    let weights = call.numeric_input(2, "positive_weights")?;
    let weights = if weights.len() == 1 { weights.reshape(&[])? } else { weights.clone() };
    let fits = weights.check_broadcast(labels.shape()).is_ok();
    ensure!(fits, "positive_weights of shape {:?} do not fit labels of shape {:?}", weights.shape(), labels.shape());
    call.plan_direct(Spec::like(labels), |losses| {
        losses.compute([labels, logits, &weights], |[label, logit, weight]| {
            label * weight * softplus(-logit) + (1.0 - label) * softplus(logit)
        })
    })
}
