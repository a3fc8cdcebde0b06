//! Limiting values and norms.

use nd4j_tensor::kept_shape;

use super::formula::{apply, combine, plan_unary};
use crate::prelude::*;
use crate::reduction::distance::dot;
use crate::reduction::statistic::norm2;

const BY_NORM: &str = "x, limit?; i: axes...; t: limit? -> y";
const BY_NORM_BACKWARD: &str = "x, gradient, limit?; i: axes...; t: limit? -> dx";

pub(super) const OPS: &[Op] = &[
    op("clipbyvalue", "x, low?, high?; t: low?, high? -> y", by_value).also(&["ClipByValue"]),
    op("clipbynorm", BY_NORM, |call| by_norm(call, Norm::Plain)),
    op("clipbynorm_bp", BY_NORM_BACKWARD, |call| by_norm_backward(call, Norm::Plain)),
    op("clipbyavgnorm", BY_NORM, |call| by_norm(call, Norm::Averaged)),
    op("clipbyavgnorm_bp", BY_NORM_BACKWARD, |call| by_norm_backward(call, Norm::Averaged)),
    op("clip_by_global_norm", "x, more_xs...; t: limit -> y, more_ys..., norm", by_global_norm),
];

fn by_value(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    if call.reals.is_empty() {
        let (low, high) = (bound(call, 1, "low")?, bound(call, 2, "high")?);
        return call.plan_direct(Spec::like(x), |y| y.compute([x, &low, &high], |[x, low, high]| x.clamp(low, high)));
    }
    let (low, high) = (call.real(0, "low")?, call.real(1, "high")?);
    ensure!(low < high, "low must be less than high, but they are {low} and {high}");
    plan_unary(call, x, &|x| x.clamp(low, high))
}

/// One bound for all elements, or bounds that broadcast to them.
fn bound(call: &Call, position: usize, name: &str) -> Result<Tensor> {
    let bound = call.numeric_input(position, name)?;
    if bound.len() == 1 { bound.reshape(&[]) } else { Ok(bound.clone()) }
}

/// What is held to the limit.
#[derive(Clone, Copy, PartialEq)]
enum Norm {
    Plain,
    /// The Euclidean norm divided by the number of elements.
    Averaged,
}

/// The Euclidean norms of `x` over the call's axes, and the greatest one that is left as it is.
fn norms_and_limit(call: &Call, x: &Tensor, kind: Norm, limit_input: usize) -> Result<(Tensor, f64)> {
    let limit = call.input_or_real(limit_input, 0, "limit")?;
    let shape = kept_shape(x.shape(), &axes(call.ints, x.rank())?);
    let norms = Tensor::uninitialised(call.device, x.dtype().widened(), &shape)?;
    norm2(x, &norms)?;
    let count = if kind == Norm::Averaged { x.len() / norms.len() } else { 1 };
    Ok((norms, limit * count as f64))
}

/// What brings a norm down to the limit.
fn shrinkage(norm: Expr, limit: f64) -> Expr {
    norm.gt(limit).select(limit / norm, 1.0)
}

/// Scales down each tensor along the axes whose norm exceeds the limit.
fn by_norm(call: &Call, kind: Norm) -> Result<Planned> {
    let x = call.float_input(0, "x")?;
    call.plan_direct(Spec::like(x), |y| {
        let (factors, limit) = norms_and_limit(call, x, kind, 1)?;
        apply(&factors, &factors, &|norm| shrinkage(norm, limit))?;
        combine(y, x, &factors, &|x, factor| x * factor)
    })
}

/// Where `x` is scaled down, the gradient loses its component along `x`, and is scaled alike.
fn by_norm_backward(call: &Call, kind: Norm) -> Result<Planned> {
    let gradient = call.float_input(1, "gradient")?;
    let x = call.numeric_input(0, "x")?.expect_shape("x", gradient.shape())?;
    call.plan_direct(Spec::like(gradient), |dx| {
        let x = x.cast(gradient.dtype())?;
        let (factors, limit) = norms_and_limit(call, &x, kind, 2)?;
        let along = factors.like(factors.dtype())?;
        dot(&x, gradient, &along)?;
        map_into([&factors, &along], [&factors, &along], |[norm, product]| {
            [shrinkage(norm, limit), norm.gt(limit).select(product / norm / norm, 0.0)]
        })?;
        dx.compute([&x, gradient, &factors, &along], |[x, gradient, factor, along]| (gradient - x * along) * factor)
    })
}

/// Scales all inputs alike, so that the norm of all their elements together is within the limit.
fn by_global_norm(call: &Call) -> Result<Planned> {
    let (dtype, limit) = (call.float_input(0, "x")?.dtype(), call.real(0, "limit")?);
    let specs = (0..call.inputs.len()).map(|position| call.float_input(position, "x").map(Spec::like));
    let specs: Vec<Spec> = specs.chain([Ok(Spec::new(dtype, &[]))]).collect::<Result<_>>()?;
    call.plan_many(&specs, |outputs| {
        let norms = Tensor::uninitialised(call.device, dtype.widened(), &[call.inputs.len()])?;
        for (position, x) in call.inputs.iter().enumerate() {
            norm2(x, &norms.select(0, position)?)?;
        }
        let norm = norms.scratch(&[])?;
        norm2(&norms, &norm)?;
        let factor = map([&norm], |[norm]| shrinkage(norm, limit))?;
        for (x, y) in call.inputs.iter().zip(outputs) {
            combine(y, x, &factor, &|x, factor| x * factor)?;
        }
        outputs[call.inputs.len()].assign(&norm)
    })
}
