//! Scans and sorts along an axis.

use nd4j_core::{DType, Result, ScanOrder, Scanned};

use crate::Tensor;

impl Tensor {
    /// The running sum or product along `axis`. Flip both tensors to run from the end.
    pub fn scan_into(&self, what: Scanned, order: ScanOrder, axis: usize, output: &Tensor) -> Result {
        let input = self.cast(output.dtype())?.for_pass_into(output)?;
        self.device().scan(what, order, &input, axis, output)
    }

    /// Sorts along `axis` into `output`, with NaN above all numbers.
    pub fn sort_into(&self, axis: usize, descending: bool, output: &Tensor) -> Result {
        output.write_as(self.dtype(), |output| {
            let input = self.clone().for_pass_into(output)?;
            self.device().sort(&input, axis, descending, Some(output), None)
        })
    }

    /// The values sorted stably along `axis`, and their former positions as LONG.
    pub fn sort_with_indices(&self, axis: usize, descending: bool) -> Result<(Tensor, Tensor)> {
        let values = self.scratch(self.shape())?;
        let indices = Tensor::uninitialised(self.device(), DType::I64, self.shape())?;
        self.device().sort(self.apart_from(&values)?.view(), axis, descending, Some(&values), Some(&indices))?;
        Ok((values, indices))
    }

    /// This tensor in memory that either coincides with `output` or lies apart from it.
    fn for_pass_into(self, output: &Tensor) -> Result<Tensor> {
        if self.generator().is_some() || self.is_clobbered_by(output) { self.duplicate() } else { Ok(self) }
    }
}
