//! The named ops that sample a distribution.

use nd4j_core::{Scalar, broadcast_shapes, element_count};

use super::distribution::{self, HALF_STEP, Normal};
use super::draws::Draws;
use super::search;
use super::seed::{seeded, state_for};
use crate::elementwise::formula::apply;
use crate::inspection::limits::greatest;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("randomuniform", "shape, min?, max?; i: type?, seed?; t: min?, max? -> samples", uniform),
    op("random_normal", "shape; t: mean, deviation; d: type? -> samples", normal).also(&["randomnormal"]),
    op("random_bernoulli", "shape; t: probability; d: type? -> samples", bernoulli),
    op("random_exponential", "shape; t: rate; d: type? -> samples", exponential),
    op("random_gamma", "shape, alpha, beta?; i: seed?; d: type? -> samples", gamma),
    op("random_poisson", "shape, rate; i: seed?; d: type? -> samples", poisson),
    op("random_multinomial", "logits, count; i: batch_axis?, type? -> classes", multinomial),
];

fn shape(call: &Call) -> Result<Dims> {
    call.lengths_input(0, "shape")
}

/// Plans real samples of the shape in input 0.
fn plan_samples(call: &Call, sample: &dyn Fn(&Draws, &Tensor) -> Result) -> Result<Planned> {
    let dtype = call.dtype_or(0, DType::F32);
    ensure!(dtype.is_float(), "type must be a floating-point type, but is {dtype}");
    call.plan_direct(Spec::new(dtype, &shape(call)?), |output| {
        sample(&Draws::new(call.draw(output.len()), output), output)
    })
}

fn normal(call: &Call) -> Result<Planned> {
    let normal = Normal { mean: call.real(0, "mean")?, means: None, deviation: call.real(1, "deviation")? };
    plan_samples(call, &|draws, output| normal.sample(draws, output, &|value| value))
}

fn bernoulli(call: &Call) -> Result<Planned> {
    let probability = call.real(0, "probability")?;
    plan_samples(call, &|draws, output| distribution::bernoulli(draws, probability, output))
}

fn exponential(call: &Call) -> Result<Planned> {
    let rate = call.real(0, "rate")?;
    plan_samples(call, &|draws, output| distribution::exponential(draws, rate, output))
}

/// From `min` up to but not including `max`. They default to 0 and the type's greatest value.
fn uniform(call: &Call) -> Result<Planned> {
    let dtype = DType::from_code(call.int_or(0, DType::F32.code()))?;
    ensure!(dtype.is_float() || dtype.is_integer(), "type must be a numeric type, but is {dtype}");
    let given = |bound: usize| call.inputs.len() > bound + 1 || call.reals.len() > 1;
    let min = if given(0) { call.input_or_real(1, 0, "min")? } else { 0.0 };
    let max = if given(1) { call.input_or_real(2, 1, "max")? } else { greatest_real(dtype)? };
    call.plan(Spec::new(dtype, &shape(call)?), |output| {
        let state = match call.int_or(1, 0) {
            0 => call.draw(output.len()),
            seed => seeded(seed),
        };
        let draws = Draws::new(state, output);
        if dtype.is_float() {
            return distribution::uniform(&draws, min, max, output);
        }
        // The offset is added to `min` as an integer, which a large LONG would not survive as a real.
        let start = call.inputs.get(1).map_or(Ok(Scalar::Real(min)), |min| min.item("min").map(Scalar::Integer))?;
        let offsets = map_as(DType::U64, [&draws.uniform()?], |[draw]| draw * (max - min))?;
        apply(output, &offsets.bitcast(DType::I64)?, &|offset| offset + start)
    })
}

fn greatest_real(dtype: DType) -> Result<f64> {
    Ok(match greatest(dtype)? {
        Scalar::Real(value) => value,
        Scalar::Integer(bits) => bits as u64 as f64,
    })
}

/// Plans samples of the shape in input 0 for each setting of the parameters, whose axes come last.
fn plan_for_parameters(
    call: &Call,
    dtype: DType,
    parameters: &[usize],
    sample: &dyn Fn(&Draws, &Tensor) -> Result,
) -> Result<Planned> {
    let mut shape = shape(call)?;
    shape.extend_from_slice(parameters);
    call.plan_direct(Spec::new(call.dtype_or(0, dtype), &shape), |output| {
        sample(&Draws::new(state_for(call, output.len()), output), output)
    })
}

/// `alpha` is the shape parameter, and `beta` the rate.
fn gamma(call: &Call) -> Result<Planned> {
    let alpha = call.float_input(1, "alpha")?;
    let beta = match call.inputs.get(2) {
        Some(_) => call.float_input(2, "beta")?.clone(),
        None => Tensor::full(call.device, alpha.dtype(), &[], 1.0)?,
    };
    let parameters = broadcast_shapes(alpha.shape(), beta.shape())?;
    plan_for_parameters(call, alpha.dtype(), &parameters, &|draws, output| search::gamma(draws, alpha, &beta, output))
}

fn poisson(call: &Call) -> Result<Planned> {
    let rates = call.float_input(1, "rate")?;
    plan_for_parameters(call, rates.dtype(), rates.shape(), &|draws, output| search::poisson(draws, rates, output))
}

/// Picks `count` classes for each example, with probabilities in proportion to `exp(logits)`.
///
/// The greatest of the logits plus Gumbel noise has that distribution.
fn multinomial(call: &Call) -> Result<Planned> {
    let logits = call.numeric_input(0, "logits")?;
    let mut shape = logits.dims::<2>("logits")?;
    let count = call.integer_input(1, "count")?.item::<i64>("count")?;
    ensure!(count > 0, "count must be positive, but is {count}");
    let batch_axis = axis(call.int_or(0, 1), 2)?;
    let dtype = DType::from_code(call.ints.get(1).copied().filter(|&code| code >= 0).unwrap_or(DType::I64.code()))?;
    ensure!(dtype.is_integer(), "type must be an integer type, but is {dtype}");
    let candidates = [shape[batch_axis], count as usize, shape[1 - batch_axis]];
    shape[1 - batch_axis] = count as usize;
    call.plan_direct(Spec::new(dtype, &shape).ordered_like(logits), |classes| {
        let draws = Tensor::uniform(call.device, call.draw(element_count(&candidates)?), &candidates)?;
        let logits = logits.move_axis(batch_axis, 0)?.insert_axis(1)?;
        let classes = classes.move_axis(batch_axis, 0)?.insert_axis(2)?;
        reduce_into(Reduction::ArgMax, [&classes], [&logits, &draws], |[logit, draw]| {
            [logit - (-draw.max(HALF_STEP).log()).log()]
        })
    })
}
