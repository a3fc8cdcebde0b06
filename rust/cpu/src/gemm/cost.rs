//! Estimates of the cycles that products take, by which methods and tasks are chosen.

use super::kernel::Registers;
use super::{Matrix, Product, dot};
use crate::vector::Lanes;

/// Cycles for each element of an operand that is read as it lies, that is packed, and that is picked out by itself.
const READING: f64 = 0.08;
pub(super) const PACKING: f64 = 0.5;
const PICKING: f64 = 1.0;

/// Cycles to transpose a FLOAT that is in the core's cache, and one that must first be fetched.
const TRANSPOSING_CACHED: f64 = 0.25;
const TRANSPOSING: f64 = 0.6;

/// The cycles that a task takes to fetch each element of a matrix, if the elements of a row are `stride` apart.
pub(crate) fn reading_cycles<T>(stride: isize) -> f64 {
    if stride == 1 { READING } else { TRANSPOSING * floats_in::<T>() }
}

fn floats_in<T>() -> f64 {
    (size_of::<T>() / size_of::<f32>()) as f64
}

/// The cycles that it takes to give a matrix contiguous rows.
fn copy_cycles<T: Lanes>(matrix: &Matrix<T>) -> f64 {
    let transposable = matrix.row_stride == 1 && matrix.rows.min(matrix.columns) >= 8;
    let each = match (matrix.column_stride, transposable) {
        (1, _) => 0.0,
        (_, true) => TRANSPOSING_CACHED * floats_in::<T>(),
        (_, false) => PICKING,
    };
    matrix.rows as f64 * matrix.columns as f64 * each
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    Blocked,
    Dots,
}

impl<T: Lanes> Product<T> {
    /// This product or its transpose, with the method that takes the fewest cycles, and an estimate of them.
    pub(super) fn cheapest(&self) -> (Product<T>, Method, usize) {
        let (a, b, output) = (self.b.transposed(), self.a.transposed(), self.output.transposed());
        let transposed = Product { a, b, output, ..*self };
        let (direct, other) = (self.best_method(), transposed.best_method());
        if direct.1 <= other.1 { (*self, direct.0, direct.1 as usize) } else { (transposed, other.0, other.1 as usize) }
    }

    fn best_method(&self) -> (Method, f64) {
        let registers = Registers::of::<T>();
        let Product { a, b, output, .. } = self;
        let (rows, depth, columns) = (a.rows as f64, b.rows as f64, b.columns as f64);
        // Two multiply-adds start in a cycle, given enough independent sums.
        let vectors = (registers.vectors(b.columns) as f64).max(1.25);
        let arithmetic = (rows * vectors * 0.5).max(vectors).max(4.0) * depth;
        let blocked = arithmetic + copy_cycles(a) + copy_cycles(b) + copy_cycles(output);
        if b.row_stride != 1 {
            return (Method::Blocked, blocked);
        }
        // Dots load more for each multiply-add, and end with a sum across lanes.
        let each = registers.vectors(b.rows) as f64 * if a.rows <= 8 { 0.75 } else { 1.5 } + 5.0;
        let dots = rows * b.columns.next_multiple_of(dot::COLUMNS) as f64 * each + copy_cycles(a);
        if dots < blocked && rows <= columns { (Method::Dots, dots) } else { (Method::Blocked, blocked) }
    }
}
