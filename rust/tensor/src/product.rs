//! Matrix products.

use nd4j_core::{DType, Dims, Reduction, Result, bail, broadcast_shapes, ensure};

use crate::{Tensor, reduce_into};

/// The shape of `a × b` over the last two axes, with the leading axes broadcast.
pub fn product_shape(a: &[usize], b: &[usize]) -> Result<Dims> {
    let ([a_batch @ .., rows, a_inner], [b_batch @ .., b_inner, columns]) = (a, b) else {
        bail!("a matrix product needs two axes on each side, not shapes {a:?} and {b:?}");
    };
    ensure!(a_inner == b_inner, "shapes {a:?} and {b:?} cannot be multiplied: {a_inner} columns, {b_inner} rows");
    let mut shape = broadcast_shapes(a_batch, b_batch)?;
    shape.extend([*rows, *columns]);
    Ok(shape)
}

/// `output = alpha · a × b + beta · output` over the last two axes, for any types. A zero `beta` never reads it.
pub fn gemm(alpha: f64, a: &Tensor, b: &Tensor, beta: f64, output: &Tensor) -> Result {
    let dtype = a.dtype().promote(b.dtype()).promote(output.dtype()).widened();
    if !dtype.is_float() {
        return integer_gemm(alpha, a, b, beta, output);
    }
    if a.dtype() != dtype || b.dtype() != dtype {
        let all_half = a.dtype() == b.dtype() && b.dtype() == output.dtype();
        let apart = !a.overlaps(output) && !b.overlaps(output);
        if all_half && apart && output.device().half_gemm(alpha, a, b, beta, output)? {
            return Ok(());
        }
        return gemm(alpha, &a.cast(dtype)?, &b.cast(dtype)?, beta, output);
    }
    output.write_as(dtype, |wide| {
        if beta != 0.0 {
            wide.assign(output)?;
        }
        output.device().gemm(alpha, a.apart_from(wide)?.view(), b.apart_from(wide)?.view(), beta, wide)
    })
}

/// Integers are multiplied exactly, as a reduction.
fn integer_gemm(alpha: f64, a: &Tensor, b: &Tensor, beta: f64, output: &Tensor) -> Result {
    let product = Tensor::uninitialised(a.device(), DType::I64, &product_shape(a.shape(), b.shape())?)?;
    let (rows, columns) = (a.insert_axis(a.rank())?, b.insert_axis(b.rank() - 2)?);
    reduce_into(Reduction::Sum, [&product.insert_axis(product.rank() - 1)?], [&rows, &columns], |[a, b]| [a * b])?;
    let product = if alpha.fract() == 0.0 && beta.fract() == 0.0 { product } else { product.cast(DType::F64)? };
    output.compute([&product, output], |[product, old]| product * alpha + old * beta)
}

impl Tensor {
    /// `self × other` over the last two axes, in a new tensor of the promoted type.
    pub fn matmul(&self, other: &Tensor) -> Result<Tensor> {
        let shape = product_shape(self.shape(), other.shape())?;
        let output = Tensor::uninitialised(self.device(), self.dtype().promote(other.dtype()), &shape)?;
        gemm(1.0, self, other, 0.0, &output)?;
        Ok(output)
    }
}
