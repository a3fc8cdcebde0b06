//! Triangular systems, and the Cholesky factor.

use faer::dyn_stack::MemStack;
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::traits::RealField;
use faer::{Accum, MatMut, MatRef, Par};
use nd4j_core::Result;

use super::Threads;
use super::matrix::{Matrix, scratch};
use crate::Real;

/// Larger Cholesky factorisations are cut in halves, whose updates can be shared out.
const SINGLE_THREADED_ORDER: usize = 256;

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
    pub(crate) const UNIT_LOWER: Triangle = Triangle { upper: false, unit: true };

    /// The same elements in the transposed matrix, if `transposed`.
    pub fn transposed_if(self, transposed: bool) -> Triangle {
        Triangle { upper: self.upper != transposed, ..self }
    }
}

pub(super) fn solve<T: RealField>(matrix: MatRef<'_, T>, triangle: Triangle, right: MatMut<'_, T>, threads: Threads) {
    threads.for_columns(right, matrix.nrows().pow(2) / 2, |_, block| solve_alone(matrix, triangle, block));
}

pub(super) fn solve_alone<T: RealField>(matrix: MatRef<'_, T>, triangle: Triangle, right: MatMut<'_, T>) {
    match (triangle.upper, triangle.unit) {
        (false, false) => triangular_solve::solve_lower_triangular_in_place(matrix, right, Par::Seq),
        (false, true) => triangular_solve::solve_unit_lower_triangular_in_place(matrix, right, Par::Seq),
        (true, false) => triangular_solve::solve_upper_triangular_in_place(matrix, right, Par::Seq),
        (true, true) => triangular_solve::solve_unit_upper_triangular_in_place(matrix, right, Par::Seq),
    }
}

pub(super) fn cholesky<T: Real + RealField>(
    mut matrix: Matrix<T>,
    threads: Threads,
) -> Result<std::result::Result<Matrix<T>, usize>> {
    let order = matrix.rows().min(SINGLE_THREADED_ORDER);
    let mut memory = scratch(cholesky_in_place_scratch::<T>(order, Par::Seq, Default::default()))?;
    if let Err(minor) = factorise_by_halves(matrix.as_faer_mut(), MemStack::new(&mut memory), threads) {
        return Ok(Err(minor));
    }
    matrix.clear_upper_triangle();
    Ok(Ok(matrix))
}

/// Overwrites the lower triangle with the factor. Fails with the order of a minor.
fn factorise_by_halves<T: Real + RealField>(
    matrix: MatMut<'_, T>,
    stack: &mut MemStack,
    threads: Threads,
) -> std::result::Result<(), usize> {
    if matrix.nrows() <= SINGLE_THREADED_ORDER {
        let outcome = cholesky_in_place(matrix, Default::default(), Par::Seq, stack, Default::default());
        return outcome.map(drop).map_err(|LltError::NonPositivePivot { index }| index + 1);
    }
    let half = (matrix.nrows() / 2).next_multiple_of(16);
    let (mut corner, _, mut below, mut remainder) = matrix.split_at_mut(half, half);
    factorise_by_halves(corner.rb_mut(), stack, threads)?;
    solve(corner.rb(), Triangle::LOWER, below.rb_mut().transpose_mut(), threads);
    let below = below.rb();
    threads.for_columns(remainder.rb_mut(), below.nrows() * half / 2, |first, block| {
        let (own, later) = below.get(first.., ..).split_at_row(block.ncols());
        let (top, bottom) = block.get_mut(first.., ..).split_at_row_mut(own.nrows());
        let minus = T::nearest(-1.0);
        let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        triangular::matmul(top, lower, Accum::Add, own, whole, own.transpose(), whole, minus, Par::Seq);
        matmul(bottom, Accum::Add, later, own.transpose(), minus, Par::Seq);
    });
    factorise_by_halves(remainder, stack, threads).map_err(|minor| half + minor)
}
