//! The [`Device`] trait's methods, each handed to its module.

use nd4j_core::expr::Program;
use nd4j_core::watch::{Place, Transfer, watcher};
use nd4j_core::{Combine, Device, Reduction, Result, ScanOrder, Scanned, View, WindowAxis, operands, unfolding};

use crate::Cuda;

impl Device for Cuda {
    fn describe(&self) -> String {
        let (major, minor) = (self.capability / 10, self.capability % 10);
        let Cuda { ordinal, name, multiprocessors, .. } = self;
        format!("CUDA device {ordinal} ({name}, compute capability {major}.{minor}, {multiprocessors} multiprocessors)")
    }

    fn gpu(&self) -> Option<usize> {
        Some(self.ordinal)
    }

    fn gemm(&self, alpha: f64, a: &View, b: &View, beta: f64, output: &View) -> Result {
        crate::dense::gemm(self, alpha, a, b, beta, output)
    }

    fn half_gemm(&self, alpha: f64, a: &View, b: &View, beta: f64, output: &View) -> Result<bool> {
        crate::dense::half_gemm(self, alpha, a, b, beta, output)
    }

    fn unfold(&self, input: &View, window: &[WindowAxis], fill: f64, columns: &View) -> Result {
        self.copy(&unfolding::windows(self.forever()?, input, window, fill, columns)?, columns)
    }

    fn fold(&self, columns: &View, window: &[WindowAxis], output: &View) -> Result {
        unfolding::fold(self.forever()?, columns, window, output)
    }

    fn allocate(&self, bytes: usize) -> Result<usize> {
        let address = self.take_block(bytes)?;
        if let Some(watcher) = watcher() {
            watcher.allocated(Place { gpu: self.gpu(), address }, bytes);
        }
        Ok(address)
    }

    unsafe fn free(&self, address: usize, bytes: usize) {
        if let Some(watcher) = watcher() {
            watcher.freeing(Place { gpu: self.gpu(), address }, bytes);
        }
        // SAFETY: the caller makes the same promise. Freeing fails only once the context is broken, which the next
        // call reports.
        _ = unsafe { self.return_block(address, bytes) };
    }

    fn upload_at(&self, bytes: &[u8], to: &View, first: usize) -> Result {
        let Some(address) = operands::transfer_address(to, first, bytes.len())? else { return Ok(()) };
        let (from, to) = (Place { gpu: None, address: bytes.as_ptr() as usize }, Place { gpu: self.gpu(), address });
        // SAFETY: the view has this many dense bytes from the address.
        Transfer { device: self, from, to, bytes: bytes.len() }.run(|| unsafe { self.write_bytes(bytes, address) })
    }

    fn download_at(&self, from: &View, first: usize, bytes: &mut [u8]) -> Result {
        let Some(address) = operands::transfer_address(from, first, bytes.len())? else { return Ok(()) };
        let (from, to) = (Place { gpu: self.gpu(), address }, Place { gpu: None, address: bytes.as_ptr() as usize });
        // SAFETY: the view has this many dense bytes from the address.
        Transfer { device: self, from, to, bytes: bytes.len() }.run(|| unsafe { self.read_bytes(address, bytes) })
    }

    fn synchronise(&self) -> Result {
        self.wait()
    }

    fn copy(&self, from: &View, to: &View) -> Result {
        crate::copy::copy(self, from, to)
    }

    fn map(&self, program: &Program, inputs: &[&View], outputs: &[&View]) -> Result {
        crate::map::map(self, program, inputs, outputs)
    }

    fn reduce(
        &self,
        how: Reduction,
        program: &Program,
        shape: &[usize],
        inputs: &[&View],
        outputs: &[&View],
    ) -> Result {
        crate::reduce::reduce(self, how, program, shape, inputs, outputs)
    }

    fn gather(&self, source: &View, indices: &View, axis: usize, output: &View) -> Result {
        crate::index::gather(self, source, indices, axis, output)
    }

    fn scatter(&self, how: Combine, updates: &View, indices: &View, axis: usize, target: &View) -> Result {
        crate::index::scatter(self, how, updates, indices, axis, target)
    }

    fn scan(&self, what: Scanned, order: ScanOrder, input: &View, axis: usize, output: &View) -> Result {
        crate::scan::scan(self, what, order, input, axis, output)
    }

    fn sort(
        &self,
        input: &View,
        axis: usize,
        descending: bool,
        values: Option<&View>,
        indices: Option<&View>,
    ) -> Result {
        crate::sort::sort(self, input, axis, descending, values, indices)
    }
}
