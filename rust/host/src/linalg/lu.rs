//! LU with partial pivoting, by recursion on faer's products.
//!
//! faer's own LU divides by a zero pivot, which leaves no factors and no determinant for a singular matrix.

use faer::linalg::matmul::matmul;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::traits::RealField;
use faer::{Accum, MatMut, MatRef, Par};

use super::strips::vectorised;
use super::{Factorise, Matrix, Threads, Triangle, triangular};
use crate::Real;

/// An exchange of two elements takes about as long as this many multiplications in a product.
const EXCHANGE_WORK: usize = 32;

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
    pub fn solve(&self, right: &mut Matrix<T>, threads: Threads) {
        right.columns_mut().for_each(|column| exchange(column, &self.pivots));
        T::solve_triangular(&self.factors, Triangle::UNIT_LOWER, right, threads);
        T::solve_triangular(&self.factors, Triangle::UPPER, right, threads);
    }
}

pub(super) fn factorise<T: Real + RealField>(mut matrix: Matrix<T>, threads: Threads) -> Lu<T> {
    let mut pivots = vec![0; matrix.rows().min(matrix.columns())];
    if !pivots.is_empty() {
        eliminate(matrix.as_faer_mut(), &mut pivots, threads);
    }
    Lu { factors: matrix, pivots }
}

/// Eliminates as many columns as there are `pivots`, and brings any further columns up to date.
fn eliminate<T: Real + RealField>(mut matrix: MatMut<'_, T>, pivots: &mut [usize], threads: Threads) {
    if matrix.ncols() == 1 {
        pivots[0] = eliminate_column(column_of(matrix, 0));
        return;
    }
    let half = pivots.len().div_ceil(2);
    let (first, rest) = pivots.split_at_mut(half);
    let (mut left, mut right) = matrix.rb_mut().split_at_col_mut(half);
    eliminate(left.rb_mut(), first, threads);
    let work = left.nrows() * half;
    threads.for_columns(right.rb_mut(), work, |_, block| bring_up_to_date(left.rb(), first, block));
    if rest.is_empty() {
        return;
    }
    eliminate(right.get_mut(half.., ..), rest, threads);
    threads.for_columns(left.get_mut(half.., ..), EXCHANGE_WORK * rest.len(), |_, block| exchange_rows(block, rest));
    rest.iter_mut().for_each(|pivot| *pivot += half);
}

/// Applies the elimination of the columns `done` to later `columns`.
fn bring_up_to_date<T: Real + RealField>(done: MatRef<'_, T>, pivots: &[usize], mut columns: MatMut<'_, T>) {
    exchange_rows(columns.rb_mut(), pivots);
    let ((corner, below), (mut beside, remainder)) =
        (done.split_at_row(pivots.len()), columns.split_at_row_mut(pivots.len()));
    triangular::solve_alone(corner, Triangle::UNIT_LOWER, beside.rb_mut());
    matmul(remainder, Accum::Add, below, beside.rb(), T::nearest(-1.0), Par::Seq);
}

/// Brings the first largest element to the top and divides the others by it. Gives its former row.
fn eliminate_column<T: Real + RealField>(column: &mut [T]) -> usize {
    vectorised(
        #[inline(always)]
        || {
            // Magnitudes are ordered as their bits are, and a maximum of integers vectorises. NaN counts as 0.
            let size = |value: T| f64::abs(value.into()).max(0.0).to_bits();
            let largest = column.iter().fold(0, |largest, &value| largest.max(size(value)));
            let pivot = column.iter().position(|&value| size(value) == largest).unwrap_or(0);
            if largest > 0 {
                column.swap(0, pivot);
                let divisor = column[0];
                for value in &mut column[1..] {
                    *value /= divisor;
                }
            }
            pivot
        },
    )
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
