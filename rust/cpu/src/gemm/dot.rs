//! Products with few rows, as dot products: the right operand is read once, along its contiguous columns.

use pulp::{Simd, WithSimd};

use super::Product;
use crate::simd;
use crate::vector::Lanes;

/// Columns that share each load of a row.
pub(super) const COLUMNS: usize = 4;

/// Computes the product on the calling thread.
///
/// # Safety
/// As for [`Product::run`]. The rows of `a` and the columns of `b` are contiguous.
pub(super) unsafe fn multiply<T: Lanes>(product: &Product<T>) {
    simd::arch().dispatch(Dots(product));
}

/// Only [`multiply`] makes one, so its methods rest on that function's contract.
struct Dots<'a, T>(&'a Product<T>);

impl<T: Lanes> WithSimd for Dots<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (rows, columns) = (self.0.output.rows, self.0.output.columns);
        for column in (0..columns).step_by(COLUMNS) {
            for pair in 0..rows / 2 {
                self.tile::<S, 2>(simd, 2 * pair, column);
            }
            if rows % 2 == 1 {
                self.tile::<S, 1>(simd, rows - 1, column);
            }
        }
    }
}

impl<T: Lanes> Dots<'_, T> {
    #[inline(always)]
    fn tile<S: Simd, const ROWS: usize>(&self, simd: S, first_row: usize, first_column: usize) {
        let Product { alpha, a, b, beta, output } = *self.0;
        let lanes = T::lanes::<S>();
        let mut columns = [b.at(0, 0); COLUMNS];
        for (index, column) in columns.iter_mut().enumerate() {
            // Past the edge the last column is repeated, and its sums dropped.
            *column = b.at(0, (first_column + index).min(b.columns - 1));
        }
        let mut sums = [[T::splat(simd, T::ZERO); COLUMNS]; ROWS];
        let (whole, rest) = (a.columns / lanes, a.columns % lanes);
        for vector in 0..whole {
            for (row, sums) in sums.iter_mut().enumerate() {
                for (sum, column) in sums.iter_mut().zip(columns) {
                    // SAFETY: a whole vector is left in the row and in the column.
                    let (left, right) = unsafe {
                        let row = a.at(first_row + row, 0);
                        (T::load::<S>(row.add(vector * lanes)), T::load::<S>(column.add(vector * lanes)))
                    };
                    *sum = T::multiply_add(simd, left, right, *sum);
                }
            }
        }
        for (row, sums) in sums.into_iter().enumerate() {
            for (index, mut sum) in sums.into_iter().enumerate() {
                // SAFETY: `rest` elements are left in the row and in the column, and the output index is checked.
                unsafe {
                    if rest != 0 {
                        let left = T::load_first(simd, a.at(first_row + row, whole * lanes), rest);
                        let right = T::load_first(simd, columns[index].add(whole * lanes), rest);
                        sum = T::multiply_add(simd, left, right, sum);
                    }
                    if first_column + index < b.columns {
                        let element = output.at(first_row + row, first_column + index);
                        let value = alpha * T::total(simd, sum);
                        *element = if beta == T::ZERO { value } else { value + beta * *element };
                    }
                }
            }
        }
    }
}
