//! The matrix that the decompositions take and give.

use std::ops::{Index, IndexMut};

use faer::dyn_stack::{MemBuffer, StackReq};
use faer::{MatMut, MatRef};
use nd4j_core::{Result, element_count, host, reclaim};

use crate::Real;

/// A dense matrix in column-major order.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix<T> {
    rows: usize,
    columns: usize,
    values: Vec<T>,
}

impl<T: Real> Matrix<T> {
    /// A matrix of `rows · columns` values, given column by column.
    pub fn new(rows: usize, columns: usize, values: Vec<T>) -> Matrix<T> {
        assert_eq!(values.len(), rows * columns);
        Matrix { rows, columns, values }
    }

    pub fn zeros(rows: usize, columns: usize) -> Result<Matrix<T>> {
        Ok(Matrix { rows, columns, values: host::zeroed(element_count(&[rows, columns])?)? })
    }

    pub fn identity(rows: usize, columns: usize) -> Result<Matrix<T>> {
        let mut matrix = Matrix::zeros(rows, columns)?;
        for index in 0..rows.min(columns) {
            matrix[(index, index)] = T::nearest(1.0);
        }
        Ok(matrix)
    }

    /// A copy, or an error if there is no room for one.
    pub fn duplicate(&self) -> Result<Matrix<T>> {
        Ok(Matrix::new(self.rows, self.columns, host::collected(self.values.iter().copied())?))
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The values, column by column.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn diagonal(&self) -> impl Iterator<Item = f64> {
        (0..self.rows.min(self.columns)).map(|index| self[(index, index)].into())
    }

    pub fn transposed(&self) -> Matrix<T> {
        let values = (0..self.rows).flat_map(|row| (0..self.columns).map(move |column| self[(row, column)]));
        Matrix::new(self.columns, self.rows, values.collect())
    }

    /// Zeros what lies above the diagonal of a square matrix.
    pub(super) fn clear_upper_triangle(&mut self) {
        for (index, column) in self.columns_mut().enumerate() {
            column[..index].fill(T::zeroed());
        }
    }

    pub(super) fn columns_mut(&mut self) -> impl Iterator<Item = &mut [T]> {
        self.values.chunks_exact_mut(self.rows.max(1))
    }

    pub(super) fn as_faer(&self) -> MatRef<'_, T> {
        MatRef::from_column_major_slice(&self.values, self.rows, self.columns)
    }

    pub(super) fn as_faer_mut(&mut self) -> MatMut<'_, T> {
        MatMut::from_column_major_slice_mut(&mut self.values, self.rows, self.columns)
    }
}

impl<T> Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &T {
        &self.values[column * self.rows + row]
    }
}

impl<T> IndexMut<(usize, usize)> for Matrix<T> {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut T {
        &mut self.values[column * self.rows + row]
    }
}

/// Working memory for faer.
pub(super) fn scratch(needed: StackReq) -> Result<MemBuffer> {
    reclaim::admit(needed.size_bytes())?;
    MemBuffer::try_new(needed).or_else(|_| reclaim::retry(needed.size_bytes(), || Ok(MemBuffer::try_new(needed).ok())))
}
