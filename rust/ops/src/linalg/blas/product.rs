//! Products of general matrices.

use nd4j_tensor::{gemm, product_shape};

use crate::prelude::*;

pub(in crate::linalg) const OPS: &[Op] = &[
    op("rust.gemm", "a, b; t: alpha, beta; b: transpose_a?, transpose_b? -> c", matrix_product),
    op("rust.gemv", "a, x; t: alpha, beta; b: transpose? -> y", vector_product),
];

/// `c = alpha · a × b + beta · c`.
fn matrix_product(call: &Call) -> Result<Planned> {
    let a = transposed_if(call.bool_or(0, false), call.numeric_input(0, "a")?)?;
    let b = transposed_if(call.bool_or(1, false), call.numeric_input(1, "b")?)?;
    let (alpha, beta) = (call.real(0, "alpha")?, call.real(1, "beta")?);
    let shape = product_shape(a.shape(), b.shape())?;
    call.plan_direct(Spec::new(a.dtype(), &shape), |c| gemm(alpha, &a, &b, beta, c))
}

/// `y = alpha · a × x + beta · y`, for vectors of any rank.
fn vector_product(call: &Call) -> Result<Planned> {
    let a = transposed_if(call.bool_or(0, false), call.numeric_input(0, "a")?)?;
    let x = call.numeric_input(1, "x")?;
    let (alpha, beta) = (call.real(0, "alpha")?, call.real(1, "beta")?);
    let [rows, columns] = a.dims("a")?;
    ensure!(x.len() == columns, "x must have {columns} elements, but has shape {:?}", x.shape());
    call.plan_direct(Spec::new(a.dtype(), &[rows, 1]), |y| gemm(alpha, &a, &x.reshape(&[columns, 1])?, beta, y))
}

pub(in crate::linalg) fn transposed_if(transposed: bool, matrix: &Tensor) -> Result<Tensor> {
    if transposed { matrix.transpose() } else { Ok(matrix.clone()) }
}
