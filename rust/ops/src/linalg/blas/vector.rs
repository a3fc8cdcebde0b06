//! Level 1. Arrays of one shape pair up index by index; otherwise each counts as a vector, in its memory order.

use nd4j_host::linalg::Dense;

use crate::prelude::*;

pub(in crate::linalg) const OPS: &[Op] = &[
    op("rust.dot", "x, y; i: count -> sum", dot),
    op("rust.nrm2", "x -> norm", nrm2),
    op("rust.asum", "x -> sum", asum),
    op("rust.iamax", "x; b: least? -> position", iamax),
    op("rust.axpy", "x; i: count; t: alpha -> y", axpy),
    op("rust.scal", "i: count; t: alpha -> x", scal),
    op("rust.copy_vector", "x -> y", copy),
    op("rust.swap", "-> x, y", swap),
    op("rust.rot", "i: count; t: cosine, sine -> x, y", rot),
];

fn dot(call: &Call) -> Result<Planned> {
    let (x, y, count) = (call.numeric_input(0, "x")?, call.numeric_input(1, "y")?, call.size(0, "count")?);
    call.plan_given(|sum| {
        if sum.len() == 1
            && sum.dtype() == x.dtype()
            && let Some(total) = dense_pair(x, y, count).and_then(|(x, y)| x.dot(y))
        {
            return write_sum(sum, total);
        }
        let (x, y) = paired(x, y, count)?;
        reduce_into(Reduction::Sum, [sum], [&x, &y], |[x, y]| [x * y])
    })
}

/// The Euclidean norm, which is right even where the squares overflow or underflow.
fn nrm2(call: &Call) -> Result<Planned> {
    const SAFE_SQUARES: std::ops::Range<f64> = 1e-250..f64::INFINITY;
    let x = call.numeric_input(0, "x")?;
    call.plan_given(|norm| {
        ensure!(norm.len() == 1, "norm must have one element, but has shape {:?}", norm.shape());
        let squares = match dense(x) {
            Some(x) => x.sum_of_squares(),
            None => reduce_into(Reduction::Sum, [norm], [x], |[x]| [x.square()]).and_then(|()| norm.item("norm"))?,
        };
        if SAFE_SQUARES.contains(&squares) || squares.is_nan() || x.is_empty() {
            return norm.write(&[squares.sqrt()]);
        }
        reduce_into(Reduction::Max, [norm], [x], |[x]| [x.abs()])?;
        let largest: f64 = norm.item("norm")?;
        if largest == 0.0 || largest.is_infinite() {
            return Ok(());
        }
        reduce_into(Reduction::Sum, [norm], [x], |[x]| [(x / largest).square()])?;
        norm.write(&[largest * norm.item::<f64>("norm")?.sqrt()])
    })
}

fn asum(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    call.plan_given(|sum| match dense(x).filter(|_| sum.len() == 1) {
        Some(x) => write_sum(sum, x.sum_of_magnitudes()),
        None => reduce_into(Reduction::Sum, [sum], [x], |[x]| [x.abs()]),
    })
}

/// The position, from zero, of the first element of greatest or least magnitude.
fn iamax(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let how = if call.bool_or(0, false) { Reduction::ArgMin } else { Reduction::ArgMax };
    call.plan_given(|position| match dense(x).filter(|_| how == Reduction::ArgMax && position.len() == 1) {
        Some(x) => position.write(&[x.position_of_largest() as i64]),
        None if x.is_empty() => position.fill(0i64),
        None => reduce_into(how, [position], [&x.in_memory_order_of(x)?], |[x]| [x.abs()]),
    })
}

/// `y += alpha · x`.
fn axpy(call: &Call) -> Result<Planned> {
    let (x, count, alpha) = (call.numeric_input(0, "x")?, call.size(0, "count")?, call.real(0, "alpha")?);
    call.plan_given(|y| {
        if alpha != 0.0 && dense_pair(x, y, count).and_then(|(x, y)| y.add_multiple(alpha, x)).is_some() {
            return Ok(());
        }
        let (x, y) = paired(x, y, count)?;
        if alpha == 0.0 {
            return Ok(());
        }
        y.compute([&x, &y], |[x, y]| x.mul_add(alpha, y))
    })
}

/// `x *= alpha`.
fn scal(call: &Call) -> Result<Planned> {
    let (count, alpha) = (call.size(0, "count")?, call.real(0, "alpha")?);
    call.plan_given(|x| {
        if count == x.len() && dense(x).and_then(|x| x.scale(alpha)).is_some() {
            return Ok(());
        }
        let x = if count == x.len() { x.clone() } else { leading(x, count)? };
        x.compute([&x], |[x]| x * alpha)
    })
}

fn copy(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    call.plan_given(|y| {
        let (x, y) = paired(x, y, x.len())?;
        y.assign(&x)
    })
}

fn swap(call: &Call) -> Result<Planned> {
    call.plan_given(|x| {
        let y = second_output(call)?;
        if dense_pair(x, y, x.len()).and_then(|(x, y)| x.swap(y)).is_some() {
            return Ok(());
        }
        let (x, y) = paired(x, y, x.len())?;
        map_into([&x, &y], [&x, &y], |[x, y]| [y, x])
    })
}

/// Rotates each point `(x, y)` in the plane.
fn rot(call: &Call) -> Result<Planned> {
    let (cosine, sine) = (call.real(0, "cosine")?, call.real(1, "sine")?);
    call.plan_given(|x| {
        let (y, count) = (second_output(call)?, call.size(0, "count")?);
        if dense_pair(x, y, count).and_then(|(x, y)| x.rotate(y, cosine, sine)).is_some() {
            return Ok(());
        }
        let (x, y) = paired(x, y, count)?;
        map_into([&x, &y], [&x, &y], |[x, y]| [x.mul_add(cosine, y * sine), y.mul_add(cosine, x * -sine)])
    })
}

fn second_output<'a>(call: &Call<'a>) -> Result<&'a Tensor> {
    call.outputs.get(1).ok_or_else(|| invalid!("y (output 1) must be given"))
}

/// The array as the host's slice kernels take it, if they can.
#[inline]
pub(super) fn dense(x: &Tensor) -> Option<Dense<'_>> {
    Dense::new(x.device(), x)
}

/// Both arrays as the host's slice kernels take them, if they can and `count` is all of `x`.
#[inline]
fn dense_pair<'a>(x: &'a Tensor, y: &'a Tensor, count: usize) -> Option<(Dense<'a>, Dense<'a>)> {
    dense(x).zip(dense(y)).filter(|_| count == x.len())
}

/// Rounds on the host, which saves the pass that would cast.
fn write_sum(output: &Tensor, sum: f64) -> Result {
    if output.dtype() == DType::F32 { output.write(&[sum as f32]) } else { output.write(&[sum]) }
}

/// Views of one shape of the first `count` elements of each array.
fn paired(x: &Tensor, y: &Tensor, count: usize) -> Result<(Tensor, Tensor)> {
    if count == x.len() && count == y.len() {
        if x.shape() == y.shape() {
            return Ok((x.clone(), y.clone()));
        }
        // An array whose elements are unevenly spaced cannot become a vector, but a vector can take its shape.
        match (as_vector(x)?, as_vector(y)?) {
            (None, Some(y)) => return Ok((x.clone(), y.reshape(x.shape())?)),
            (Some(x), None) => return Ok((x.reshape(y.shape())?, y.clone())),
            _ => {}
        }
    }
    Ok((leading(x, count)?, leading(y, count)?))
}

fn leading(x: &Tensor, count: usize) -> Result<Tensor> {
    ensure!(count <= x.len(), "count is {count}, but an array has shape {:?}", x.shape());
    match as_vector(x)? {
        Some(vector) => vector.narrow(0, 0, count),
        None => bail!("a view of shape {:?} and strides {:?} cannot count as a vector", x.shape(), x.strides()),
    }
}

fn as_vector(x: &Tensor) -> Result<Option<Tensor>> {
    let ordered = x.in_memory_order_of(x)?;
    ordered.layout().reshape(&[x.len()])?.map(|layout| x.with_layout(layout)).transpose()
}
