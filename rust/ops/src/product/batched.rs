//! Many matrix products of one size, each with arrays of its own.

use nd4j_core::Layout;
use nd4j_tensor::gemm;

use crate::Order;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[op(
    "batched_gemm",
    "operands...; i: transposeA, transposeB, m, n, k, lda, ldb, ldc, count -> products...",
    batched_gemm,
)];

/// CBLAS's codes for a matrix as it is, and transposed.
const BLAS_PLAIN: i64 = 111;
const BLAS_TRANSPOSED: i64 = 112;

/// `c[i] = alphas[i] · a[i] × b[i] + betas[i] · c[i]`. The inputs are `alphas`, `betas`, each `a`, and each `b`.
///
/// A transpose argument of 0 or 1 speaks of the matrix, whatever its memory order. With CBLAS's 111 or 112, the
/// array's memory is read as BLAS would: column by column, with the leading dimension given.
fn batched_gemm(call: &Call) -> Result<Planned> {
    let count = call.positive(8, "count")?;
    ensure!(
        call.inputs.len().checked_sub(2) == Some(2 * count),
        "{count} products need alphas, betas and {} matrices, but there are {} inputs",
        2 * count,
        call.inputs.len()
    );
    let (rows, columns, depth) = (call.size(2, "m")?, call.size(3, "n")?, call.size(4, "k")?);
    let (transpose_a, transpose_b) = (call.int(0, "transposeA")?, call.int(1, "transposeB")?);
    let (lda, ldb) = (call.int(5, "lda")?, call.int(6, "ldb")?);
    let (alphas, betas) = (call.float_input(0, "alphas")?, call.float_input(1, "betas")?);
    ensure!(
        alphas.len().min(betas.len()) >= count,
        "{count} alphas and betas are needed: {} and {} given",
        alphas.len(),
        betas.len()
    );
    let spec = Spec { order: Order::ColumnMajor, ..Spec::new(alphas.dtype(), &[rows, columns]) };
    call.plan_many_direct(&vec![spec; count], |products| {
        let (alphas, betas) = (alphas.to_vec::<f64>()?, betas.to_vec::<f64>()?);
        let factors = |index: usize| {
            let a = factor(call.float_input(2 + index, "a")?, "a", transpose_a, [rows, depth], lda)?;
            let b = factor(call.float_input(2 + count + index, "b")?, "b", transpose_b, [depth, columns], ldb)?;
            Ok((a, b))
        };
        let factors: Vec<(Tensor, Tensor)> = (0..count).map(factors).collect::<Result<_>>()?;
        for (index, (a, b)) in factors.iter().enumerate() {
            gemm(alphas[index], a, b, betas[index], &products[index])?;
        }
        Ok(())
    })
}

/// The matrix of `shape` that `stored` stands for.
fn factor(stored: &Tensor, name: &str, transpose: i64, shape: [usize; 2], leading: i64) -> Result<Tensor> {
    stored.dims::<2>(name)?;
    let strides = match transpose {
        0 => return stored.expect_shape(name, &shape).cloned(),
        1 => return stored.expect_shape(name, &[shape[1], shape[0]])?.transpose(),
        BLAS_PLAIN => [1, leading as isize],
        BLAS_TRANSPOSED => [leading as isize, 1],
        other => bail!("the transpose argument for {name} must be 0, 1, 111 or 112, but is {other}"),
    };
    let memory = if stored.is_column_major() { stored.clone() } else { stored.row_major()? };
    let layout = Layout::new(&shape, &strides, memory.offset())?;
    let fits = layout.is_empty() || layout.span().is_some_and(|(low, high)| high.abs_diff(low) < memory.len());
    ensure!(
        leading > 0 && fits,
        "{name} of shape {:?} holds no {shape:?} matrix with leading dimension {leading}",
        stored.shape()
    );
    memory.with_layout(layout)
}
