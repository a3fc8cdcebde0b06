//! Triangles, bands and diagonals of matrices, which are the last two axes of an array.

use super::copying::{copy_reshaped, plan_view};
use crate::arguments::numeric;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("tri", "i: rows, columns?, diagonal?; d: type? -> y", tri),
    op("triu", "x; i: diagonal? -> y", triu),
    op("triu_bp", "x, gradient; i: diagonal? -> x_gradient", triu_bp),
    op("matrix_band_part", "x, below?, above?; i: below?, above? -> y", matrix_band_part).also(&["band_part"]),
    op("matrix_diag", "diagonals -> matrices", matrix_diag),
    op("matrix_diag_part", "x -> diagonals", matrix_diag_part),
    op("matrix_set_diag", "x, diagonals -> y", matrix_set_diag).also(&["MatrixSetDiag"]),
    op("diag", "diagonal -> y", diag).also(&["MatrixDiag"]),
    op("diag_part", "x -> diagonal", diag_part).also(&["DiagPart"]),
    op("trace", "x -> traces", trace),
];

/// A BOOL matrix that is true on the diagonals `lowest..=highest` of the matrices of `model`.
///
/// Diagonal 0 is the main one, and those above it are positive.
fn band(model: &Tensor, lowest: i64, highest: i64) -> Result<Tensor> {
    let mask = Tensor::uninitialised(model.device(), DType::Bool, &model.shape()[model.rank() - 2..])?;
    mask.compute([&mask.coordinate(0)?, &mask.coordinate(1)?], |[row, column]| {
        let diagonal = column - row;
        diagonal.ge(lowest).and(diagonal.le(highest))
    })?;
    Ok(mask)
}

/// Writes `x` to the diagonals `lowest..=highest` of `y`, and zeros to the rest.
fn keep_band(x: &Tensor, lowest: i64, highest: i64, y: &Tensor) -> Result {
    y.compute([&band(y, lowest, highest)?, x], |[inside, x]| inside.select(x, 0))
}

/// A matrix with ones on and below `diagonal`, and zeros above it. It is square and FLOAT by default.
fn tri(call: &Call) -> Result<Planned> {
    let rows = call.size(0, "rows")?;
    let columns = length(call.int_or(1, rows as i64), "columns")?;
    let spec = Spec::new(numeric(call.dtype_or(0, DType::F32))?, &[rows, columns]);
    let diagonal = call.int_or(2, 0);
    call.plan_direct(spec, |y| y.assign(&band(y, i64::MIN, diagonal)?))
}

/// The shape of `triu(x)`: a vector is every row of a square matrix.
fn triangle_shape(x: &Tensor) -> Result<Dims> {
    match *x.shape() {
        [] => bail!("x must have rank 1 or more, but is a scalar"),
        [length] => Ok(Dims::from_slice(&[length, length])),
        _ => Ok(Dims::from_slice(x.shape())),
    }
}

/// `x` with zeros below `diagonal`.
fn triu(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let spec = Spec::new(x.dtype(), &triangle_shape(x)?).ordered_like(x);
    let diagonal = call.int_or(0, 0);
    call.plan_direct(spec, |y| keep_band(x, diagonal, i64::MAX, y))
}

fn triu_bp(call: &Call) -> Result<Planned> {
    let (x, gradient) = (call.numeric_input(0, "x")?, call.numeric_input(1, "gradient")?);
    let gradient = &output_gradient(gradient, &triangle_shape(x)?)?;
    call.plan_direct(Spec::like(x), |x_gradient| {
        let diagonal = call.int_or(0, 0);
        if x.rank() > 1 {
            return keep_band(gradient, diagonal, i64::MAX, x_gradient);
        }
        let upper = band(gradient, diagonal, i64::MAX)?;
        reduce_into(Reduction::Sum, [x_gradient], [&upper, gradient], |[inside, gradient]| [inside.select(gradient, 0)])
    })
}

/// `x` with zeros outside the `below` diagonals under the main one and the `above` over it. A negative count keeps all.
fn matrix_band_part(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    diagonals(x)?;
    let (below, above): (i64, i64) = match call.inputs {
        [_, below, above] => (below.item("below")?, above.item("above")?),
        _ => (call.int(0, "below")?, call.int(1, "above")?),
    };
    let reach = |count: i64| if count < 0 { i64::MAX } else { count };
    call.plan_direct(Spec::like(x), |y| keep_band(x, -reach(below), reach(above), y))
}

/// The view of each matrix's main diagonal.
pub(super) fn diagonals(x: &Tensor) -> Result<Tensor> {
    ensure!(x.rank() >= 2, "x must have rank 2 or more, but has shape {:?}", x.shape());
    x.diagonal(x.rank() - 2, x.rank() - 1)
}

/// Square matrices with the vectors along the last axis of `diagonals` on their diagonals, and zeros elsewhere.
fn matrix_diag(call: &Call) -> Result<Planned> {
    let vectors = call.input(0, "diagonals")?;
    let side = vectors.shape().last().ok_or_else(|| invalid!("diagonals must have rank 1 or more, but is a scalar"))?;
    let shape: Dims = vectors.shape().iter().chain([side]).copied().collect();
    call.plan(Spec::new(vectors.dtype(), &shape).ordered_like(vectors), |matrices| {
        matrices.fill(0)?;
        diagonals(matrices)?.assign(vectors)
    })
}

/// The main diagonal of each matrix.
fn matrix_diag_part(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    plan_view(call, &diagonals(x)?, x)
}

/// `x` with its main diagonals replaced.
fn matrix_set_diag(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let vectors = call.input(1, "diagonals")?.expect_shape("diagonals", diagonals(x)?.shape())?;
    call.plan(Spec::like(x), |y| {
        y.assign(x)?;
        diagonals(y)?.assign(vectors)
    })
}

/// The array with the shape of `diagonal` twice over, in which `y[i.., i..] = diagonal[i..]` and all else is zero.
///
/// A scalar, a row or a column gives a matrix.
fn diag(call: &Call) -> Result<Planned> {
    let diagonal = call.input(0, "diagonal")?;
    let square = [diagonal.len(); 2];
    let shape = match diagonal.shape() {
        [] | [1, _] | [_, 1] => square.to_vec(),
        shape => shape.repeat(2),
    };
    call.plan(Spec::new(diagonal.dtype(), &shape).ordered_like(diagonal), |y| {
        y.fill(0)?;
        copy_reshaped(diagonal, &paired_diagonal(y)?)
    })
}

/// The view of `x[i.., i..]`, for an array whose shape is some shape twice over.
fn paired_diagonal(x: &Tensor) -> Result<Tensor> {
    (1..=x.rank() / 2).rev().try_fold(x.clone(), |view, twin| view.diagonal(0, twin))
}

/// The reverse of `diag`.
fn diag_part(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let (first, second) = x.shape().split_at(x.rank() / 2);
    ensure!(first == second && x.rank() > 0, "the shape of x must be one shape twice over, but is {:?}", x.shape());
    plan_view(call, &paired_diagonal(x)?, x)
}

/// The sum of each matrix's main diagonal.
fn trace(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let vectors = diagonals(x)?;
    let spec = Spec::new(x.dtype(), &x.shape()[..x.rank() - 2]).ordered_like(x);
    call.plan_direct(spec, |traces| vectors.reduce_into(Reduction::Sum, &traces.insert_axis(traces.rank())?))
}
