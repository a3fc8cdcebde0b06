//! Products of general matrices.

use nd4j_tensor::{gemm, product_shape};

use crate::prelude::*;

pub(in crate::linalg) const OPS: &[Op] = &[
    op("rust.gemm", "a, b; t: alpha, beta; b: transpose_a?, transpose_b? -> c", matrix_product),
    op("rust.gemv", "a, x; t: alpha, beta; b: transpose? -> y", vector_product),
];

/// `c = alpha · a × b + beta · c`.
fn matrix_product(call: &Call) -> Result<Planned> {
    let a = call.numeric_input(0, "a")?.transpose_if(call.bool_or(0, false))?;
    let b = call.numeric_input(1, "b")?.transpose_if(call.bool_or(1, false))?;
    let (alpha, beta) = (call.real(0, "alpha")?, call.real(1, "beta")?);
    let shape = product_shape(a.shape(), b.shape())?;
    call.plan_direct(Spec::new(a.dtype(), &shape), |c| gemm(alpha, &a, &b, beta, c))
}

/// `y = alpha · a × x + beta · y`, for vectors of any rank.
fn vector_product(call: &Call) -> Result<Planned> {
    let a = call.numeric_input(0, "a")?.transpose_if(call.bool_or(0, false))?;
    let x = call.numeric_input(1, "x")?;
    let (alpha, beta) = (call.real(0, "alpha")?, call.real(1, "beta")?);
    let [rows, columns] = a.dims("a")?;
    ensure!(x.len() == columns, "x must have {columns} elements, but has shape {:?}", x.shape());
    call.plan_direct(Spec::new(a.dtype(), &[rows, 1]), |y| gemm(alpha, &a, &x.reshape(&[columns, 1])?, beta, y))
}
