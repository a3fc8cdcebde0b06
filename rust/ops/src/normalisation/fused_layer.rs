//! DL4J's batch-norm layer. The parameters are vectors, as rows or not, along `channel_axis` of `x`.

use nd4j_tensor::network::BatchNorm;
use nd4j_tensor::other_axes;

use super::along;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op(
        "rust.batch_norm",
        "x, gamma, beta, mean?, variance?; i: channel_axis; t: epsilon -> y, used_mean, used_variance",
        forward,
    ),
    op(
        "rust.batch_norm_bp",
        "x, dy, gamma, mean, variance; i: channel_axis; t: epsilon; b: measure \
         -> dx, dgamma, dbeta, batch_mean?, batch_variance?",
        backward,
    ),
];

/// An input and its channels.
struct Channels<'a> {
    x: &'a Tensor,
    axis: usize,
}

impl<'a> Channels<'a> {
    fn read(call: &Call<'a>) -> Result<Channels<'a>> {
        let x = call.float_input(0, "x")?;
        Ok(Channels { x, axis: axis(call.int(0, "channel_axis")?, x.rank())? })
    }

    fn parameter(&self, call: &Call, position: usize, name: &str) -> Result<Tensor> {
        let parameter = call.float_input(position, name)?;
        along(&parameter.reshape(&[parameter.len()])?, name, self.x, self.axis)
    }

    fn vector(&self, dtype: DType) -> Spec {
        Spec::new(dtype, &[self.x.shape()[self.axis]])
    }

    fn moments(&self) -> Result<(Tensor, Tensor)> {
        BatchNorm::statistics(self.x, &other_axes(self.x.rank(), &[self.axis]))
    }
}

fn store(vectors: &[Tensor], results: [&Tensor; 2]) -> Result {
    vectors.iter().zip(results).try_for_each(|(vector, result)| vector.assign(&result.reshape(vector.shape())?))
}

/// Normalises with `mean` and `variance` or, without them, with those of the batch.
fn forward(call: &Call) -> Result<Planned> {
    let channels = Channels::read(call)?;
    let parameter = |position, name| channels.parameter(call, position, name);
    let (x, gamma, beta) = (channels.x, parameter(1, "gamma")?, parameter(2, "beta")?);
    let given = if call.inputs.len() > 3 { Some((parameter(3, "mean")?, parameter(4, "variance")?)) } else { None };
    let epsilon = call.real(0, "epsilon")?;
    let statistic = channels.vector(x.dtype().widened());
    call.plan_many(&[Spec::like(x), statistic.clone(), statistic], |outputs| {
        let (mean, variance) = given.map_or_else(|| channels.moments(), Ok)?;
        BatchNorm { mean: &mean, variance: &variance, scale: Some(&gamma), offset: Some(&beta), epsilon }
            .forward(x, &outputs[0])?;
        store(&outputs[1..], [&mean, &variance])
    })
}

/// Takes the statistics that the forward pass used. With `measure`, it also gives those of the batch.
fn backward(call: &Call) -> Result<Planned> {
    let channels = Channels::read(call)?;
    let parameter = |position, name| channels.parameter(call, position, name);
    let (x, dy) = (channels.x, call.float_input(1, "dy")?);
    let (gamma, mean, variance) = (parameter(2, "gamma")?, parameter(3, "mean")?, parameter(4, "variance")?);
    let epsilon = call.real(0, "epsilon")?;
    let norm = BatchNorm { mean: &mean, variance: &variance, scale: Some(&gamma), offset: None, epsilon };
    let measure = call.bool_or(0, false);
    let (gradient, statistic) = (channels.vector(gamma.dtype()), channels.vector(mean.dtype()));
    let specs = [Spec::like(x), gradient.clone(), gradient, statistic.clone(), statistic];
    call.plan_many(&specs[..if measure { 5 } else { 3 }], |outputs| {
        let gradients = norm.backward(x, dy, &outputs[0])?;
        store(&outputs[1..3], [&gradients.scale, &gradients.offset])?;
        if measure {
            let (mean, variance) = channels.moments()?;
            store(&outputs[3..], [&mean, &variance])?;
        }
        Ok(())
    })
}
