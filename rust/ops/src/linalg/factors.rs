//! LU, Cholesky and QR, and the determinants that come from them.

use nd4j_host::linalg::{Factorise, Lu, Matrix};

use super::host::{Batch, epsilon, in_precision, map_batch, write};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("lu", "matrix; i: index_type? -> factors, permutation", lu),
    op("cholesky", "matrix -> lower", cholesky),
    op("qr", "matrix; b: full? -> q, r", qr),
    op("matrix_determinant", "matrix -> determinant", matrix_determinant),
    op("log_matrix_determinant", "matrix -> logarithm", log_matrix_determinant),
    op("logdet", "matrix -> logarithm", logdet),
];

/// `factors` holds U, and L without its diagonal of ones. Row `k` of L × U is row `permutation[k]` of the matrix.
fn lu(call: &Call) -> Result<Planned> {
    fn run<T: Factorise>(matrix: &Tensor, outputs: &[Tensor]) -> Result {
        let results: Vec<Lu<T>> = map_batch(matrix, |_, matrix, threads| Ok(T::lu(matrix, threads)))?;
        write(&outputs[0], results.iter().map(|lu| &lu.factors))?;
        outputs[1].write(&results.iter().flat_map(Lu::permutation).map(|row| row as i64).collect::<Vec<_>>())
    }
    let matrix = call.float_input(0, "matrix")?;
    let batch = Batch::square(matrix, "matrix")?;
    let index_type = DType::from_code(call.int_or(0, DType::I32.code()))?;
    ensure!(matches!(index_type, DType::I32 | DType::I64), "index_type must be INT or LONG, but is {index_type}");
    let specs = [Spec::like(matrix), batch.results(&[batch.rows]).with_dtype(index_type)];
    call.plan_many(&specs, |outputs| in_precision!(matrix.dtype(), run(matrix, outputs)))
}

/// The lower triangular L for which L × Lᵀ is the symmetric, positive definite matrix.
fn cholesky(call: &Call) -> Result<Planned> {
    fn run<T: Factorise>(matrix: &Tensor, lower: &Tensor) -> Result {
        write(lower, &cholesky_factors::<T>(matrix)?)
    }
    let matrix = call.float_input(0, "matrix")?;
    Batch::square(matrix, "matrix")?;
    call.plan(Spec::like(matrix), |lower| in_precision!(matrix.dtype(), run(matrix, lower)))
}

/// The logarithm of the determinant of a symmetric, positive definite matrix.
fn logdet(call: &Call) -> Result<Planned> {
    fn run<T: Factorise>(matrix: &Tensor, output: &Tensor) -> Result {
        let logarithm = |lower: &Matrix<T>| 2.0 * lower.diagonal().map(f64::ln).sum::<f64>();
        output.write(&cholesky_factors(matrix)?.iter().map(logarithm).collect::<Vec<_>>())
    }
    let matrix = call.float_input(0, "matrix")?;
    call.plan(Batch::square(matrix, "matrix")?.results(&[]), |output| {
        in_precision!(matrix.dtype(), run(matrix, output))
    })
}

fn cholesky_factors<T: Factorise>(matrix: &Tensor) -> Result<Vec<Matrix<T>>> {
    check_symmetric(matrix)?;
    map_batch(matrix, |index, matrix, threads| {
        let factor = T::cholesky(matrix, threads)?;
        factor.map_err(|order| invalid!("matrix {index} is not positive definite: see its minor {order}"))
    })
}

/// Allows for rounding, as in a product Aᵀ × A whose two triangles were summed in different orders.
fn check_symmetric(matrix: &Tensor) -> Result {
    if matrix.is_empty() {
        return Ok(());
    }
    let (rank, tolerance) = (matrix.rank(), epsilon(matrix.dtype()).sqrt());
    let largest = reduce(Reduction::Max, &[rank - 2, rank - 1], [matrix], |[x]| x.abs())?;
    let worst =
        reduce(Reduction::Max, &axes(&[], rank)?, [matrix, &matrix.transpose()?, &largest], |[x, mirror, largest]| {
            let gap = (x - mirror).abs();
            gap.gt(largest * tolerance).select(gap, 0.0)
        })?;
    let gap: f64 = worst.item("the gap")?;
    ensure!(gap == 0.0, "matrix must be symmetric, but differs from its transpose by {gap}");
    Ok(())
}

/// An orthonormal `q` and an upper triangular `r` whose product is the matrix. `q` is square if `full`, or if the
/// matrix is wide.
fn qr(call: &Call) -> Result<Planned> {
    let matrix = call.float_input(0, "matrix")?;
    let batch = Batch::of(matrix, "matrix")?;
    let inner = if call.bool_or(0, false) { batch.rows } else { batch.rows.min(batch.columns) };
    let specs = [batch.results(&[batch.rows, inner]), batch.results(&[inner, batch.columns])];
    call.plan_many(&specs, |outputs| in_precision!(matrix.dtype(), qr_into(matrix, inner, outputs)))
}

fn qr_into<T: Factorise>(matrix: &Tensor, inner: usize, outputs: &[Tensor]) -> Result {
    let results = map_batch(matrix, |_, matrix, threads| T::qr(matrix, inner, threads))?;
    write(&outputs[0], results.iter().map(|(q, _)| q))?;
    write(&outputs[1], results.iter().map(|(_, r)| r))
}

fn matrix_determinant(call: &Call) -> Result<Planned> {
    plan_determinant(call, false)
}

/// The logarithm of the determinant's magnitude.
fn log_matrix_determinant(call: &Call) -> Result<Planned> {
    plan_determinant(call, true)
}

fn plan_determinant(call: &Call, logarithm: bool) -> Result<Planned> {
    fn run<T: Factorise>(matrix: &Tensor, logarithm: bool, output: &Tensor) -> Result {
        let measure = if logarithm { Lu::<T>::log_determinant } else { Lu::<T>::determinant };
        output.write(&map_batch(matrix, |_, matrix, threads| Ok(measure(&T::lu(matrix, threads))))?)
    }
    let matrix = call.float_input(0, "matrix")?;
    let spec = Batch::square(matrix, "matrix")?.results(&[]);
    call.plan(spec, |output| in_precision!(matrix.dtype(), run(matrix, logarithm, output)))
}
