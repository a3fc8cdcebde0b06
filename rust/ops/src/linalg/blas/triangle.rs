//! Symmetric and triangular matrices, of which one triangle is stored. The other is never read or written.

use nd4j_host::linalg::Triangle;
use nd4j_tensor::{gemm, product_shape};

use crate::linalg::solve::solve_triangular;
use crate::prelude::*;

pub(in crate::linalg) const OPS: &[Op] = &[
    op("rust.symm", "a, b; t: alpha, beta; b: upper, on_right -> c", symm),
    op("rust.syrk", "a, b?; t: alpha, beta; b: upper, transposed -> c", syrk),
    op("rust.trmm", "a; t: alpha; b: upper, transposed, unit, on_right -> b", trmm),
    op("rust.trsm", "a; t: alpha; b: upper, transposed, unit, on_right -> b", trsm),
    op("rust.triangle", "a; b: upper, unit -> triangle", triangle),
];

/// `c = alpha · a × b + beta · c` for a symmetric `a`, which may stand on the right instead.
fn symm(call: &Call) -> Result<Planned> {
    let upper = square(call.float_input(0, "a")?)?.transpose_if(!call.bool_or(0, false))?;
    let (b, on_right) = (call.float_input(1, "b")?, call.bool_or(1, false));
    let (alpha, beta) = (call.real(0, "alpha")?, call.real(1, "beta")?);
    call.plan_direct(Spec::like(b), |c| {
        let inputs = [&upper, &upper.transpose()?, &upper.coordinate(0)?, &upper.coordinate(1)?];
        let whole = map_as(upper.dtype(), inputs, |[x, mirror, row, column]| row.le(column).select(x, mirror))?;
        gemm(alpha, &whole, &b.transpose_if(on_right)?, beta, &c.transpose_if(on_right)?)
    })
}

/// One triangle of `c = alpha · a × aᵀ + beta · c`; with `b`, of `alpha · (a × bᵀ + b × aᵀ) + beta · c`.
fn syrk(call: &Call) -> Result<Planned> {
    let (upper, transposed) = (call.bool_or(0, false), call.bool_or(1, false));
    let a = call.float_input(0, "a")?;
    let b = call.inputs.get(1).unwrap_or(a).expect_shape("b", a.shape())?.transpose_if(!transposed)?;
    let a = a.transpose_if(transposed)?;
    a.dims::<2>("a")?;
    let (alpha, beta) = (call.real(0, "alpha")?, call.real(1, "beta")?);
    call.plan_direct(Spec::new(a.dtype(), &product_shape(a.shape(), b.shape())?), |c| {
        let (c, product) = (c.transpose_if(!upper)?, a.matmul(&b)?);
        let inputs = [&c, &product, &product.transpose()?, &c.coordinate(0)?, &c.coordinate(1)?];
        c.compute(inputs, |[old, product, mirror, row, column]| {
            let update = if call.inputs.len() > 1 { product + mirror } else { product } * alpha;
            row.le(column).select(if beta == 0.0 { update } else { update + old * beta }, old)
        })
    })
}

/// `b = alpha · a × b` for a triangular `a`.
fn trmm(call: &Call) -> Result<Planned> {
    plan_triangular(call, |a, triangle, alpha, b| {
        let whole = a.like(a.dtype())?;
        copy_triangle(a, triangle, &whole)?;
        gemm(alpha, &whole, b, 0.0, b)
    })
}

/// `b = alpha · a⁻¹ × b` for a triangular `a`.
fn trsm(call: &Call) -> Result<Planned> {
    plan_triangular(call, |a, triangle, alpha, b| {
        solve_triangular(a, triangle, b, b)?;
        if alpha == 1.0 { Ok(()) } else { b.compute([b], |[b]| b * alpha) }
    })
}

/// Hands `work` the same problem with the matrix on the left, and not transposed.
fn plan_triangular(call: &Call, work: impl FnOnce(&Tensor, Triangle, f64, &Tensor) -> Result) -> Result<Planned> {
    let (a, alpha) = (square(call.float_input(0, "a")?)?, call.real(0, "alpha")?);
    let triangle = Triangle { upper: call.bool_or(0, false), unit: call.bool_or(2, false) };
    let on_right = call.bool_or(3, false);
    let transposed = call.bool_or(1, false) != on_right;
    call.plan_given(|given| {
        let b = given.transpose_if(on_right)?;
        let [rows, _] = b.dims("b")?;
        ensure!(rows == a.shape()[0], "b of shape {:?} does not fit a of shape {:?}", given.shape(), a.shape());
        work(&a.transpose_if(transposed)?, triangle.transposed_if(transposed), alpha, &b)
    })
}

/// One triangle of a matrix of any shape, and zeros elsewhere.
fn triangle(call: &Call) -> Result<Planned> {
    let a = call.float_input(0, "a")?;
    a.dims::<2>("a")?;
    let triangle = Triangle { upper: call.bool_or(0, false), unit: call.bool_or(1, false) };
    call.plan_direct(Spec::like(a), |output| copy_triangle(a, triangle, output))
}

fn copy_triangle(a: &Tensor, triangle: Triangle, output: &Tensor) -> Result {
    output.compute([a, &a.coordinate(0)?, &a.coordinate(1)?], |[x, row, column]| {
        let kept = if triangle.upper { row.le(column) } else { row.ge(column) }.select(x, 0.0);
        if triangle.unit { row.eq(column).select(1.0, kept) } else { kept }
    })
}

fn square(a: &Tensor) -> Result<&Tensor> {
    let [rows, _] = a.dims("a")?;
    a.expect_shape("a", &[rows, rows])
}
