//! The [`Device`] trait's methods, each handed to its module.

use nd4j_core::expr::Program;
use nd4j_core::operands::transfer_address;
use nd4j_core::watch::{Place, watcher};
use nd4j_core::{Combine, Device, Reduction, Result, ScanOrder, Scanned, View, WindowAxis};

use crate::{Cpu, memory, pool, simd};

impl Device for Cpu {
    fn describe(&self) -> String {
        format!("CPU ({}, {} threads)", simd::name(), pool::threads())
    }

    fn for_each_host_task(&self, count: usize, task: &(dyn Fn(usize) + Sync)) {
        crate::pool::for_each_task(count, task);
    }

    fn allocate(&self, bytes: usize) -> Result<usize> {
        let address = memory::allocate(bytes)?;
        if let Some(watcher) = watcher() {
            watcher.allocated(Place { gpu: None, address }, bytes);
        }
        Ok(address)
    }

    unsafe fn free(&self, address: usize, bytes: usize) {
        if let Some(watcher) = watcher() {
            watcher.freeing(Place { gpu: None, address }, bytes);
        }
        // SAFETY: the caller makes the same promise.
        unsafe { memory::free(address, bytes) }
    }

    fn upload_at(&self, bytes: &[u8], to: &View, first: usize) -> Result {
        if let Some(address) = transfer_address(to, first, bytes.len())? {
            // SAFETY: the view has this many dense bytes from the address, and `copy` allows overlap.
            unsafe { std::ptr::copy(bytes.as_ptr(), address as *mut u8, bytes.len()) };
        }
        Ok(())
    }

    fn download_at(&self, from: &View, first: usize, bytes: &mut [u8]) -> Result {
        if let Some(address) = transfer_address(from, first, bytes.len())? {
            // SAFETY: the view has this many dense bytes from the address, and `copy` allows overlap.
            unsafe { std::ptr::copy(address as *const u8, bytes.as_mut_ptr(), bytes.len()) };
        }
        Ok(())
    }

    fn synchronise(&self) -> Result {
        Ok(())
    }

    fn gemm(&self, alpha: f64, a: &View, b: &View, beta: f64, output: &View) -> Result {
        crate::gemm::gemm(alpha, a, b, beta, output)
    }

    fn unfold(&self, input: &View, window: &[WindowAxis], fill: f64, columns: &View) -> Result {
        crate::unfold::unfold(input, window, fill, columns)
    }

    fn fold(&self, columns: &View, window: &[WindowAxis], output: &View) -> Result {
        nd4j_core::unfolding::fold(crate::device(), columns, window, output)
    }

    fn copy(&self, from: &View, to: &View) -> Result {
        crate::copy::copy(from, to)
    }

    fn map(&self, program: &Program, inputs: &[&View], outputs: &[&View]) -> Result {
        crate::map::map(program, inputs, outputs)
    }

    fn reduce(
        &self,
        how: Reduction,
        program: &Program,
        shape: &[usize],
        inputs: &[&View],
        outputs: &[&View],
    ) -> Result {
        crate::reduce::reduce(how, program, shape, inputs, outputs)
    }

    fn gather(&self, source: &View, indices: &View, axis: usize, output: &View) -> Result {
        crate::index::gather(source, indices, axis, output)
    }

    fn scatter(&self, how: Combine, updates: &View, indices: &View, axis: usize, target: &View) -> Result {
        crate::index::scatter(how, updates, indices, axis, target)
    }

    fn scan(&self, what: Scanned, order: ScanOrder, input: &View, axis: usize, output: &View) -> Result {
        crate::scan::scan(what, order, input, axis, output)
    }

    fn sort(
        &self,
        input: &View,
        axis: usize,
        descending: bool,
        values: Option<&View>,
        indices: Option<&View>,
    ) -> Result {
        crate::sort::sort(input, axis, descending, values, indices)
    }
}
