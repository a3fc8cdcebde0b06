//! Numbered random ops. Each advances the generator by the length of `z`.

use super::Rows;
use crate::elementwise::formula::{aligned, apply};
use crate::prelude::*;
use crate::random::distribution::{self, Normal};
use crate::random::draws::Draws;
use crate::random::search;

pub(super) const RANDOM: Rows = rows!("x?, y?; t: parameters... -> z", |call| fill {
    0 UniformDistribution => uniform,
    1 DropOut => dropout,
    2 DropOutInverted => inverted_dropout,
    3 ProbablisticMerge => merge,
    4 Linspace => linspace,
    5 Choice => choice,
    6 GaussianDistribution => gaussian,
    7 BernoulliDistribution => bernoulli,
    8 BinomialDistribution => binomial_by_trial,
    9 BinomialDistributionEx => binomial_by_element,
    10 LogNormalDistribution => log_normal,
    11 TruncatedNormalDistribution => truncated_normal,
    12 AlphaDropOut => alpha_dropout,
    13 ExponentialDistribution => exponential,
    14 ExponentialDistributionInv => inverse_exponential,
    15 PoissonDistribution => poisson,
    16 GammaDistribution => gamma,
});

fn fill(call: &Call, write: &dyn Fn(&Call, &Draws, &Tensor) -> Result) -> Result<Planned> {
    call.plan_given(|z| {
        ensure!(z.dtype().is_float(), "z must have a floating-point type, but is {}", z.dtype());
        write(call, &Draws::in_memory_order(call.draw(z.len()), z), z)
    })
}

/// Input `y`, unless the caller passed `z` in its place to say that the parameters are the extra arguments.
fn parameters<'a>(call: &Call<'a>, z: &Tensor) -> Option<&'a Tensor> {
    call.inputs.get(1).filter(|y| !y.coincides(z))
}

fn uniform(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    distribution::uniform(draws, call.real(0, "from")?, call.real(1, "to")?, z)
}

/// Keeps each element with the given probability.
fn dropout(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    let keep = call.real(0, "the probability")?;
    draws.combine(call.numeric_input(0, "x")?, z, &|x, draw| draw.lt(keep).select(x, 0.0))
}

/// [`dropout`], scaled to keep the mean.
fn inverted_dropout(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    let keep = call.real(0, "the probability")?;
    draws.combine(call.numeric_input(0, "x")?, z, &|x, draw| draw.lt(keep).select(x / keep, 0.0))
}

/// Replaces each dropped element by `dropped`, then scales and shifts all.
fn alpha_dropout(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    let (keep, dropped) = (call.real(0, "the probability")?, call.real(3, "the dropped value")?);
    let (scale, shift) = (call.real(1, "scale")?, call.real(2, "shift")?);
    draws.combine(call.numeric_input(0, "x")?, z, &|x, draw| draw.lt(keep).select(x, dropped).mul_add(scale, shift))
}

/// Takes `y` with the given probability, else `x`.
fn merge(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    let probability = call.real(0, "the probability")?;
    let (x, y) = (aligned(call.numeric_input(0, "x")?, z)?, aligned(call.numeric_input(1, "y")?, z)?);
    z.compute([&x, &y, &draws.beside(&[&x, &y]).uniform()?], |[x, y, draw]| draw.le(probability).select(y, x))
}

/// Counts from `from` by `step` or, if that is 0, evenly up to `to`.
fn linspace(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    let (from, to, step) = (call.real(0, "from")?, call.real(1, "to")?, call.real_or(2, 0.0));
    let intervals = (z.len() - 1).max(1) as f64;
    z.compute([&draws.positions()?], |[position]| {
        if step != 0.0 {
            return position.mul_add(step, from);
        }
        let fraction = position / intervals;
        (1.0 - fraction) * from + fraction * to
    })
}

/// Picks elements of `x` with the probabilities in `y`.
fn choice(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    let (source, probabilities) = (call.numeric_input(0, "source")?, call.float_input(1, "probabilities")?);
    let count = source.len();
    ensure!(count > 0 && probabilities.len() == count, "{count} values have {} probabilities", probabilities.len());
    let picks = search::categories(&probabilities.reshape(&[count])?, &draws.uniform()?.reshape(&[z.len()])?)?;
    source.reshape(&[count])?.take_into(&picks, 0, z)
}

fn normal<'a>(call: &Call<'a>, z: &Tensor) -> Result<Normal<'a>> {
    Ok(Normal { mean: call.real(0, "mean")?, means: parameters(call, z), deviation: call.real(1, "deviation")? })
}

fn gaussian(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    normal(call, z)?.sample(draws, z, &|value| value)
}

fn log_normal(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    normal(call, z)?.sample(draws, z, &|value| value.exp())
}

fn truncated_normal(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    normal(call, z)?.sample_truncated(draws, z)
}

/// 1 with the probability in `x`, or else in the extra argument.
fn bernoulli(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    match call.inputs.first() {
        Some(probabilities) => draws.combine(probabilities, z, &|probability, draw| draw.le(probability)),
        None => distribution::bernoulli(draws, call.real(0, "the probability")?, z),
    }
}

/// `y` may hold a probability for each trial.
fn binomial_by_trial(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    let Some(probabilities) = parameters(call, z) else { return binomial_by_element(call, draws, z) };
    let (trials, probabilities) = (trials(call)?, probabilities.apart_from(z)?.reshape(&[probabilities.len()])?);
    ensure!(trials <= probabilities.len(), "{trials} trials have only {} probabilities", probabilities.len());
    distribution::binomial(draws, trials, &|trial| probabilities.select(0, trial), z)
}

/// `y` may hold a probability for each element.
fn binomial_by_element(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    let probabilities = match parameters(call, z) {
        Some(probabilities) => aligned(probabilities, z)?.apart_from(z)?.into_owned(),
        None => Tensor::full(call.device, z.dtype(), &[], call.real(1, "the probability")?)?,
    };
    distribution::binomial(draws, trials(call)?, &|_| Ok(probabilities.clone()), z)
}

fn trials(call: &Call) -> Result<usize> {
    /// Each trial is a pass over the output, and FLOAT cannot count further.
    const MOST_TRIALS: f64 = (1 << 24) as f64;
    let trials = call.real(0, "trials")?;
    ensure!((0.0..=MOST_TRIALS).contains(&trials), "trials must be from 0 to {MOST_TRIALS}, but is {trials:?}");
    Ok(trials as usize)
}

/// Samples, or rescales the samples of rate 1 in `x`.
fn exponential(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    let rate = call.real(0, "rate")?;
    match call.inputs.first() {
        Some(x) => apply(z, aligned(x, z)?.as_ref(), &|x| x.max(0.0) / rate),
        None => distribution::exponential(draws, rate, z),
    }
}

/// The exponential distribution's quantile of `x`, or else of a draw.
fn inverse_exponential(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    let (rate, uniform) = (call.real(0, "rate")?, draws.uniform()?);
    apply(z, aligned(call.inputs.first().unwrap_or(&uniform), z)?.as_ref(), &|level| (-level).log1p() / -rate)
}

/// The probability of a count below `x`, or else a sample.
fn poisson(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    let rate = call.real(0, "rate")?;
    match call.inputs.first() {
        Some(x) => apply(z, aligned(x, z)?.as_ref(), &|x| x.lt(1.0).select(0.0, x.floor().igammac(rate))),
        None => search::poisson(draws, &Tensor::full(call.device, DType::F64, &[], rate)?, z),
    }
}

/// The distribution function at `x`, or else a sample.
fn gamma(call: &Call, draws: &Draws, z: &Tensor) -> Result {
    let (shape, rate) = (call.real(0, "shape")?, call.real(1, "rate")?);
    let scalar = |value: f64| Tensor::full(call.device, DType::F64, &[], value);
    match call.inputs.first() {
        Some(x) => apply(z, aligned(x, z)?.as_ref(), &|x| x.constant(shape).igamma(x.max(0.0) * rate)),
        None => search::gamma(draws, &scalar(shape)?, &scalar(rate)?, z),
    }
}
