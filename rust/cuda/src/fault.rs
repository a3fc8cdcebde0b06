//! Errors that only a kernel can find. It reports them in host memory, and the op waits to look.

use nd4j_core::Result;
use parking_lot::Mutex;

use crate::Cuda;
use crate::driver::Handle;
use crate::transfer::pinned;

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Fault {
    raised: u64,
    value: i64,
}

/// The reports that no op is using. Each op has its own, so that a fault reaches the thread that caused it.
#[derive(Default)]
pub(crate) struct Faults(Mutex<Vec<Handle<Fault>>>);

impl Cuda {
    /// Has `launch` queue kernels that may raise the fault at the address it is given. Waits for them, and returns the
    /// value that they reported, if any.
    pub(crate) fn watch(&self, launch: impl FnOnce(usize) -> Result) -> Result<Option<i64>> {
        self.bind()?;
        let spare = self.faults.0.lock().pop();
        let report = spare.map_or_else(|| pinned::<Fault>(size_of::<Fault>()), Ok)?;
        // SAFETY: the report is ours, and whoever had it before waited for their kernels.
        unsafe { report.0.write_volatile(Fault::default()) };
        let launched = launch(report.0 as usize);
        self.wait()?;
        // SAFETY: our kernels have finished.
        let fault = unsafe { report.0.read_volatile() };
        self.faults.0.lock().push(report);
        launched.map(|()| (fault.raised != 0).then_some(fault.value))
    }
}
