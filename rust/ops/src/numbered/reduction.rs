//! Numbered reductions. `z` may keep the reduced dimensions or not: only its length must fit.

use std::f64::consts::{E, PI};

use nd4j_tensor::{kept_shape, other_axes};

use super::Rows;
use super::transform::matches;
use crate::elementwise::comparison::{is_finite, is_infinite, is_not_finite};
use crate::elementwise::formula::{Unary, aligned_along};
use crate::prelude::*;
use crate::reduction::distance::{self, Distance};
use crate::reduction::position::*;
use crate::reduction::statistic::*;
use crate::shape::copying::axes_last;

const SIGNATURE: &str = "x; i: dimensions...; t: extras... -> z";

pub(super) const SAME: Rows = rows!(SIGNATURE, |call| along_dimensions {
    0 Sum => sum,
    1 Max => greatest,
    2 Min => least,
    3 Prod => product,
    4 ASum => norm1,
    5 AMax => greatest_magnitude,
    6 AMin => least_magnitude,
    7 ReduceSameBenchmarkOp => folded(Reduction::Sum, benchmark),
});

pub(super) const FLOAT: Rows = rows!(SIGNATURE, |call| along_dimensions {
    0 Mean => mean,
    1 AMean => folded(Reduction::Mean, |x| x.abs()),
    2 Norm1 => norm1,
    3 Norm2 => norm2,
    4 NormMax => greatest_magnitude,
    5 NormFrobenius => norm2,
    6 NormP => norm_p(call.real(0, "p")?),
    7 SquaredNorm => squared_norm,
    8 Entropy => entropy,
    9 LogEntropy => log_entropy,
    10 ShannonEntropy => shannon_entropy,
    12 ReduceFloatBenchmarkOp => folded(Reduction::Mean, benchmark),
});

pub(super) const BOOL: Rows = rows!(SIGNATURE, |call| along_dimensions {
    0 Any => any(|x| x.ne(0.0)),
    1 All => all(|x| x.ne(0.0)),
    2 IsFinite => all(is_finite),
    3 IsInfOrNan => any(is_not_finite),
    4 IsNan => any(|x| x.is_nan()),
    5 IsInf => any(is_infinite),
    6 IsPositive => any(|x| x.gt(0.0)),
    7 IsNegative => any(|x| x.lt(0.0)),
});

pub(super) const LONG: Rows = rows!(SIGNATURE, |call| along_dimensions {
    0 CountNonZero => folded(Reduction::Sum, |x| x.ne(0.0)),
    1 CountZero => folded(Reduction::Sum, |x| x.eq(0.0)),
    2 MatchCondition => folded(Reduction::Sum, matches(call)?),
});

pub(super) const INDEX: Rows = rows!(SIGNATURE, |call| along_dimensions {
    0 IndexMax => position_of_greatest,
    1 IndexMin => position_of_least,
    2 IndexAbsoluteMax => position_of_greatest_magnitude,
    3 IndexAbsoluteMin => position_of_least_magnitude,
    4 FirstIndex => first_position(matches(call)?),
    5 LastIndex => last_position(matches(call)?),
});

pub(super) const SPREAD: Rows = rows!("x; i: dimensions...; b: bias_corrected? -> z", |call| along_dimensions {
    0 SummaryStatsVariance => variance(call.bool_or(0, false)),
    1 SummaryStatsStandardDeviation => standard_deviation(call.bool_or(0, false)),
});

pub(super) const DISTANCES: Rows = rows!("x, y; i: dimensions...; t: extras...; b: all_pairs? -> z", |call| between {
    0 ManhattanDistance => distance::manhattan,
    1 EuclideanDistance => distance::euclidean,
    2 CosineSimilarity => distance::cosine_similarity,
    3 Dot => distance::dot,
    4 EqualsWithEps => distance::mismatches(call.real_or(2, 0.0)),
    5 CosineDistance => distance::cosine,
    6 JaccardDistance => distance::jaccard,
    7 SimpleHammingDistance => distance::hamming,
});

fn along_dimensions(call: &Call, statistic: &dyn Statistic) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    call.plan_given(|z| {
        if x.is_empty() {
            return z.write_reshaped(&[z.len(), 1], |z| statistic(&x.reshape(&[z.len(), 0])?, z));
        }
        write_kept(call, x, z, |z| statistic(x, z))
    })
}

/// Compares each tensor along the dimensions of `x` with its fellow in `y`, with all of `y`, or with each in `y`.
fn between(call: &Call, distance: &dyn Distance) -> Result<Planned> {
    let (x, y) = (call.numeric_input(0, "x")?, call.numeric_input(1, "y")?);
    let all_pairs = call.bool_or(0, false);
    call.plan_given(|z| {
        if all_pairs {
            return between_all_pairs(&as_rows(x, call.ints)?, &as_rows(y, call.ints)?, z, distance);
        }
        let whole = if y.len() > x.len() { y } else { x };
        let (x, y) = (aligned_along(x, whole, call.ints)?, aligned_along(y, whole, call.ints)?);
        write_kept(call, whole, z, |z| distance(&x, &y, z))
    })
}

fn between_all_pairs(x: &Tensor, y: &Tensor, z: &Tensor, distance: &dyn Distance) -> Result {
    let ([x_count, x_length], [y_count, y_length]) = (x.dims("x")?, y.dims("y")?);
    ensure!(x_length == y_length, "the tensors of x have {x_length} elements, but those of y have {y_length}");
    z.write_reshaped(&[x_count, y_count, 1], |z| distance(&x.insert_axis(1)?, &y.insert_axis(0)?, z))
}

/// A matrix with a row for each tensor along `dimensions`.
fn as_rows(x: &Tensor, dimensions: &[i64]) -> Result<Tensor> {
    let along = axes(dimensions, x.rank())?;
    axes_last(x, &along)?.reshape(&[x.size_along(&other_axes(x.rank(), &along)), x.size_along(&along)])
}

/// Has `write` overwrite `z` as if it had the shape of `x` with the call's dimensions set to 1.
fn write_kept(call: &Call, x: &Tensor, z: &Tensor, write: impl FnOnce(&Tensor) -> Result) -> Result {
    let kept = kept_shape(x.shape(), &axes(call.ints, x.rank())?);
    ensure!(
        z.len() == kept.iter().product::<usize>(),
        "z of shape {:?} does not fit a reduction of shape {:?} along dimensions {:?}",
        z.shape(),
        x.shape(),
        call.ints
    );
    if z.rank() == 0 { write(z) } else { z.write_reshaped(&kept, write) }
}

/// Whether the test holds anywhere: a BOOL result stores any count but 0 as true.
fn any(test: impl Unary) -> impl Statistic {
    folded(Reduction::Sum, test)
}

fn all(test: impl Unary) -> impl Statistic {
    folded(Reduction::Product, test)
}

/// The costly formula that ND4J times its reductions with.
fn benchmark(x: Expr) -> Expr {
    x.square() * x + x.log() * x.sin() / (x * (E * PI)).tanh() * (PI / x).sqrt() - (E / x).atan()
}
