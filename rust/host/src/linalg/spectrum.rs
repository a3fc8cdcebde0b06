//! Singular values, and the eigenvalues of symmetric matrices.

use faer::diag::DiagMut;
use faer::dyn_stack::MemStack;
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::svd::{self as faer_svd, ComputeSvdVectors};
use faer::{MatMut, Par};
use nd4j_core::{Error, Result, bail, invalid};

use super::matrix::{Matrix, scratch};
use super::{Threads, bisection};

/// Which singular vectors of one side are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vectors {
    None,
    /// One for each singular value.
    Thin,
    /// A whole basis.
    Full,
}

impl Vectors {
    /// How many there are, on a side of length `side`, with `values` singular values.
    pub fn count(self, side: usize, values: usize) -> usize {
        match self {
            Vectors::None => 0,
            Vectors::Thin => values,
            Vectors::Full => side,
        }
    }

    fn for_faer(self) -> ComputeSvdVectors {
        match self {
            Vectors::None => ComputeSvdVectors::No,
            Vectors::Thin => ComputeSvdVectors::Thin,
            Vectors::Full => ComputeSvdVectors::Full,
        }
    }
}

/// `left × diag(values) × rightᵀ`, with the values in descending order.
pub struct SingularValues {
    pub values: Vec<f64>,
    pub left: Matrix<f64>,
    pub right: Matrix<f64>,
}

/// The singular values alone, in descending order. `epsilon` is the precision of the data.
pub fn singular_values(matrix: Matrix<f64>, epsilon: f64, threads: Threads) -> Result<Vec<f64>> {
    let (shorter, longer) = (matrix.rows().min(matrix.columns()), matrix.rows().max(matrix.columns()));
    // faer first reduces a long matrix to a triangle, which takes only matrix products.
    if shorter < bisection::LEAST_ORDER || longer > 3 * shorter {
        return Ok(svd(matrix, Vectors::None, Vectors::None)?.values);
    }
    let tall = if matrix.rows() == longer { matrix } else { matrix.transposed() };
    rescaled(tall, |matrix| bisection::singular_values(matrix, epsilon, threads))
}

/// The values of [`symmetric_eigen`] alone. `epsilon` is the precision of the data.
pub fn symmetric_eigenvalues(mut matrix: Matrix<f64>, epsilon: f64, threads: Threads) -> Result<Vec<f64>> {
    if matrix.rows() < bisection::LEAST_ORDER {
        return Ok(symmetric_eigen(matrix, false)?.0);
    }
    matrix.clear_upper_triangle();
    rescaled(matrix, |matrix| bisection::eigenvalues(matrix, epsilon, threads))
}

/// Has `find` give a value for each column of the normalised matrix, and scales them back.
fn rescaled(mut matrix: Matrix<f64>, find: impl FnOnce(Matrix<f64>) -> Result<Vec<f64>>) -> Result<Vec<f64>> {
    let scale = normalise(&mut matrix)?;
    if scale == 0.0 {
        return Ok(vec![0.0; matrix.columns()]);
    }
    Ok(find(matrix)?.into_iter().map(|value| value * scale).collect())
}

pub fn svd(mut matrix: Matrix<f64>, left: Vectors, right: Vectors) -> Result<SingularValues> {
    let scale = normalise(&mut matrix)?;
    let (rows, columns) = (matrix.rows(), matrix.columns());
    let mut values = vec![0.0; rows.min(columns)];
    let mut u = Matrix::identity(rows, left.count(rows, values.len()))?;
    let mut v = Matrix::identity(columns, right.count(columns, values.len()))?;
    if scale > 0.0 {
        let (left, right) = (left.for_faer(), right.for_faer());
        let mut memory =
            scratch(faer_svd::svd_scratch::<f64>(rows, columns, left, right, Par::Seq, Default::default()))?;
        let (diagonal, stack) = (DiagMut::from_slice_mut(&mut values), MemStack::new(&mut memory));
        faer_svd::svd(matrix.as_faer(), diagonal, wanted(&mut u), wanted(&mut v), Par::Seq, stack, Default::default())
            .map_err(no_convergence)?;
    }
    values.iter_mut().for_each(|value| *value *= scale);
    Ok(SingularValues { values, left: u, right: v })
}

/// The eigenvalues, in ascending order, of the symmetric matrix with this lower triangle; and, if asked for, a column
/// with each one's vector.
pub fn symmetric_eigen(mut matrix: Matrix<f64>, with_vectors: bool) -> Result<(Vec<f64>, Matrix<f64>)> {
    matrix.clear_upper_triangle();
    let scale = normalise(&mut matrix)?;
    let order = matrix.rows();
    let mut values = vec![0.0; order];
    let mut vectors = Matrix::identity(order, if with_vectors { order } else { 0 })?;
    if scale > 0.0 {
        let compute = if with_vectors { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
        let mut memory = scratch(evd::self_adjoint_evd_scratch::<f64>(order, compute, Par::Seq, Default::default()))?;
        let (diagonal, stack) = (DiagMut::from_slice_mut(&mut values), MemStack::new(&mut memory));
        evd::self_adjoint_evd(matrix.as_faer(), diagonal, wanted(&mut vectors), Par::Seq, stack, Default::default())
            .map_err(no_convergence)?;
    }
    values.iter_mut().for_each(|value| *value *= scale);
    Ok((values, vectors))
}

/// Divides the matrix by a power of two that brings its largest element near 1, so that no square leaves the range.
/// Gives that divisor, or 0 for a matrix of zeros.
pub(super) fn normalise(matrix: &mut Matrix<f64>) -> Result<f64> {
    if let Some(value) = matrix.values().iter().find(|value| !value.is_finite()) {
        bail!("the matrix must be finite, but holds {value}");
    }
    let largest = matrix.values().iter().fold(0.0, |largest, value| value.abs().max(largest));
    if largest == 0.0 {
        return Ok(0.0);
    }
    let scale = largest.log2().floor().min(1023.0).exp2();
    matrix.columns_mut().flatten().for_each(|value| *value /= scale);
    Ok(scale)
}

fn wanted(vectors: &mut Matrix<f64>) -> Option<MatMut<'_, f64>> {
    (vectors.columns() > 0).then(|| vectors.as_faer_mut())
}

pub(super) fn no_convergence<Cause>(_: Cause) -> Error {
    invalid!("the iteration did not converge for this matrix")
}
