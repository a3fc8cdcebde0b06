//! Standardisation, and layer normalisation.

use nd4j_core::{Reduction, Result, fast};

use super::or_constant;
use crate::{Tensor, map, reduce, reduce_into};

/// `y = gain · (x − mean) / deviation + bias`, with the statistics of `x` over `axes`.
///
/// Where the deviation is zero, so are the quotient and its gradient. `gain` and `bias` are broadcast to `x`.
#[derive(Clone, Copy)]
pub struct LayerNorm<'a> {
    pub axes: &'a [usize],
    pub gain: Option<&'a Tensor>,
    pub bias: Option<&'a Tensor>,
}

/// Where [`LayerNorm::backward`] puts its results. Each has the shape of its value.
#[derive(Clone, Copy)]
pub struct LayerNormGradients<'a> {
    pub x: &'a Tensor,
    pub gain: Option<&'a Tensor>,
    pub bias: Option<&'a Tensor>,
}

impl LayerNorm<'_> {
    /// Normalises `x` into `y`.
    pub fn forward(&self, x: &Tensor, y: &Tensor) -> Result {
        if x.device().layer_norm(&self.fused(x), self.bias.map(Tensor::view), y)? {
            return Ok(());
        }
        let (mean, inverse) = self.mean_and_inverse_deviation(x)?;
        let (gain, bias) = (or_constant(self.gain, x, 1.0)?, or_constant(self.bias, x, 0.0)?);
        y.compute([x, &mean, &inverse, &gain, &bias], |[x, mean, inverse, gain, bias]| {
            ((x - mean) * inverse).mul_add(gain, bias)
        })
    }

    /// The gradients, given the gradient `dy` of the result. They must not overlap the arguments.
    pub fn backward(&self, x: &Tensor, dy: &Tensor, gradients: LayerNormGradients) -> Result {
        dy.expect_shape("the gradient of the output", x.shape())?;
        let dparameters = [gradients.gain, gradients.bias].map(|gradient| gradient.map(Tensor::view));
        if x.device().layer_norm_backward(&self.fused(x), dy, gradients.x, dparameters)? {
            return Ok(());
        }
        let (mean, inverse) = self.mean_and_inverse_deviation(x)?;
        let standard = map([x, &mean, &inverse], |[x, mean, inverse]| (x - mean) * inverse)?;
        if let Some(gain) = gradients.gain {
            reduce_into(Reduction::Sum, [gain], [dy, &standard], |[dy, standard]| [dy * standard])?;
        }
        if let Some(bias) = gradients.bias {
            dy.reduce_into(Reduction::Sum, bias)?;
        }
        let gain = or_constant(self.gain, x, 1.0)?;
        let (level, slope) = (mean.scratch(mean.shape())?, mean.scratch(mean.shape())?);
        reduce_into(Reduction::Mean, [&level, &slope], [dy, &gain, &standard], |[dy, gain, standard]| {
            let scaled = dy * gain;
            [scaled, scaled * standard]
        })?;
        let inputs = [dy, &gain, &standard, &inverse, &level, &slope];
        gradients.x.compute(inputs, |[dy, gain, standard, inverse, level, slope]| {
            (dy * gain - standard.mul_add(slope, level)) * inverse
        })
    }

    fn fused<'a>(&'a self, x: &'a Tensor) -> fast::LayerNorm<'a> {
        fast::LayerNorm { x, axes: self.axes, gain: self.gain.map(Tensor::view) }
    }

    fn mean_and_inverse_deviation(&self, x: &Tensor) -> Result<(Tensor, Tensor)> {
        // Summing differences from the first value makes the mean of equal values exact, and their variance zero.
        let first = self.axes.iter().try_fold(x.clone(), |first, &axis| first.narrow(axis, 0, 1))?;
        let mean = reduce(Reduction::Mean, self.axes, [x, &first], |[x, first]| x - first)?;
        mean.compute([&mean, &first], |[shift, first]| first + shift)?;
        let variance = reduce(Reduction::Mean, self.axes, [x, &mean], |[x, mean]| (x - mean).square())?;
        let inverse = map([&variance], |[variance]| variance.eq(0.0).select(0.0, 1.0 / variance.sqrt()))?;
        Ok((mean, inverse))
    }
}
