//! Samplers that turn the generator's draws into the same numbers as nd4j-native's.

use std::f64::consts::TAU;

use super::draws::Draws;
use crate::elementwise::formula::{Unary, aligned, apply};
use crate::prelude::*;

/// Box and Muller's draws start here instead of at 0, whose logarithm is infinite.
const LEAST_LEVEL: f64 = 1e-5;

/// Half the spacing of the draws, which stands in for a draw of 0.
pub(super) const HALF_STEP: f64 = f32::EPSILON as f64 / 2.0;

pub(crate) fn uniform(draws: &Draws, from: f64, to: f64, output: &Tensor) -> Result {
    apply(output, &draws.uniform()?, &|draw| draw.mul_add(to - from, from))
}

pub(crate) fn bernoulli(draws: &Draws, probability: f64, output: &Tensor) -> Result {
    apply(output, &draws.uniform()?, &|draw| draw.le(probability))
}

pub(crate) fn exponential(draws: &Draws, rate: f64, output: &Tensor) -> Result {
    apply(output, &draws.uniform()?, &|draw| draw.max(HALF_STEP).log() / -rate)
}

/// Counts successes. `probabilities` gives those of each trial, which are broadcast to the output.
pub(crate) fn binomial(
    draws: &Draws,
    trials: usize,
    probabilities: &dyn Fn(usize) -> Result<Tensor>,
    output: &Tensor,
) -> Result {
    output.write_as(output.dtype().widened(), |successes| {
        successes.fill(0.0)?;
        (1..=trials).try_for_each(|trial| {
            let inputs = [successes, &draws.spaced(trial, trial)?, &probabilities(trial - 1)?];
            successes.compute(inputs, |[successes, draw, probability]| successes + draw.lt(probability))
        })
    })
}

/// A normal distribution.
pub(crate) struct Normal<'a> {
    pub(crate) mean: f64,
    /// A mean for each element, in place of `mean`.
    pub(crate) means: Option<&'a Tensor>,
    pub(crate) deviation: f64,
}

impl Normal<'_> {
    /// Overwrites `output` with a function of samples.
    pub(crate) fn sample(&self, draws: &Draws, output: &Tensor, finish: &dyn Unary) -> Result {
        let Some(means) = self.means else {
            return standard_normal(draws, output, &|standard| finish(standard.mul_add(self.deviation, self.mean)));
        };
        let means = aligned(means, output)?;
        let means = means.apart_from(output)?;
        standard_normal(draws, output, &|standard| standard * self.deviation)?;
        output.compute([output, &means], |[offset, mean]| finish(offset + mean))
    }

    /// Overwrites `output` with samples within two deviations. One outside is drawn again once, then set to the mean.
    pub(crate) fn sample_truncated(&self, draws: &Draws, output: &Tensor) -> Result {
        let means = match self.means {
            Some(means) => aligned(means, output)?.apart_from(output)?.into_owned(),
            None => Tensor::full(output.device(), output.dtype().widened(), &[], self.mean)?,
        };
        output.write_as(output.dtype().widened(), |output| {
            standard_normal(draws, output, &|standard| standard)?;
            let inputs = [output, &draws.uniform()?, &draws.spaced(output.len().div_ceil(2), 1)?, &means];
            output.compute(inputs, |[first, radial, angular, mean]| {
                let (radius, angle) = polar(radial, angular);
                let second = radius * angle.cos();
                let standard = first.abs().le(2.0).select(first, second.abs().le(2.0).select(second, 0.0));
                standard.mul_add(self.deviation, mean)
            })
        })
    }
}

/// Box and Muller's method: each pair of draws gives one sample in the output's first half and one in its second.
fn standard_normal(draws: &Draws, output: &Tensor, finish: &dyn Unary) -> Result {
    let (pairs, middle) = (output.len() / 2, output.len().div_ceil(2));
    let levels = draws.sequence(2 * middle)?;
    draws.in_order(output)?.write_reshaped(&[output.len()], |output| {
        if pairs > 0 {
            let halves = [&output.narrow(0, 0, pairs)?, &output.narrow(0, middle, pairs)?];
            map_into(
                halves,
                [&levels.narrow(0, 0, pairs)?, &levels.narrow(0, middle, pairs)?],
                |[radial, angular]| {
                    let (radius, angle) = polar(radial, angular);
                    [finish(radius * angle.cos()), finish(radius * angle.sin())]
                },
            )?;
        }
        if pairs == middle {
            return Ok(());
        }
        let unpaired = [&levels.select(0, pairs)?, &levels.select(0, middle + pairs)?];
        output.select(0, pairs)?.compute(unpaired, |[radial, angular]| {
            let (radius, angle) = polar(radial, angular);
            finish(radius * angle.cos())
        })
    })
}

/// The radius and angle of a point whose coordinates are standard normal, from two draws.
pub(super) fn polar<'a>(radial: Expr<'a>, angular: Expr<'a>) -> (Expr<'a>, Expr<'a>) {
    let level = |draw: Expr<'a>| draw.mul_add(1.0 - LEAST_LEVEL, LEAST_LEVEL);
    ((level(radial).log() * -2.0).sqrt(), level(angular) * TAU)
}
