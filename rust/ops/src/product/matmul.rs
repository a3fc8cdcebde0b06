//! The matrix product and its gradient.

use std::borrow::Cow;

use nd4j_tensor::{gemm, product_shape};

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("matmul", "x, y; i: transposeX?, transposeY?, transposeZ?; t: alpha?, beta? -> z", matmul)
        .also(&["mMul", "mmul", "gemm", "gemv", "dot"]),
    op("matmul_bp", "x, y, dz; i: transposeX?, transposeY?, transposeZ?; t: alpha?, beta? -> dx, dy", matmul_bp),
];

/// Which of `x`, `y` and `z` are stored transposed. A vector has no transpose.
struct Transposes {
    x: bool,
    y: bool,
    z: bool,
}

impl Transposes {
    #[inline]
    fn of(call: &Call) -> Transposes {
        Transposes { x: call.int_or(0, 0) != 0, y: call.int_or(1, 0) != 0, z: call.int_or(2, 0) != 0 }
    }

    /// `x` and `y` as the matrices that are multiplied: a vector is a row on the left, and a column on the right.
    #[inline]
    fn factors<'a>(&self, x: &'a Tensor, y: &'a Tensor) -> Result<(Cow<'a, Tensor>, Cow<'a, Tensor>)> {
        Ok((as_matrix(x, "x", self.x, 0)?, as_matrix(y, "y", self.y, 1)?))
    }

    /// The shape of `z`: that of the product, less the axes that were added to vectors.
    #[inline]
    fn result_shape(&self, x: &Tensor, y: &Tensor, product: &[usize]) -> Dims {
        let mut shape = Dims::from_slice(product);
        let (row, column) = (product.len() - 2, product.len() - 1);
        match (x.rank(), y.rank()) {
            (1, 1) => shape.clear(),
            (1, _) => _ = shape.remove(row),
            (_, 1) => _ = shape.remove(column),
            _ if self.z => shape.swap(row, column),
            _ => {}
        }
        shape
    }

    /// `z`, or its gradient, in the shape of the product.
    #[inline]
    fn as_product<'a>(&self, z: &'a Tensor, product: &[usize]) -> Result<Cow<'a, Tensor>> {
        if z.rank() < product.len() {
            return z.reshape(product).map(Cow::Owned);
        }
        if self.z { z.transpose().map(Cow::Owned) } else { Ok(Cow::Borrowed(z)) }
    }
}

#[inline]
fn as_matrix<'a>(factor: &'a Tensor, name: &str, transposed: bool, new_axis: usize) -> Result<Cow<'a, Tensor>> {
    match factor.rank() {
        0 => bail!("{name} must not be a scalar"),
        1 => factor.insert_axis(new_axis).map(Cow::Owned),
        _ if transposed => factor.transpose().map(Cow::Owned),
        _ => Ok(Cow::Borrowed(factor)),
    }
}

/// `z = alpha · x × y + beta · z` over the last two axes. Leading axes are broadcast.
fn matmul(call: &Call) -> Result<Planned> {
    let (x, y) = (call.numeric_input(0, "x")?, call.numeric_input(1, "y")?);
    let transposes = Transposes::of(call);
    let (a, b) = transposes.factors(x, y)?;
    let product = product_shape(a.shape(), b.shape())?;
    let mut spec = Spec::new(x.dtype().promote(y.dtype()), &transposes.result_shape(x, y, &product)).ordered_like(x);
    if spec.order == crate::Order::RowMajor {
        spec = spec.ordered_like(y);
    }
    let (alpha, beta) = (call.real_or(0, 1.0), call.real_or(1, 0.0));
    call.plan_direct(spec, |z| gemm(alpha, &a, &b, beta, &*transposes.as_product(z, &product)?))
}

/// The gradients of `matmul` for `x` and `y`. A scalar `dz` stands for that value everywhere.
fn matmul_bp(call: &Call) -> Result<Planned> {
    let (x, y, dz) = (call.float_input(0, "x")?, call.float_input(1, "y")?, call.float_input(2, "dz")?);
    let transposes = Transposes::of(call);
    let (a, b) = transposes.factors(x, y)?;
    let product = product_shape(a.shape(), b.shape())?;
    let shape = transposes.result_shape(x, y, &product);
    let dz =
        if dz.len() == 1 { dz.reshape(&[])?.broadcast_to(&shape)? } else { dz.expect_shape("dz", &shape)?.clone() };
    let alpha = call.real_or(0, 1.0);
    call.plan_many(&[Spec::like(x), Spec::like(y)], |gradients| {
        let (da, db) = transposes.factors(&gradients[0], &gradients[1])?;
        let dz = transposes.as_product(&dz, &product)?;
        summed_product(alpha, &dz, &b.transpose()?, &da)?;
        summed_product(alpha, &a.transpose()?, &dz, &db)
    })
}

/// `alpha · a × b`, summed over the leading axes along which `output` was broadcast.
fn summed_product(alpha: f64, a: &Tensor, b: &Tensor, output: &Tensor) -> Result {
    let shape = product_shape(a.shape(), b.shape())?;
    if output.shape() == &shape[..] {
        return gemm(alpha, a, b, 0.0, output);
    }
    let products = Tensor::uninitialised(output.device(), output.dtype().widened(), &shape)?;
    gemm(alpha, a, b, 0.0, &products)?;
    products.reduce_into(Reduction::Sum, output)
}
