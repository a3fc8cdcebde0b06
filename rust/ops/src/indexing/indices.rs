//! Checking, combining and counting indices.

use nd4j_core::{Combine, Error, element_count};

use crate::prelude::*;
use crate::shape::copying::with_rows;

/// The least and the greatest of `indices`, unless there are none.
pub(crate) fn extremes(indices: &Tensor) -> Result<Option<(i64, i64)>> {
    if indices.is_empty() {
        return Ok(None);
    }
    // The greatest complement belongs to the least index, so one pass finds both.
    let greatest = Tensor::uninitialised(indices.device(), DType::I64, &[2])?;
    let outputs = [&greatest.select(0, 0)?, &greatest.select(0, 1)?];
    reduce_into(Reduction::Max, outputs, [&indices.cast(DType::I64)?], |[index]| [index ^ -1, index])?;
    let greatest: Vec<i64> = greatest.to_vec()?;
    Ok(Some((!greatest[0], greatest[1])))
}

/// The length of the shortest axis that `indices` fit. `name` is for the message if one is negative.
pub(crate) fn length_needed(indices: &Tensor, name: &str) -> Result<usize> {
    let Some((least, greatest)) = extremes(indices)? else { return Ok(0) };
    length(least, name)?;
    Ok(greatest as usize + 1)
}

/// `indices` as LONG, once all are known to be in `0..length`.
pub(crate) fn checked(indices: &Tensor, length: usize) -> Result<Tensor> {
    let indices = indices.cast(DType::I64)?;
    match extremes(&indices)? {
        Some((index, _)) if index < 0 => Err(Error::IndexOutOfRange { index, length }),
        Some((_, index)) if index as usize >= length => Err(Error::IndexOutOfRange { index, length }),
        _ => Ok(indices),
    }
}

/// Overwrites the vector `totals` with the sum of the weights at each index. Without weights it counts.
pub(crate) fn tally_into(indices: &Tensor, weights: Option<&Tensor>, totals: &Tensor) -> Result {
    let one = Tensor::full(totals.device(), totals.dtype(), &[], 1)?;
    totals.fill(0)?;
    totals.put(Combine::Add, &weights.unwrap_or(&one).broadcast_to(indices.shape())?, indices, 0)
}

/// How often each of `0..length` occurs in `indices`, as LONG.
pub(crate) fn tally(indices: &Tensor, length: usize) -> Result<Tensor> {
    let counts = Tensor::uninitialised(indices.device(), DType::I64, &[length])?;
    tally_into(indices, None, &counts)?;
    Ok(counts)
}

/// Vectors, along the last axis of `table`, that index the leading axes of an array.
///
/// Those axes are taken as one, so that each vector is the number of a row.
pub(super) struct Coordinates<'a> {
    table: &'a Tensor,
    indexed: &'a [usize],
    rest: &'a [usize],
}

impl<'a> Coordinates<'a> {
    pub(super) fn new(table: &'a Tensor, shape: &'a [usize]) -> Result<Coordinates<'a>> {
        element_count(shape)?;
        match table.shape().last().and_then(|&count| shape.split_at_checked(count)) {
            Some((indexed, rest)) => Ok(Coordinates { table, indexed, rest }),
            None => bail!("coordinates of shape {:?} cannot index shape {shape:?}", table.shape()),
        }
    }

    /// The array's shape with the indexed axes as one.
    pub(super) fn rows_shape(&self) -> Dims {
        with_rows(self.indexed.iter().product(), self.rest)
    }

    /// The shape of all that the vectors pick.
    pub(super) fn picked_shape(&self) -> Dims {
        self.table.shape()[..self.table.rank() - 1].iter().chain(self.rest).copied().collect()
    }

    /// The row that each vector picks. Every coordinate is checked against its own axis.
    pub(super) fn rows(&self) -> Result<Tensor> {
        let last = self.table.rank() - 1;
        let rows = Tensor::full(self.table.device(), DType::I64, &self.table.shape()[..last], 0)?;
        for (axis, &length) in self.indexed.iter().enumerate() {
            let indices = checked(&self.table.select(last, axis)?, length)?;
            rows.compute([&rows, &indices], |[row, index]| row * length as i64 + index)?;
        }
        Ok(rows)
    }
}
