//! Triangular band systems.

use super::{Matrix, Triangle};

/// Overwrites `right` with the solution of a triangular system, or of its transpose.
///
/// `band` has a row for each diagonal, the highest first, and each element stays in its column.
pub fn solve_band(band: &Matrix<f64>, triangle: Triangle, transposed: bool, right: &mut [f64]) {
    let (order, width) = (right.len(), band.rows() - 1);
    let main = if triangle.upper { width } else { 0 };
    let backwards = triangle.transposed_if(transposed).upper;
    for step in 0..order {
        let column = if backwards { order - 1 - step } else { step };
        let rows = match triangle.upper {
            true => column.saturating_sub(width)..column,
            false => column + 1..order.min(column + width + 1),
        };
        let element = |row: usize| band[(main + row - column, column)];
        let diagonal = if triangle.unit { 1.0 } else { element(column) };
        if transposed {
            let known: f64 = rows.map(|row| element(row) * right[row]).sum();
            right[column] = (right[column] - known) / diagonal;
        } else {
            right[column] /= diagonal;
            rows.for_each(|row| right[row] -= element(row) * right[column]);
        }
    }
}
