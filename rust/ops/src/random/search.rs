//! Samplers that take several passes: by bisection, or by rejection.

use nd4j_core::{ScanOrder, Scanned};

use super::distribution::{HALF_STEP, polar};
use super::draws::Draws;
use crate::elementwise::comparison::is_finite;
use crate::elementwise::formula::require_each;
use crate::prelude::*;

/// For each level, the first category at which the running sum of the weights reaches it, or else the last.
///
/// Categories and levels lie along the last axis. The search halves its step, so each pass serves all levels.
pub(crate) fn categories(weights: &Tensor, levels: &Tensor) -> Result<Tensor> {
    let axis = weights.rank() - 1;
    let last = weights.shape()[axis] as i64 - 1;
    let sums = weights.like(weights.dtype().widened())?;
    weights.scan_into(Scanned::Sum, ScanOrder::Inclusive, axis, &sums)?;
    let passed = Tensor::full(weights.device(), DType::I64, levels.shape(), 0)?;
    let (probe, reached) = (passed.scratch(levels.shape())?, sums.scratch(levels.shape())?);
    for power in (0..i64::BITS - last.leading_zeros()).rev() {
        let step = 1i64 << power;
        probe.compute([&passed], |[passed]| (passed + (step - 1)).min(last))?;
        sums.gather_into(&probe, axis, &reached)?;
        passed.compute([&passed, &reached, levels], |[passed, reached, level]| {
            reached.lt(level).mul_add(step, passed).min(last)
        })?;
    }
    Ok(passed)
}

/// The draws are too coarse to reach a count this many deviations, and as many counts again, from the mean.
const POISSON_REACH: f64 = 7.0;

/// Beyond it the incomplete gamma function needs more terms than it takes.
const GREATEST_POISSON_RATE: f64 = 1e10;

/// Up to this rate, comparing a draw with the whole distribution function costs less than a search does.
const GREATEST_TABULATED_RATE: f64 = 100.0;

/// Poisson counts with `rates`, which are broadcast to the output: each is the quantile of its draw.
pub(crate) fn poisson(draws: &Draws, rates: &Tensor, output: &Tensor) -> Result {
    require_each(rates, "rate must be from 0 to 1e10", &|rate| rate.ge(0.0) * rate.le(GREATEST_POISSON_RATE))?;
    let greatest: f64 = rates.reduce(Reduction::Max, &axes(&[], rates.rank())?)?.item("the greatest rate")?;
    if rates.len() == 1 && greatest <= GREATEST_TABULATED_RATE {
        return poisson_by_table(draws, greatest, output);
    }
    let steps = (2.0 * POISSON_REACH * (greatest.sqrt() + 1.0) + 1.0).log2().ceil() as i32;
    let counts = output.like(DType::F64)?;
    counts.compute([rates], |[rate]| (rate - (rate.sqrt() + 1.0) * POISSON_REACH).floor().max(0.0))?;
    for step in (0..steps).rev().map(|power| 2f64.powi(power)) {
        // The upper incomplete gamma function at k is the probability of a count below k.
        counts.compute([&counts, rates, &draws.uniform()?], |[count, rate, draw]| {
            (count + step).igammac(rate).lt(draw).mul_add(step, count)
        })?;
    }
    output.assign(&counts)
}

/// With one rate, a count is the number of values of the distribution function that lie below its draw.
fn poisson_by_table(draws: &Draws, rate: f64, output: &Tensor) -> Result {
    let length = (rate + (rate.sqrt() + 1.0) * POISSON_REACH).ceil() as usize;
    let table = Tensor::uninitialised(output.device(), DType::F64, &[length])?;
    table.compute([&table.coordinate(0)?], |[count]| (count + 1.0).igammac(rate))?;
    let (counts, draws) = (output.insert_axis(output.rank())?, draws.uniform()?.insert_axis(output.rank())?);
    reduce_into(Reduction::Sum, [&counts], [&draws, &table], |[draw, level]| [level.lt(draw)])
}

/// Each round accepts over 95% of its candidates.
const GAMMA_ROUNDS: usize = 64;

/// Gamma samples by Marsaglia and Tsang's method. `shapes` and `rates` are broadcast to the output.
pub(crate) fn gamma(draws: &Draws, shapes: &Tensor, rates: &Tensor, output: &Tensor) -> Result {
    require_each(shapes, "alpha must be finite and positive", &|shape| is_finite(shape) * shape.gt(0.0))?;
    require_each(rates, "beta must be positive", &|rate| rate.gt(0.0))?;
    let batch = |number: usize| draws.spaced(number * output.len(), 1);
    // A sample is 0 until a candidate is accepted.
    let samples = output.like(DType::F64)?;
    samples.fill(0.0)?;
    for round in 0..GAMMA_ROUNDS {
        let inputs = [&samples, shapes, &batch(3 * round + 1)?, &batch(3 * round + 2)?, &batch(3 * round + 3)?];
        samples.compute(inputs, |[sample, shape, radial, angular, level]| {
            let (radius, angle) = polar(radial, angular);
            sample.select(sample, gamma_candidate(shape + shape.lt(1.0), radius * angle.cos(), level))
        })?;
        if samples.reduce(Reduction::Min, &axes(&[], samples.rank())?)?.item::<f64>("the least sample")? > 0.0 {
            // The method needs a shape of at least 1. A power of one more draw turns shape + 1 into a lesser one.
            return output.compute([&samples, shapes, rates, &batch(0)?], |[sample, shape, rate, draw]| {
                shape.lt(1.0).select(((draw + HALF_STEP).log() / shape).exp(), 1.0) * sample / rate
            });
        }
    }
    bail!("the generator's state gave no gamma sample in {GAMMA_ROUNDS} tries")
}

/// The candidate made from a standard normal sample, or 0 if the draw `level` rejects it.
fn gamma_candidate<'a>(shape: Expr<'a>, normal: Expr<'a>, level: Expr<'a>) -> Expr<'a> {
    let centre = shape - 1.0 / 3.0;
    let root = normal / (centre * 9.0).sqrt() + 1.0;
    let factor = root.square() * root;
    let bound = normal.square() * 0.5 + centre * (1.0 - factor + factor.log());
    level.log().lt(bound).select(centre * factor, 0.0)
}
