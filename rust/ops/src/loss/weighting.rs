//! How the losses that take `predictions, weights, labels; i: reduction` are weighted and reduced.
//!
//! `weights` is one number, or has the rank of the losses and is broadcast to them. `reduction` is 0 for the weighted
//! losses themselves, 1 for their sum, 2 for that over the sum of the weights, and 3 for it over the number of weights
//! that are not zero. A zero divisor gives zero. A gradient op takes 0 for 1.

use nd4j_tensor::total;

use crate::prelude::*;

/// The checked predictions and labels, which have one shape.
pub(super) struct Pair<'a> {
    pub(super) predictions: &'a Tensor,
    pub(super) labels: &'a Tensor,
    /// The type for intermediate results.
    pub(super) dtype: DType,
}

/// A loss, before weighting.
pub(super) trait Loss: Sized {
    /// What the losses and their gradients share.
    type Shared;

    /// Reads the arguments after `reduction`.
    fn read(call: &Call, pair: &Pair) -> Result<Self>;

    /// The predictions' shape, with length 1 along the axes that one loss covers.
    fn shape(&self, pair: &Pair) -> Dims;

    /// The shape in which callers get the losses. It differs from [`Loss::shape`] only in axes of length 1.
    fn output_shape(&self, pair: &Pair) -> Dims {
        self.shape(pair)
    }

    /// The view of the weights, or of their gradient, that has the rank of the losses.
    fn align(&self, weights: &Tensor, _pair: &Pair) -> Result<Tensor> {
        Ok(weights.clone())
    }

    /// The losses.
    fn evaluate(&self, pair: &Pair) -> Result<(Tensor, Self::Shared)>;

    /// Writes the gradients of the predictions and the labels, given `factor`, that of each loss.
    fn differentiate(&self, pair: &Pair, shared: Self::Shared, factor: &Tensor, gradients: [&Tensor; 2]) -> Result;
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Unreduced,
    Sum,
    MeanByWeight,
    MeanByCount,
}

/// A call's checked arguments.
struct Weighted<'a, L> {
    loss: L,
    pair: Pair<'a>,
    weights: Tensor,
    mode: Mode,
}

impl<'a, L: Loss> Weighted<'a, L> {
    fn read(call: &Call<'a>) -> Result<Weighted<'a, L>> {
        let predictions = call.numeric_input(0, "predictions")?;
        let labels = call.numeric_input(2, "labels")?.expect_shape("labels", predictions.shape())?;
        let pair = Pair { predictions, labels, dtype: predictions.dtype().floating().widened() };
        let mode = match call.int(0, "reduction")? {
            0 => Mode::Unreduced,
            1 => Mode::Sum,
            2 => Mode::MeanByWeight,
            3 => Mode::MeanByCount,
            other => bail!("reduction must be from 0 to 3, but is {other}"),
        };
        let (loss, given) = (L::read(call, &pair)?, call.numeric_input(1, "weights")?);
        let shape = loss.shape(&pair);
        let weights = if given.len() == 1 { given.reshape(&[])? } else { loss.align(given, &pair)? };
        ensure!(
            given.len() == 1 || (weights.rank() == shape.len() && weights.check_broadcast(&shape).is_ok()),
            "weights of shape {:?} do not fit losses of shape {:?}",
            given.shape(),
            loss.output_shape(&pair)
        );
        Ok(Weighted { loss, pair, weights, mode })
    }

    /// What multiplies the sum of `count` weighted losses.
    fn scale(&self, count: usize) -> Result<f64> {
        if matches!(self.mode, Mode::Unreduced | Mode::Sum) {
            return Ok(1.0);
        }
        let counting = self.mode == Mode::MeanByCount;
        let repeats = (count / self.weights.len().max(1)) as f64;
        let divisor =
            repeats * total::<f64, _>([&self.weights], |[weight]| if counting { weight.ne(0.0) } else { weight })?;
        Ok(if divisor == 0.0 { 0.0 } else { 1.0 / divisor })
    }

    /// The reduced loss.
    fn reduced(&self, losses: &Tensor, scale: f64) -> Result<f64> {
        Ok(if scale == 0.0 {
            0.0
        } else {
            scale * total::<f64, _>([losses, &self.weights], |[loss, weight]| loss * weight)?
        })
    }
}

/// The op of a loss.
pub(super) fn forward<L: Loss>(call: &Call) -> Result<Planned> {
    let weighted = Weighted::<L>::read(call)?;
    let Weighted { loss, pair, weights, mode } = &weighted;
    let shape = if *mode == Mode::Unreduced { loss.output_shape(pair) } else { Dims::new() };
    call.plan(Spec::new(pair.predictions.dtype().floating(), &shape).ordered_like(pair.labels), |output| {
        let (losses, _) = loss.evaluate(pair)?;
        if *mode == Mode::Unreduced {
            return output.reshape(losses.shape())?.compute([&losses, weights], |[loss, weight]| loss * weight);
        }
        output.fill(weighted.reduced(&losses, weighted.scale(losses.len())?)?)
    })
}

/// The op of a loss's gradients, for the predictions, the weights and the labels.
pub(super) fn backward<L: Loss>(call: &Call) -> Result<Planned> {
    let weighted = Weighted::<L>::read(call)?;
    let Weighted { loss, pair, weights, mode } = &weighted;
    let specs = [0, 1, 2].map(|input| Spec::like(&call.inputs[input]).with_dtype(pair.predictions.dtype().floating()));
    call.plan_many(&specs, |gradients| {
        let (losses, shared) = loss.evaluate(pair)?;
        let scale = weighted.scale(losses.len())?;
        if scale == 0.0 {
            return gradients.iter().try_for_each(|gradient| gradient.fill(0.0));
        }
        let factor = map_as(pair.dtype, [weights], |[weight]| weight * scale)?;
        loss.differentiate(pair, shared, &factor, [&gradients[0], &gradients[2]])?;

        let dweights = gradients[1].reshape(weights.shape())?;
        if *mode == Mode::MeanByWeight && weights.len() == 1 {
            return dweights.fill(0.0);
        }
        // In a weighted mean, a weight also enters through the divisor.
        let level = if *mode == Mode::MeanByWeight { weighted.reduced(&losses, scale)? } else { 0.0 };
        reduce_into(Reduction::Sum, [&dweights], [&losses], |[loss]| [(loss - level) * scale])
    })
}
