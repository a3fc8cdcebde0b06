//! Points in a device's stream that the host can wait for.

use cudarc::driver::sys;
use nd4j_core::Result;

use crate::Cuda;
use crate::driver::{Handle, check, query};

/// An event of one device. Until it is recorded, waiting for it returns at once.
pub struct Event {
    device: &'static Cuda,
    event: Handle<sys::CUevent_st>,
}

impl Event {
    pub fn new(device: &'static Cuda) -> Result<Event> {
        device.bind()?;
        let flags = sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32;
        // SAFETY: the query stores its value.
        let event = unsafe { query("creating an event", |event| sys::cuEventCreate(event, flags))? };
        Ok(Event { device, event: Handle(event) })
    }

    /// Has the event happen when all the work that is now queued is done.
    pub fn record(&self) -> Result {
        // SAFETY: the event lives until `self` is dropped, and the stream is its device's.
        check("recording an event", unsafe { sys::cuEventRecord(self.event.0, self.device.bind()?) })
    }

    /// Waits until the event has happened.
    pub fn wait(&self) -> Result {
        self.device.bind()?;
        // SAFETY: the event lives until `self` is dropped.
        check("waiting for an event", unsafe { sys::cuEventSynchronize(self.event.0) })
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if self.device.bind().is_ok() {
            // SAFETY: nothing uses the event again. If it has yet to happen, the driver frees it afterwards.
            unsafe { sys::cuEventDestroy_v2(self.event.0) };
        }
    }
}
