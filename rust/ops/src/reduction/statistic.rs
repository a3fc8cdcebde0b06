//! What reductions compute. The output's shape says which axes are reduced: those along which it would repeat.

use std::f64::consts::LOG2_E;

use nd4j_core::Scalar;

use crate::elementwise::arithmetic::raise;
use crate::elementwise::comparison::is_finite;
use crate::elementwise::formula::{Unary, apply, single_real};
use crate::prelude::*;

/// Reduces its first argument into its second.
pub(crate) trait Statistic: Fn(&Tensor, &Tensor) -> Result {}

impl<F: Fn(&Tensor, &Tensor) -> Result> Statistic for F {}

/// Reduces a formula of `x`.
pub(super) fn fold(how: Reduction, x: &Tensor, output: &Tensor, formula: &dyn Unary) -> Result {
    reduce_into(how, [output], [x], |[x]| [formula(x)])
}

/// The statistic that reduces a formula.
pub(crate) fn folded(how: Reduction, formula: impl Unary) -> impl Statistic {
    move |x: &Tensor, output: &Tensor| fold(how, x, output, &formula)
}

pub(crate) fn sum(x: &Tensor, output: &Tensor) -> Result {
    x.reduce_into(Reduction::Sum, output)
}

pub(crate) fn mean(x: &Tensor, output: &Tensor) -> Result {
    x.reduce_into(Reduction::Mean, output)
}

pub(crate) fn product(x: &Tensor, output: &Tensor) -> Result {
    x.reduce_into(Reduction::Product, output)
}

pub(crate) fn greatest(x: &Tensor, output: &Tensor) -> Result {
    if x.is_empty() { output.fill(limits(output.dtype()).0) } else { x.reduce_into(Reduction::Max, output) }
}

pub(crate) fn least(x: &Tensor, output: &Tensor) -> Result {
    if x.is_empty() { output.fill(limits(output.dtype()).1) } else { x.reduce_into(Reduction::Min, output) }
}

pub(crate) fn greatest_magnitude(x: &Tensor, output: &Tensor) -> Result {
    if x.is_empty() { output.fill(0) } else { fold(Reduction::Max, x, output, &|x| x.abs()) }
}

pub(crate) fn least_magnitude(x: &Tensor, output: &Tensor) -> Result {
    if x.is_empty() { least(x, output) } else { fold(Reduction::Min, x, output, &|x| x.abs()) }
}

/// The least and the greatest value of a type: the extremes of no values.
fn limits(dtype: DType) -> (Scalar, Scalar) {
    let spare_bits = 64 - 8 * dtype.size();
    if dtype.is_float() {
        (f64::NEG_INFINITY.into(), f64::INFINITY.into())
    } else if dtype.is_unsigned() || dtype == DType::Bool {
        (0.into(), ((u64::MAX >> spare_bits) as i64).into())
    } else {
        ((i64::MIN >> spare_bits).into(), (i64::MAX >> spare_bits).into())
    }
}

pub(crate) fn norm1(x: &Tensor, output: &Tensor) -> Result {
    fold(Reduction::Sum, x, output, &|x| x.abs())
}

pub(crate) fn squared_norm(x: &Tensor, output: &Tensor) -> Result {
    fold(Reduction::Sum, x, output, &|x| x.square())
}

pub(crate) fn norm2(x: &Tensor, output: &Tensor) -> Result {
    length_from(Reduction::Sum, x.apart_from(output)?.as_ref(), None, output)
}

/// The root of the sum or mean of the squares of `x - origin`. Both lie apart from the output.
///
/// One pass is enough unless the squares overflow or vanish. Then the values are scaled by their greatest magnitude.
pub(super) fn length_from(how: Reduction, x: &Tensor, origin: Option<&Tensor>, output: &Tensor) -> Result {
    output.write_as(output.dtype().widened_real(), |output| {
        match origin {
            Some(origin) => reduce_into(how, [output], [x, origin], |[x, origin]| [(x - origin).square()])?,
            None => fold(how, x, output, &|x| x.square())?,
        }
        if is_well_scaled(output)? {
            return apply(output, output, &|squares| squares.sqrt());
        }
        let (zero, scale) = (output.zeros(&[])?, output.like(output.dtype())?);
        let origin = origin.unwrap_or(&zero);
        reduce_into(Reduction::Max, [&scale], [x, origin], |[x, origin]| [(x - origin).abs()])?;
        apply(&scale, &scale, &usable_scale)?;
        reduce_into(how, [output], [x, origin, &scale], |[x, origin, scale]| [((x - origin) / scale).square()])?;
        output.compute([output, &scale], |[squares, scale]| squares.sqrt() * scale)
    })
}

/// Whether sums of squares are all finite, and too large to have lost terms to underflow.
pub(super) fn is_well_scaled(squares: &Tensor) -> Result<bool> {
    let least = if squares.dtype() == DType::F32 { 1e-30 } else { 1e-290 };
    if let Some(squares) = single_real(squares)? {
        return Ok(squares.is_finite() && squares >= least);
    }
    let failures = squares.scratch(&[])?;
    fold(Reduction::Sum, squares, &failures, &|squares| 1.0 - is_finite(squares) * squares.ge(least))?;
    Ok(single_real(&failures)? == Some(0.0))
}

/// A greatest magnitude, or 1 where dividing by it would not help.
pub(super) fn usable_scale(magnitude: Expr) -> Expr {
    is_finite(magnitude).and(magnitude).select(magnitude, 1.0)
}

/// `(Σ |x|ᵖ)^(1/p)`.
pub(crate) fn norm_p(p: f64) -> impl Statistic {
    move |x: &Tensor, output: &Tensor| {
        let (scale, powers) = (working_like(output)?, working_like(output)?);
        greatest_magnitude(x, &scale)?;
        apply(&scale, &scale, &usable_scale)?;
        reduce_into(Reduction::Sum, [&powers], [x, &scale], |[x, scale]| [raise(x.abs() / scale, p)])?;
        output.compute([&powers, &scale], |[powers, scale]| raise(powers, 1.0 / p) * scale)
    }
}

/// `log(Σ eˣ)`, with each sum shifted by its own greatest term.
pub(super) fn log_sum_exp(x: &Tensor, output: &Tensor) -> Result {
    let (shift, total) = (working_like(output)?, working_like(output)?);
    greatest(x, &shift)?;
    apply(&shift, &shift, &|shift| is_finite(shift).select(shift, 0.0))?;
    reduce_into(Reduction::Sum, [&total], [x, &shift], |[x, shift]| [(x - shift).exp()])?;
    output.compute([&total, &shift], |[total, shift]| total.log() + shift)
}

pub(crate) fn entropy(x: &Tensor, output: &Tensor) -> Result {
    fold(Reduction::Sum, x, output, &surprise)
}

pub(crate) fn shannon_entropy(x: &Tensor, output: &Tensor) -> Result {
    fold(Reduction::Sum, x, output, &|x| surprise(x) * LOG2_E)
}

pub(crate) fn log_entropy(x: &Tensor, output: &Tensor) -> Result {
    let unrounded = working_like(output)?;
    entropy(x, &unrounded)?;
    apply(output, &unrounded, &|entropy| entropy.log())
}

/// `-p · log(p)`, which tends to 0 with `p`.
fn surprise(probability: Expr) -> Expr {
    probability.select(-probability * probability.log(), 0.0)
}

/// It is taken about the mean, in a second pass, so that an offset costs no accuracy.
pub(crate) fn variance(bias_corrected: bool) -> impl Statistic {
    move |x: &Tensor, output: &Tensor| {
        let (centre, variance) = (working_like(output)?, working_like(output)?);
        mean(x, &centre)?;
        reduce_into(Reduction::Mean, [&variance], [x, &centre], |[x, centre]| [(x - centre).square()])?;
        apply(output, &variance, &|variance| variance * bias_correction(x, output, bias_corrected))
    }
}

/// It may fit its type where the variance does not.
pub(crate) fn standard_deviation(bias_corrected: bool) -> impl Statistic {
    move |x: &Tensor, output: &Tensor| {
        let (centre, deviation) = (working_like(output)?, working_like(output)?);
        mean(x, &centre)?;
        length_from(Reduction::Mean, x, Some(&centre), &deviation)?;
        apply(output, &deviation, &|deviation| deviation * bias_correction(x, output, bias_corrected).sqrt())
    }
}

/// What turns the mean of squared deviations into the variance.
fn bias_correction(x: &Tensor, output: &Tensor, bias_corrected: bool) -> f64 {
    let count = x.len() / output.len();
    count as f64 / degrees_of_freedom(count, bias_corrected)
}

/// What a sum of `count` squared deviations is divided by. A single value has variance 0 either way.
pub(super) fn degrees_of_freedom(count: usize, bias_corrected: bool) -> f64 {
    count.saturating_sub(bias_corrected.into()).max(1) as f64
}

/// Room for a partial result on the way to `output`.
pub(super) fn working_like(output: &Tensor) -> Result<Tensor> {
    output.like(output.dtype().widened_real())
}
