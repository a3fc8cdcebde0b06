//! Losses of whole vectors.

use nd4j_tensor::kept_shape;

use super::weighting::{Loss, Pair, backward, forward};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("cosine_distance_loss", "predictions, weights, labels; i: reduction, axis -> loss", forward::<CosineDistance>),
    op(
        "cosine_distance_loss_grad",
        "predictions, weights, labels; i: reduction, axis -> dpredictions, dweights, dlabels",
        backward::<CosineDistance>,
    ),
    op("mean_pairwssqerr_loss", "predictions, weights, labels; i: reduction -> loss", forward::<PairwiseError>),
    op(
        "mean_pairwssqerr_loss_grad",
        "predictions, weights, labels; i: reduction -> dpredictions, dweights, dlabels",
        backward::<PairwiseError>,
    ),
    op("l2_loss", "x -> loss", l2_loss),
];

/// One less the dot product along `axis`: the vectors are taken to have length 1.
struct CosineDistance {
    axis: usize,
}

impl Loss for CosineDistance {
    type Shared = ();

    fn read(call: &Call, pair: &Pair) -> Result<Self> {
        Ok(CosineDistance { axis: axis(call.int(1, "axis")?, pair.predictions.rank())? })
    }

    fn shape(&self, pair: &Pair) -> Dims {
        kept_shape(pair.predictions.shape(), &[self.axis])
    }

    fn evaluate(&self, pair: &Pair) -> Result<(Tensor, ())> {
        let products = reduce(Reduction::Sum, &[self.axis], [pair.predictions, pair.labels], |[x, y]| x * y)?;
        Ok((map_as(pair.dtype, [&products], |[product]| 1.0 - product)?, ()))
    }

    fn differentiate(&self, pair: &Pair, (): (), factor: &Tensor, gradients: [&Tensor; 2]) -> Result {
        map_into(gradients, [pair.predictions, pair.labels, factor], |[prediction, label, factor]| {
            [-label * factor, -prediction * factor]
        })
    }
}

/// For each example along axis 0, twice the mean over all pairs of its elements of the squared difference of their
/// errors. That is four times the sample variance of the errors.
struct PairwiseError {
    axes: Dims,
    /// What multiplies the sum of the errors' squared deviations.
    scale: f64,
}

impl Loss for PairwiseError {
    /// Each error less its example's mean.
    type Shared = Tensor;

    fn read(_: &Call, pair: &Pair) -> Result<Self> {
        let count: usize = pair.predictions.shape().iter().skip(1).product();
        let scale = if count > 1 { 4.0 / (count - 1) as f64 } else { 0.0 };
        Ok(PairwiseError { axes: (1..pair.predictions.rank()).collect(), scale })
    }

    fn shape(&self, pair: &Pair) -> Dims {
        kept_shape(pair.predictions.shape(), &self.axes)
    }

    fn evaluate(&self, pair: &Pair) -> Result<(Tensor, Tensor)> {
        let errors = map_as(pair.dtype, [pair.predictions, pair.labels], |[prediction, label]| prediction - label)?;
        errors.compute([&errors, &errors.reduce(Reduction::Mean, &self.axes)?], |[error, mean]| error - mean)?;
        Ok((reduce(Reduction::Sum, &self.axes, [&errors], |[deviation]| deviation.square() * self.scale)?, errors))
    }

    fn differentiate(&self, _: &Pair, deviations: Tensor, factor: &Tensor, gradients: [&Tensor; 2]) -> Result {
        map_into(gradients, [&deviations, factor], |[deviation, factor]| {
            let gradient = deviation * factor * (2.0 * self.scale);
            [gradient, -gradient]
        })
    }
}

/// Half the sum of the squares.
fn l2_loss(call: &Call) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    call.plan_direct(Spec::new(x.dtype(), &[]), |loss| {
        reduce_into(Reduction::Sum, [loss], [x], |[x]| [x.square() * 0.5])
    })
}
