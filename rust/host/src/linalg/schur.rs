//! The complex Schur form, by a plain shifted QR iteration. faer keeps its own private.

use faer::c64;
use nd4j_core::Result;

use super::Matrix;
use super::spectrum::no_convergence;

const ITERATIONS_PER_EIGENVALUE: usize = 100;

/// A complex square matrix, as its columns.
pub(super) type Columns = Vec<Vec<c64>>;

/// The original matrix is always `basis × form × basisᴴ`.
pub(super) struct Schur {
    pub form: Columns,
    pub basis: Columns,
}

impl Schur {
    /// An upper triangular form of a matrix whose largest element is near 1.
    pub fn of(matrix: &Matrix<f64>) -> Result<Schur> {
        let order = matrix.rows();
        let mut schur = Schur { form: complex(matrix), basis: complex(&Matrix::identity(order, order)?) };
        schur.reduce_to_hessenberg();
        schur.reduce_to_triangle()?;
        Ok(schur)
    }

    /// The vector that has these first coordinates in the basis.
    pub fn combine(&self, coordinates: &[c64]) -> Vec<c64> {
        let mut sum = vec![c64::ZERO; self.basis.len()];
        for (&factor, vector) in coordinates.iter().zip(&self.basis) {
            add_multiple(&mut sum, factor, vector);
        }
        sum
    }

    fn reduce_to_hessenberg(&mut self) {
        let order = self.form.len();
        for column in 0..order {
            for row in (column + 1..order - 1).rev() {
                self.eliminate(row, column);
            }
        }
    }

    fn reduce_to_triangle(&mut self) -> Result {
        for last in (1..self.form.len()).rev() {
            let mut iterations = 0;
            while !self.splits_at(last) {
                iterations += 1;
                if iterations > ITERATIONS_PER_EIGENVALUE {
                    return Err(no_convergence(()));
                }
                let first = (1..last).rev().find(|&row| self.splits_at(row)).unwrap_or(0);
                let shift = self.shift(last, iterations);
                self.rotate(first, self.form[first][first] - shift, self.form[first][first + 1]);
                for row in first + 1..last {
                    self.eliminate(row, row - 1);
                }
            }
        }
        Ok(())
    }

    /// Whether the element left of the diagonal in `row` is negligible. If so, it becomes zero.
    fn splits_at(&mut self, row: usize) -> bool {
        let neighbours = self.form[row - 1][row - 1].norm() + self.form[row][row].norm();
        let negligible = self.form[row - 1][row].norm() <= f64::EPSILON * neighbours.max(f64::EPSILON);
        if negligible {
            self.form[row - 1][row] = c64::ZERO;
        }
        negligible
    }

    /// Wilkinson's shift: the eigenvalue of the last 2 × 2 block that is nearer its last element. Now and then another
    /// breaks a cycle.
    fn shift(&self, last: usize, iteration: usize) -> c64 {
        let (corner, below) = (self.form[last][last], self.form[last - 1][last]);
        if iteration.is_multiple_of(10) {
            return corner + c64::new(0.75, 0.5) * below.norm();
        }
        let half_gap = (self.form[last - 1][last - 1] - corner) / 2.0;
        let radius = (half_gap * half_gap + self.form[last][last - 1] * below).sqrt();
        let (plus, minus) = (half_gap + radius, half_gap - radius);
        corner + if plus.norm() < minus.norm() { plus } else { minus }
    }

    /// Zeroes the element of `column` that lies below `row`.
    fn eliminate(&mut self, row: usize, column: usize) {
        self.rotate(row, self.form[column][row], self.form[column][row + 1]);
        self.form[column][row + 1] = c64::ZERO;
    }

    /// Applies, to rows and columns `index` and `index + 1`, the rotation that takes `(kept, zeroed)` to `(norm, 0)`.
    fn rotate(&mut self, index: usize, kept: c64, zeroed: c64) {
        if zeroed == c64::ZERO {
            return;
        }
        let norm = kept.norm().hypot(zeroed.norm());
        let (cosine, sine) = (kept / norm, zeroed / norm);
        for column in &mut self.form {
            let (upper, lower) = (column[index], column[index + 1]);
            column[index] = cosine.conj() * upper + sine.conj() * lower;
            column[index + 1] = cosine * lower - sine * upper;
        }
        for matrix in [&mut self.form, &mut self.basis] {
            let (before, after) = matrix.split_at_mut(index + 1);
            for (left, right) in before[index].iter_mut().zip(&mut after[0]) {
                (*left, *right) = (cosine * *left + sine * *right, cosine.conj() * *right - sine.conj() * *left);
            }
        }
    }
}

fn complex(matrix: &Matrix<f64>) -> Columns {
    matrix.values().chunks(matrix.rows()).map(|column| column.iter().map(|&value| c64::from(value)).collect()).collect()
}

pub(super) fn add_multiple(sum: &mut [c64], factor: c64, values: &[c64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}
