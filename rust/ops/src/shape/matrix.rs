//! Triangles, bands and diagonals of matrices, which are the last two axes of an array.

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("tri", "i: rows, columns?, diagonal?; d: type? -> y", tri),
    op("triu", "x; i: diagonal? -> y", triu),
    op("triu_bp", "x, gradient; i: diagonal? -> x_gradient", triu_bp),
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
    let spec = Spec::new(call.dtype_or(0, DType::F32), &[rows, columns]);
    call.plan_direct(spec, |y| y.assign(&band(y, i64::MIN, call.int_or(2, 0))?))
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
    call.plan_direct(spec, |y| keep_band(x, call.int_or(0, 0), i64::MAX, y))
}

fn triu_bp(call: &Call) -> Result<Planned> {
    let (x, gradient) = (call.numeric_input(0, "x")?, call.numeric_input(1, "gradient")?);
    gradient.expect_shape("gradient", &triangle_shape(x)?)?;
    call.plan_direct(Spec::like(x), |x_gradient| {
        let diagonal = call.int_or(0, 0);
        if x.rank() > 1 {
            return keep_band(gradient, diagonal, i64::MAX, x_gradient);
        }
        let upper = band(gradient, diagonal, i64::MAX)?;
        reduce_into(Reduction::Sum, [x_gradient], [&upper, gradient], |[inside, gradient]| [inside.select(gradient, 0)])
    })
}
