//! LU with partial pivoting, by recursion on faer's products.
//!
//! faer's own LU divides by a zero pivot, which leaves no factors and no determinant for a singular matrix.

use faer::linalg::matmul::matmul;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::traits::RealField;
use faer::{Accum, MatMut, Par};

use super::{Factorise, Matrix, Triangle, triangular};
use crate::Real;

/// The factors of a matrix whose rows have been exchanged.
pub struct Lu<T> {
    /// U on and above the diagonal, and below it L, whose diagonal is ones.
    pub factors: Matrix<T>,
    /// Step `k` exchanged row `k` with row `pivots[k]`.
    pub pivots: Vec<usize>,
}

impl<T: Factorise> Lu<T> {
    /// For each row of L × U, the row of the original that it equals.
    pub fn permutation(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..self.factors.rows()).collect();
        exchange(&mut rows, &self.pivots);
        rows
    }

    pub fn determinant(&self) -> f64 {
        let exchanges = self.pivots.iter().enumerate().filter(|&(step, &pivot)| step != pivot).count();
        let product: f64 = self.factors.diagonal().product();
        // A running product can leave the range although the whole one does not.
        let magnitude = if product.is_normal() { product.abs() } else { self.log_determinant().exp() };
        let negatives = self.factors.diagonal().filter(|&pivot| pivot < 0.0).count();
        if (exchanges + negatives) % 2 == 1 && magnitude != 0.0 { -magnitude } else { magnitude }
    }

    /// The logarithm of the determinant's magnitude.
    pub fn log_determinant(&self) -> f64 {
        self.factors.diagonal().map(|pivot| pivot.abs().ln()).sum()
    }

    /// Whether some pivot is no more than the rounding error of the sum that made it. Scale does not matter.
    pub fn is_singular(&self) -> bool {
        let magnitude = |row, column| f64::abs(self.factors[(row, column)].into());
        (0..self.pivots.len()).any(|step| {
            let cancelled: f64 = (0..step).map(|inner| magnitude(step, inner) * magnitude(inner, step)).sum();
            cancelled.is_finite() && magnitude(step, step) <= 4.0 * T::EPSILON * cancelled
        })
    }

    /// Overwrites `right` with the solution of a square system.
    pub fn solve(&self, right: &mut Matrix<T>) {
        right.columns_mut().for_each(|column| exchange(column, &self.pivots));
        T::solve_triangular(&self.factors, Triangle::UNIT_LOWER, right);
        T::solve_triangular(&self.factors, Triangle::UPPER, right);
    }
}

pub(super) fn factorise<T: Real + RealField>(mut matrix: Matrix<T>) -> Lu<T> {
    let mut pivots = vec![0; matrix.rows().min(matrix.columns())];
    if !pivots.is_empty() {
        eliminate(matrix.as_faer_mut(), &mut pivots);
    }
    Lu { factors: matrix, pivots }
}

/// Eliminates as many columns as there are `pivots`, and brings any further columns up to date.
fn eliminate<T: Real + RealField>(mut matrix: MatMut<'_, T>, pivots: &mut [usize]) {
    if matrix.ncols() == 1 {
        pivots[0] = eliminate_column(column_of(matrix, 0));
        return;
    }
    let half = pivots.len().div_ceil(2);
    let (first, rest) = pivots.split_at_mut(half);
    let (mut left, mut right) = matrix.rb_mut().split_at_col_mut(half);
    eliminate(left.rb_mut(), first);
    exchange_rows(right.rb_mut(), first);

    let (corner, mut beside, below, mut remainder) = matrix.split_at_mut(half, half);
    triangular::solve(corner.rb(), Triangle::UNIT_LOWER, beside.rb_mut());
    if rest.is_empty() {
        return;
    }
    matmul(remainder.rb_mut(), Accum::Add, below.rb(), beside.rb(), T::nearest(-1.0), Par::Seq);
    eliminate(remainder, rest);
    exchange_rows(below, rest);
    rest.iter_mut().for_each(|pivot| *pivot += half);
}

/// Brings the first largest element to the top and divides the others by it. Gives its former row.
fn eliminate_column<T: Real + RealField>(column: &mut [T]) -> usize {
    let (mut pivot, mut largest) = (0, 0.0);
    for (row, &value) in column.iter().enumerate() {
        let magnitude = f64::abs(value.into());
        if magnitude > largest {
            (pivot, largest) = (row, magnitude);
        }
    }
    if largest > 0.0 {
        column.swap(0, pivot);
        let divisor = column[0];
        column[1..].iter_mut().for_each(|value| *value /= divisor);
    }
    pivot
}

fn exchange_rows<T>(mut matrix: MatMut<'_, T>, pivots: &[usize]) {
    for column in 0..matrix.ncols() {
        exchange(column_of(matrix.rb_mut(), column), pivots);
    }
}

fn exchange<T>(values: &mut [T], pivots: &[usize]) {
    for (step, &pivot) in pivots.iter().enumerate() {
        values.swap(step, pivot);
    }
}

fn column_of<T>(matrix: MatMut<'_, T>, column: usize) -> &mut [T] {
    matrix.col_mut(column).try_as_col_major_mut().expect("blocks of a Matrix are column-major").as_slice_mut()
}
