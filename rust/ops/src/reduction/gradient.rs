//! Gradients of the reductions along axes.

use nd4j_tensor::kept_shape;

use super::along_axes::{bias_corrected, reduced_axes};
use super::position::positions;
use super::statistic::{degrees_of_freedom, norm2};
use crate::elementwise::arithmetic::safe_divide;
use crate::elementwise::formula::{Unary, aligned, apply, combine};
use crate::prelude::*;

const SIGNATURE: &str = "x, gradient, axes?; i: axes... -> dx";
const SPREAD: &str =
    "x, gradient, axes?; i: axes...; t: keep_dims?, bias_corrected?; b: keep_dims?, bias_corrected? -> dx";

pub(super) const OPS: &[Op] = &[
    op("reduce_sum_bp", SIGNATURE, |call| backward(call, &|reduced, dx| dx.assign(&reduced.gradient))),
    op("reduce_mean_bp", SIGNATURE, |call| backward(call, &mean)),
    op("reduce_prod_bp", SIGNATURE, |call| backward(call, &product)),
    op("reduce_max_bp", SIGNATURE, |call| extreme(call, Reduction::ArgMax, false)),
    op("reduce_min_bp", SIGNATURE, |call| extreme(call, Reduction::ArgMin, false)),
    op("reduce_norm_max_bp", SIGNATURE, |call| extreme(call, Reduction::ArgMax, true)),
    op("reduce_norm1_bp", SIGNATURE, |call| sum_of_terms(call, &|x| x.sign())),
    op("reduce_sqnorm_bp", SIGNATURE, |call| sum_of_terms(call, &|x| x + x)),
    op("reduce_norm2_bp", SIGNATURE, |call| backward(call, &euclidean_norm)),
    op("reduce_variance_bp", SPREAD, variance),
    op("reduce_stdev_bp", SPREAD, standard_deviation),
    op("reduce_dot_bp", "x, y, gradient, axes?; i: axes... -> dx, dy", dot),
];

/// A reduction whose gradient is wanted.
struct Reduced<'a> {
    x: &'a Tensor,
    axes: Dims,
    /// The incoming gradient, shaped to broadcast to `x` whether or not the reduction kept its axes.
    gradient: Tensor,
}

impl<'a> Reduced<'a> {
    /// Reads `x` from input 0, the gradient from input `position`, and the axes from what follows it.
    fn read(call: &Call<'a>, position: usize) -> Result<Reduced<'a>> {
        let (x, gradient) = (call.numeric_input(0, "x")?, call.numeric_input(position, "gradient")?);
        let axes = reduced_axes(call, x, position + 1)?;
        let kept = kept_shape(x.shape(), &axes);
        let gradient = if gradient.len() == kept.iter().product::<usize>() {
            gradient.reshape(&kept)?
        } else {
            aligned(gradient, x)?.into_owned()
        };
        Ok(Reduced { x, axes, gradient })
    }

    /// How many elements go into each result.
    fn count(&self) -> usize {
        self.x.size_along(&self.axes)
    }

    /// Room for a real value for each result.
    fn scratch(&self) -> Result<Tensor> {
        let dtype = self.x.dtype().floating().widened();
        Tensor::uninitialised(self.x.device(), dtype, &kept_shape(self.x.shape(), &self.axes))
    }
}

fn gradient_spec(x: &Tensor) -> Spec {
    Spec::like(x).with_dtype(x.dtype().floating())
}

/// `write` reads its inputs to the end before it writes `dx`, or does both in one pass.
fn backward(call: &Call, write: &dyn Fn(&Reduced, &Tensor) -> Result) -> Result<Planned> {
    let reduced = Reduced::read(call, 1)?;
    call.plan_direct(gradient_spec(reduced.x), |dx| write(&reduced, dx))
}

fn mean(reduced: &Reduced, dx: &Tensor) -> Result {
    apply(dx, &reduced.gradient, &|gradient| gradient / reduced.count() as f64)
}

/// For a sum of terms that have this derivative.
fn sum_of_terms(call: &Call, derivative: &dyn Unary) -> Result<Planned> {
    backward(call, &|reduced, dx| combine(dx, reduced.x, &reduced.gradient, &|x, gradient| derivative(x) * gradient))
}

/// The product of the other elements. Zeros are counted apart, since they cannot be divided out.
fn product(reduced: &Reduced, dx: &Tensor) -> Result {
    let (rest, zeros) = (reduced.scratch()?, reduced.scratch()?);
    reduce_into(Reduction::Product, [&rest], [reduced.x], |[x]| [x.select(x, 1.0)])?;
    reduce_into(Reduction::Sum, [&zeros], [reduced.x], |[x]| [!x])?;
    dx.compute([reduced.x, &reduced.gradient, &rest, &zeros], |[x, gradient, rest, zeros]| {
        zeros.eq(!x).select(rest / x.select(x, 1.0) * gradient, 0.0)
    })
}

/// The first extreme element, or the first of extreme magnitude, takes the whole gradient.
fn extreme(call: &Call, how: Reduction, of_magnitude: bool) -> Result<Planned> {
    backward(call, &|Reduced { x, axes, gradient }, dx| {
        let found = reduce(how, axes, [x], |[x]| if of_magnitude { x.abs() } else { x })?;
        dx.compute([x, gradient, &positions(x, &found)?, &found], |[x, gradient, position, found]| {
            position.eq(found).select(if of_magnitude { x.sign() * gradient } else { gradient }, 0.0)
        })
    })
}

/// A norm of 0 has no derivative, and passes no gradient.
fn euclidean_norm(reduced: &Reduced, dx: &Tensor) -> Result {
    let norm = reduced.scratch()?;
    norm2(reduced.x, &norm)?;
    let scale = map([&reduced.gradient, &norm], |[gradient, norm]| safe_divide(gradient, norm))?;
    combine(dx, reduced.x, &scale, &|x, scale| x * scale)
}

fn variance(call: &Call) -> Result<Planned> {
    backward(call, &|reduced, dx| {
        let mean = reduced.scratch()?;
        reduced.x.reduce_into(Reduction::Mean, &mean)?;
        let scale = 2.0 / degrees_of_freedom(reduced.count(), bias_corrected(call));
        dx.compute([reduced.x, &mean, &reduced.gradient], |[x, mean, gradient]| (x - mean) * gradient * scale)
    })
}

/// A deviation of 0 has no derivative, and passes no gradient.
fn standard_deviation(call: &Call) -> Result<Planned> {
    backward(call, &|reduced, dx| {
        let (mean, variance) = reduced.x.moments(&reduced.axes)?;
        let counts = reduced.count() as f64 * degrees_of_freedom(reduced.count(), bias_corrected(call));
        let scale = map([&reduced.gradient, &variance], |[gradient, variance]| {
            safe_divide(gradient, (variance * counts).sqrt())
        })?;
        dx.compute([reduced.x, &mean, &scale], |[x, mean, scale]| (x - mean) * scale)
    })
}

fn dot(call: &Call) -> Result<Planned> {
    let Reduced { x, gradient, .. } = Reduced::read(call, 2)?;
    let y = call.numeric_input(1, "y")?.expect_shape("y", x.shape())?;
    call.plan_many_direct(&[gradient_spec(x), gradient_spec(y)], |outputs| {
        map_into([&outputs[0], &outputs[1]], [x, y, &gradient], |[x, y, gradient]| [y * gradient, x * gradient])
    })
}
