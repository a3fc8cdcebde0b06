//! Batches of matrices: their shapes, and their way to and from the host.

use nd4j_core::{host, reclaim};
use nd4j_host::Real;
use nd4j_host::linalg::{Matrix, Threads};

use crate::prelude::*;

/// Calls a generic function in `f64` for DOUBLE, and in `f32` for the other types.
macro_rules! in_precision {
    ($dtype:expr, $function:ident($($argument:expr),*)) => {
        if $dtype == DType::F64 { $function::<f64>($($argument),*) } else { $function::<f32>($($argument),*) }
    };
}
pub(super) use in_precision;

/// The shape of a batch of matrices.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    tensor: &'a Tensor,
    pub leading: &'a [usize],
    pub rows: usize,
    pub columns: usize,
}

impl<'a> Batch<'a> {
    pub fn of(tensor: &'a Tensor, name: &str) -> Result<Batch<'a>> {
        match tensor.shape() {
            [leading @ .., rows, columns] => Ok(Batch { tensor, leading, rows: *rows, columns: *columns }),
            shape => bail!("{name} must have at least rank 2, but has shape {shape:?}"),
        }
    }

    pub fn square(tensor: &'a Tensor, name: &str) -> Result<Batch<'a>> {
        let batch = Batch::of(tensor, name)?;
        ensure!(batch.rows == batch.columns, "{name} must be square, but has shape {:?}", tensor.shape());
        Ok(batch)
    }

    /// An output of the batch's type and order, with a result of shape `each` for each matrix.
    pub fn results(&self, each: &[usize]) -> Spec {
        Spec::new(self.tensor.dtype(), &[self.leading, each].concat()).ordered_like(self.tensor)
    }
}

/// The matrices of a batch.
pub(super) fn read<T: Real>(tensor: &Tensor) -> Result<Vec<Matrix<T>>> {
    let Batch { leading, rows, columns, .. } = Batch::of(tensor, "a matrix")?;
    let values = tensor.transpose()?.to_vec()?;
    let (count, size) = (leading.iter().product(), rows * columns);
    if count == 1 {
        return Ok(vec![Matrix::new(rows, columns, values)]);
    }
    // Each matrix has a vector of its own, which may be too small to be checked.
    reclaim::admit(size_of_val(&*values))?;
    let part = |index: usize| host::collected(values[index * size..][..size].iter().copied());
    host::try_collected((0..count).map(|index| Ok(Matrix::new(rows, columns, part(index)?))))
}

/// Applies `function` to the number and the elements of each matrix of a batch, on the host's threads.
pub(super) fn map_batch<T: Real, Output: Send>(
    tensor: &Tensor,
    function: impl Fn(usize, Matrix<T>, Threads) -> Result<Output> + Sync,
) -> Result<Vec<Output>> {
    /// Setting about even the least matrix takes as long as this many multiplications in a product.
    const OVERHEAD: usize = 16 << 10;
    let (Batch { rows, columns, .. }, threads) = (Batch::of(tensor, "a matrix")?, Threads::of(tensor.device()));
    let work = (rows * columns).saturating_mul(8 * rows.min(columns)).saturating_add(OVERHEAD);
    let matrices = read(tensor)?.into_iter().enumerate().collect();
    threads.map(matrices, work, |(index, matrix)| function(index, matrix, threads)).into_iter().collect()
}

/// The one matrix of a tensor of rank 2.
pub(super) fn read_one<T: Real>(tensor: &Tensor) -> Result<Matrix<T>> {
    let [rows, columns] = tensor.dims("the matrix")?;
    Ok(Matrix::new(rows, columns, tensor.transpose()?.to_vec()?))
}

/// Overwrites a batch.
pub(super) fn write<'a, T: Real>(tensor: &Tensor, matrices: impl IntoIterator<Item = &'a Matrix<T>>) -> Result {
    match &host::collected(matrices.into_iter().map(Matrix::values))?[..] {
        [only] => tensor.transpose()?.write(only),
        several => {
            let mut values = host::with_capacity(tensor.len())?;
            several.iter().for_each(|matrix| values.extend_from_slice(matrix));
            tensor.transpose()?.write(&values)
        }
    }
}

/// The relative rounding error of data of this type, as it is computed with.
pub(super) fn epsilon(dtype: DType) -> f64 {
    if dtype == DType::F64 { f64::EPSILON } else { f32::EPSILON.into() }
}
