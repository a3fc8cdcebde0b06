//! Joining any number of arrays of one shape, element by element.

use nd4j_tensor::map_slices;
use smallvec::SmallVec;

use super::formula::{apply, combine};
use crate::prelude::*;

const FORWARD: &str = "xs... -> y";
const BACKWARD: &str = "x, more_xs..., gradient -> dx, more_dxs...";

pub(super) const OPS: &[Op] = &[
    op("mergeadd", FORWARD, |call| merge(call, total)).also(&[
        "accumulate_n",
        "accumulaten",
        "add_n",
        "addn",
        "mergesum",
    ]),
    op("mergeadd_bp", BACKWARD, |call| share_gradient(call, 1)),
    op("mergeavg", FORWARD, average),
    op("mergeavg_bp", BACKWARD, |call| share_gradient(call, call.inputs.len().saturating_sub(1))),
    op("mergemax", FORWARD, |call| merge(call, greatest)).also(&["MergeMax"]),
    op("mergemax_bp", BACKWARD, greatest_backward),
    op("mergemaxindex", "xs...; i: type? -> positions", greatest_position).also(&["MergeMaxIndex"]),
];

type Inputs<'a> = SmallVec<[&'a Tensor; 8]>;

/// All inputs. There is at least one, and they have one shape.
fn inputs<'a>(call: &Call<'a>) -> Result<Inputs<'a>> {
    let shape = call.input(0, "x")?.shape();
    (0..call.inputs.len())
        .map(|position| call.numeric_input(position, "x")?.expect_shape("each input", shape))
        .collect()
}

fn total<'a>(values: &[Expr<'a>]) -> Expr<'a> {
    values[1..].iter().fold(values[0], |total, &value| total + value)
}

fn greatest<'a>(values: &[Expr<'a>]) -> Expr<'a> {
    values[1..].iter().fold(values[0], |greatest, &value| greatest.max(value))
}

/// The number of the first value that is greatest.
fn winner<'a>(values: &[Expr<'a>]) -> Expr<'a> {
    let (mut greatest, mut winner) = (values[0], values[0].constant(0));
    for (position, &value) in values.iter().enumerate().skip(1) {
        winner = value.gt(greatest).select(position as i64, winner);
        greatest = greatest.max(value);
    }
    winner
}

fn merge(call: &Call, formula: for<'a> fn(&[Expr<'a>]) -> Expr<'a>) -> Result<Planned> {
    let xs = inputs(call)?;
    call.plan_direct(Spec::like(xs[0]), |y| map_slices(y, &xs, formula))
}

fn average(call: &Call) -> Result<Planned> {
    call.float_input(0, "x")?;
    merge(call, |values| total(values) / values.len() as f64)
}

fn greatest_position(call: &Call) -> Result<Planned> {
    let (xs, dtype) = (inputs(call)?, DType::from_code(call.int_or(0, DType::I32.code()))?);
    ensure!(dtype.is_integer(), "the type of positions must be an integer type, but is {dtype}");
    call.plan_direct(Spec::like(xs[0]).with_dtype(dtype), |positions| map_slices(positions, &xs, winner))
}

/// Plans a gradient for each input but the last, which is the incoming gradient.
fn backward(call: &Call, work: impl FnOnce(&[&Tensor], &Tensor, &[Tensor]) -> Result) -> Result<Planned> {
    call.input(1, "gradient")?;
    let inputs = inputs(call)?;
    let (xs, gradient) = inputs.split_at(inputs.len() - 1);
    let specs: Vec<Spec> = xs.iter().copied().map(Spec::like).collect();
    call.plan_many(&specs, |outputs| work(xs, gradient[0], outputs))
}

/// Gives each input the incoming gradient divided by `shares`.
fn share_gradient(call: &Call, shares: usize) -> Result<Planned> {
    backward(call, |_, gradient, outputs| {
        apply(&outputs[0], gradient, &|gradient| if shares == 1 { gradient } else { gradient / shares as f64 })?;
        outputs[1..].iter().try_for_each(|dx| dx.assign(&outputs[0]))
    })
}

/// Gives the incoming gradient to the first input that is greatest.
fn greatest_backward(call: &Call) -> Result<Planned> {
    backward(call, |xs, gradient, outputs| {
        let winners = gradient.like(if gradient.dtype().is_float() { DType::F32 } else { DType::I32 })?;
        map_slices(&winners, xs, winner)?;
        outputs.iter().zip(0i64..).try_for_each(|(dx, position)| {
            combine(dx, &winners, gradient, &|winner, gradient| winner.eq(position).select(gradient, 0.0))
        })
    })
}
