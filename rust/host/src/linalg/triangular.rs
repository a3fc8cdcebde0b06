//! Triangular systems, and the Cholesky factor.

use faer::dyn_stack::MemStack;
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve;
use faer::traits::RealField;
use faer::{MatMut, MatRef, Par};
use nd4j_core::Result;

use super::matrix::{Matrix, scratch};
use crate::Real;

/// Which elements of a square matrix are read. The others count as zero.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub upper: bool,
    /// Whether the diagonal counts as ones.
    pub unit: bool,
}

impl Triangle {
    pub const LOWER: Triangle = Triangle { upper: false, unit: false };
    pub const UPPER: Triangle = Triangle { upper: true, unit: false };
    pub const UNIT_LOWER: Triangle = Triangle { upper: false, unit: true };

    /// The same elements in the transposed matrix, if `transposed`.
    pub fn transposed_if(self, transposed: bool) -> Triangle {
        Triangle { upper: self.upper != transposed, ..self }
    }
}

pub(super) fn solve<T: RealField>(matrix: MatRef<'_, T>, triangle: Triangle, right: MatMut<'_, T>) {
    match (triangle.upper, triangle.unit) {
        (false, false) => triangular_solve::solve_lower_triangular_in_place(matrix, right, Par::Seq),
        (false, true) => triangular_solve::solve_unit_lower_triangular_in_place(matrix, right, Par::Seq),
        (true, false) => triangular_solve::solve_upper_triangular_in_place(matrix, right, Par::Seq),
        (true, true) => triangular_solve::solve_unit_upper_triangular_in_place(matrix, right, Par::Seq),
    }
}

pub(super) fn cholesky<T: Real + RealField>(mut matrix: Matrix<T>) -> Result<std::result::Result<Matrix<T>, usize>> {
    let mut memory = scratch(cholesky_in_place_scratch::<T>(matrix.rows(), Par::Seq, Default::default()))?;
    let stack = MemStack::new(&mut memory);
    let outcome = cholesky_in_place(matrix.as_faer_mut(), Default::default(), Par::Seq, stack, Default::default());
    if let Err(LltError::NonPositivePivot { index }) = outcome {
        return Ok(Err(index + 1));
    }
    for (index, column) in matrix.columns_mut().enumerate() {
        column[..index].fill(T::zeroed());
    }
    Ok(Ok(matrix))
}
