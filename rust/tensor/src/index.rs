//! Reads and writes at positions that another tensor holds. An index out of range is an error.

use nd4j_core::{Combine, DType, Dims, Result, ensure};

use crate::Tensor;

impl Tensor {
    /// `output[.., i, ..] = self[.., indices[.., i, ..], ..]`, where `i` is the index along `axis`.
    ///
    /// All three have one rank. `indices`, and this tensor's other axes, are broadcast to the output.
    pub fn gather_into(&self, indices: &Tensor, axis: usize, output: &Tensor) -> Result {
        output.write_as(self.dtype(), |output| {
            let indices = indices.cast(DType::I64)?;
            let (source, indices) = (self.apart_from(output)?, indices.apart_from(output)?);
            self.device().gather(&source, &indices, axis, output)
        })
    }

    /// The slices at `indices` along `axis`, as NumPy's `take`: that axis is replaced by the shape of `indices`.
    pub fn take(&self, indices: &Tensor, axis: usize) -> Result<Tensor> {
        let output = self.scratch(&self.taken_shape(indices.shape(), axis)?)?;
        self.take_into(indices, axis, &output)?;
        Ok(output)
    }

    /// [`Tensor::take`] into `output`.
    pub fn take_into(&self, indices: &Tensor, axis: usize, output: &Tensor) -> Result {
        let flat = self.taken_shape(&[indices.len()], axis)?;
        output.write_reshaped(&flat, |output| self.gather_into(&self.along(indices, axis)?, axis, output))
    }

    /// This shape with `axis` replaced by `index_shape`.
    pub fn taken_shape(&self, index_shape: &[usize], axis: usize) -> Result<Dims> {
        self.length_of(axis)?;
        Ok(self.shape()[..axis].iter().chain(index_shape).chain(&self.shape()[axis + 1..]).copied().collect())
    }

    /// Combines `updates[.., i, ..]` into `self[.., indices[.., i, ..], ..]`, in order of `i`, the index along `axis`.
    ///
    /// All three have one rank. `updates` has this shape but for `axis`, and `indices` is broadcast to it.
    pub fn scatter(&self, how: Combine, updates: &Tensor, indices: &Tensor, axis: usize) -> Result {
        let (updates, indices) = (updates.cast(self.dtype())?, indices.cast(DType::I64)?);
        let (updates, indices) = (updates.apart_from(self)?, indices.apart_from(self)?);
        self.device().scatter(how, &updates, &indices, axis, self)
    }

    /// The reverse of [`Tensor::take`]: combines the slices of `updates` into those at `indices` along `axis`.
    pub fn put(&self, how: Combine, updates: &Tensor, indices: &Tensor, axis: usize) -> Result {
        let flat = self.taken_shape(&[indices.len()], axis)?;
        ensure!(
            updates.len() == nd4j_core::element_count(&flat)?,
            "updates of shape {:?} do not fit {} indices along axis {axis} of shape {:?}",
            updates.shape(),
            indices.len(),
            self.shape()
        );
        self.scatter(how, &updates.reshape(&flat)?, &self.along(indices, axis)?, axis)
    }

    /// `indices` flattened along `axis` of this tensor's rank.
    fn along(&self, indices: &Tensor, axis: usize) -> Result<Tensor> {
        let mut shape = Dims::from_elem(1, self.rank());
        shape[axis] = indices.len();
        indices.reshape(&shape)
    }
}
