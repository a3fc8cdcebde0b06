//! Batch normalisation.

use nd4j_core::fast::ChannelAffine;
use nd4j_core::{Reduction, Result};

use super::or_constant;
use crate::{Tensor, kept_shape, map_as, map_into, reduce_into};

/// `y = scale · (x − mean) / √(variance + epsilon) + offset`.
///
/// The parameters have one shape, of the rank of `x`, with length 1 along the axes that the statistics cover.
#[derive(Clone, Copy)]
pub struct BatchNorm<'a> {
    pub mean: &'a Tensor,
    pub variance: &'a Tensor,
    pub scale: Option<&'a Tensor>,
    pub offset: Option<&'a Tensor>,
    pub epsilon: f64,
}

/// The gradients of a [`BatchNorm`]'s parameters, in their shape.
pub struct BatchNormGradients {
    pub scale: Tensor,
    pub offset: Tensor,
}

impl BatchNorm<'_> {
    /// The mean and the population variance of a float tensor over `axes`, which stay with length 1.
    pub fn statistics(x: &Tensor, axes: &[usize]) -> Result<(Tensor, Tensor)> {
        let shape = kept_shape(x.shape(), axes);
        let (mean, variance) = (x.scratch(&shape)?, x.scratch(&shape)?);
        if x.device().channel_moments(x, &mean, &variance)? { Ok((mean, variance)) } else { x.moments(axes) }
    }

    /// Normalises `x` into `y`.
    pub fn forward(&self, x: &Tensor, y: &Tensor) -> Result {
        let (factor, offset) = (self.factor(x)?, or_constant(self.offset, x, 0.0)?);
        let affine = ChannelAffine { x, mean: self.mean, slope: &factor, intercept: &offset, added: None };
        if x.device().channel_affine(&affine, y)? {
            return Ok(());
        }
        y.compute([x, self.mean, &factor, &offset], |[x, mean, factor, offset]| (x - mean).mul_add(factor, offset))
    }

    /// The gradient `dx`, taking the mean and the variance for those of `x` itself.
    pub fn backward(&self, x: &Tensor, dy: &Tensor, dx: &Tensor) -> Result<BatchNormGradients> {
        dy.expect_shape("the gradient of the output", x.shape())?;
        let factor = self.factor(x)?;
        let statistic = || factor.scratch(self.mean.shape());
        let (total, covariance, drift) = (statistic()?, statistic()?, statistic()?);
        if !x.device().channel_sums(x, self.mean, dy, [&total, &covariance, &drift])? {
            reduce_into(Reduction::Sum, [&total, &covariance, &drift], [x, self.mean, dy], |[x, mean, dy]| {
                let centred = x - mean;
                [dy, dy * centred, centred]
            })?;
        }

        let count = (x.len() / self.mean.len().max(1)) as f64;
        let (scale, slope, intercept) = (statistic()?, statistic()?, statistic()?);
        map_into(
            [&scale, &slope, &intercept],
            [self.variance, &factor, &total, &covariance, &drift],
            |[variance, factor, total, covariance, drift]| {
                let variance = variance + self.epsilon;
                let slope = -factor * covariance / (variance * count);
                [covariance / variance.sqrt(), slope, -(factor * total + slope * drift) / count]
            },
        )?;
        let affine =
            ChannelAffine { x, mean: self.mean, slope: &slope, intercept: &intercept, added: Some([dy, &factor]) };
        if !x.device().channel_affine(&affine, dx)? {
            dx.compute([x, self.mean, dy, &factor, &slope, &intercept], |[x, mean, dy, factor, slope, intercept]| {
                dy.mul_add(factor, (x - mean).mul_add(slope, intercept))
            })?;
        }
        Ok(BatchNormGradients { scale, offset: total })
    }

    /// What multiplies `x − mean`.
    fn factor(&self, x: &Tensor) -> Result<Tensor> {
        let scale = or_constant(self.scale, x, 1.0)?;
        let dtype = x.dtype().promote(self.variance.dtype()).widened();
        map_as(dtype, [self.variance, &scale], |[variance, scale]| scale / (variance + self.epsilon).sqrt())
    }
}
