//! The [`Device`] trait's methods, each handed to its module.

use nd4j_core::expr::Program;
use nd4j_core::fast::{NetworkPaths, SpatialPaths};
use nd4j_core::{Combine, Device, Error, Reduction, Result, ScanOrder, Scanned, View, WindowAxis, operands};

use crate::Cuda;

impl SpatialPaths for Cuda {}

impl NetworkPaths for Cuda {}

impl Device for Cuda {
    fn describe(&self) -> String {
        let (major, minor) = (self.capability / 10, self.capability % 10);
        let Cuda { ordinal, name, multiprocessors, .. } = self;
        format!("CUDA device {ordinal} ({name}, compute capability {major}.{minor}, {multiprocessors} multiprocessors)")
    }

    fn gemm(&self, _alpha: f64, _a: &View, _b: &View, _beta: f64, _output: &View) -> Result {
        Err(Error::Unsupported("gemm is not implemented on CUDA".into()))
    }

    fn unfold(&self, _input: &View, _window: &[WindowAxis], _fill: f64, _columns: &View) -> Result {
        Err(Error::Unsupported("unfold is not implemented on CUDA".into()))
    }

    fn fold(&self, _columns: &View, _window: &[WindowAxis], _output: &View) -> Result {
        Err(Error::Unsupported("fold is not implemented on CUDA".into()))
    }

    fn allocate(&self, bytes: usize) -> Result<usize> {
        self.take_block(bytes)
    }

    unsafe fn free(&self, address: usize, bytes: usize) {
        // SAFETY: the caller makes the same promise. Freeing fails only once the context is broken, which the next
        // call reports.
        _ = unsafe { self.return_block(address, bytes) };
    }

    fn upload(&self, bytes: &[u8], to: &View) -> Result {
        let Some(address) = operands::transfer_address(to, bytes.len())? else { return Ok(()) };
        // SAFETY: the view is exactly this many dense bytes.
        unsafe { self.write_bytes(bytes, address) }
    }

    fn download(&self, from: &View, bytes: &mut [u8]) -> Result {
        let Some(address) = operands::transfer_address(from, bytes.len())? else { return Ok(()) };
        // SAFETY: the view is exactly this many dense bytes.
        unsafe { self.read_bytes(address, bytes) }
    }

    fn synchronise(&self) -> Result {
        self.wait()
    }

    fn copy(&self, from: &View, to: &View) -> Result {
        crate::copy::copy(self, from, to)
    }

    fn map(&self, _: &Program, _: &[&View], _: &[&View]) -> Result {
        Err(Error::Unsupported("map is not implemented on CUDA".into()))
    }

    fn reduce(&self, _: Reduction, _: &Program, _: &[usize], _: &[&View], _: &[&View]) -> Result {
        Err(Error::Unsupported("reduce is not implemented on CUDA".into()))
    }

    fn gather(&self, _: &View, _: &View, _: usize, _: &View) -> Result {
        Err(Error::Unsupported("gather is not implemented on CUDA".into()))
    }

    fn scatter(&self, _: Combine, _: &View, _: &View, _: usize, _: &View) -> Result {
        Err(Error::Unsupported("scatter is not implemented on CUDA".into()))
    }

    fn scan(&self, _: Scanned, _: ScanOrder, _: &View, _: usize, _: &View) -> Result {
        Err(Error::Unsupported("scan is not implemented on CUDA".into()))
    }

    fn sort(&self, _: &View, _: usize, _: bool, _: Option<&View>, _: Option<&View>) -> Result {
        Err(Error::Unsupported("sort is not implemented on CUDA".into()))
    }
}
