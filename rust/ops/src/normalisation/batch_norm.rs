//! Batch normalisation.

use nd4j_tensor::network::BatchNorm;
use nd4j_tensor::{kept_shape, other_axes};

use super::along;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("batchnorm", "x, mean, variance, gamma?, beta?; i: has_gamma, has_beta, axes...; t: epsilon -> y", batchnorm),
    op(
        "batchnorm_bp",
        "x, mean, variance, gamma?, beta?, dy; i: has_gamma, has_beta, axes...; t: epsilon \
         -> dx, dmean, dvariance, dgamma?, dbeta?",
        batchnorm_bp,
    ),
    op(
        "fused_batch_norm",
        "x, scale, offset, mean?, variance?; i: channels_first, training; t: epsilon? -> y, batch_mean, batch_variance",
        fused_batch_norm,
    ),
];

/// Normalises with the given statistics, which vary along `axes`: by default, the last.
fn batchnorm(call: &Call) -> Result<Planned> {
    let layer = Layer::read(call)?;
    call.plan_direct(Spec::like(layer.x), |y| layer.norm().forward(layer.x, y))
}

/// Takes `mean` and `variance` for the statistics of `x`, so their share of the gradient is in `dx` and theirs is zero.
fn batchnorm_bp(call: &Call) -> Result<Planned> {
    let layer = Layer::read(call)?;
    let values = 3 + usize::from(layer.gamma.is_some()) + usize::from(layer.beta.is_some());
    let dy = &output_gradient(call.float_input(values.max(call.inputs.len() - 1), "dy")?, layer.x.shape())?;
    let mut specs = vec![Spec::like(&call.inputs[1]).with_dtype(layer.x.dtype()); values];
    specs[0] = Spec::like(layer.x);
    call.plan_many(&specs, |outputs| {
        let gradients = layer.norm().backward(layer.x, dy, &outputs[0])?;
        outputs[1..3].iter().try_for_each(|statistic| statistic.fill(0.0))?;
        let wanted = [layer.gamma.as_ref().and(Some(gradients.scale)), layer.beta.as_ref().and(Some(gradients.offset))];
        let mut pairs = outputs[3..].iter().zip(wanted.iter().flatten());
        pairs.try_for_each(|(output, gradient)| output.assign(&gradient.reshape(output.shape())?))
    })
}

/// The arguments of `batchnorm`, with the parameters as views that broadcast to `x`.
struct Layer<'a> {
    x: &'a Tensor,
    mean: Tensor,
    variance: Tensor,
    gamma: Option<Tensor>,
    beta: Option<Tensor>,
    epsilon: f64,
}

impl<'a> Layer<'a> {
    fn read(call: &Call<'a>) -> Result<Layer<'a>> {
        let x = call.float_input(0, "x")?;
        let (has_gamma, has_beta) = (call.int(0, "has_gamma")? != 0, call.int(1, "has_beta")? != 0);
        let kept = axes(if call.ints.len() > 2 { call.ints_from(2) } else { &[-1] }, x.rank())?;
        let reduced = other_axes(x.rank(), &kept);
        let parameter = |position, name| {
            let parameter = call.float_input(position, name)?;
            match kept[..] {
                [channels] => along(parameter, name, x, channels),
                _ => parameter.expect_shape(name, &kept_shape(x.shape(), &reduced)).cloned(),
            }
        };
        Ok(Layer {
            x,
            mean: parameter(1, "mean")?,
            variance: parameter(2, "variance")?,
            gamma: has_gamma.then(|| parameter(3, "gamma")).transpose()?,
            beta: has_beta.then(|| parameter(3 + usize::from(has_gamma), "beta")).transpose()?,
            epsilon: call.real(0, "epsilon")?,
        })
    }

    fn norm(&self) -> BatchNorm<'_> {
        let (scale, offset) = (self.gamma.as_ref(), self.beta.as_ref());
        BatchNorm { mean: &self.mean, variance: &self.variance, scale, offset, epsilon: self.epsilon }
    }
}

/// TensorFlow's batch norm of images. In training it uses the batch's statistics and gives them, the variance without
/// bias. Otherwise it uses `mean` and `variance`, and gives zeros.
fn fused_batch_norm(call: &Call) -> Result<Planned> {
    const DEFAULT_EPSILON: f64 = 1e-3;
    const LEAST_EPSILON: f64 = 1.001e-5;

    let x = call.float_input(0, "x")?;
    x.dims::<4>("x")?;
    let (channels, reduced) = if call.int(0, "channels_first")? != 0 { (1, [0, 2, 3]) } else { (3, [0, 1, 2]) };
    let parameter = |position, name| along(call.float_input(position, name)?, name, x, channels);
    let (scale, offset) = (parameter(1, "scale")?, parameter(2, "offset")?);
    let training = call.int(1, "training")? != 0;
    let given = if training { None } else { Some((parameter(3, "mean")?, parameter(4, "variance")?)) };
    let epsilon = call.real_or(0, DEFAULT_EPSILON).max(LEAST_EPSILON);
    let statistic = Spec::like(&call.inputs[1]);
    call.plan_many(&[Spec::like(x), statistic.clone(), statistic], |outputs| {
        let (mean, variance) = given.map_or_else(|| BatchNorm::statistics(x, &reduced), Ok)?;
        BatchNorm { mean: &mean, variance: &variance, scale: Some(&scale), offset: Some(&offset), epsilon }
            .forward(x, &outputs[0])?;
        if !training {
            return outputs[1..].iter().try_for_each(|statistic| statistic.fill(0.0));
        }
        let count = (x.len() / mean.len()) as f64;
        outputs[1].assign(&mean.reshape(&[mean.len()])?)?;
        outputs[2]
            .compute([&variance.reshape(&[mean.len()])?], |[variance]| variance * (count / (count - 1.0).max(1.0)))
    })
}
