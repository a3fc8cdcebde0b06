//! Who is listening, and the watcher that tells them.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Instant;

use nd4j_core::watch::{self, Kernel, Place, Transfer, Watcher, Work};
use nd4j_core::{Device, Result};
use once_cell::sync::Lazy;
use parking_lot::{Mutex, RwLock};

use crate::kokkos::Host;
use crate::log::Log;
use crate::recording::Recording;
use crate::signature::Signature;
use crate::{calls, threads};

static LISTENERS: Lazy<RwLock<Arc<Listeners>>> = Lazy::new(RwLock::default);

/// Threads share a GPU's one stream, so a wait for it would count other threads' work unless they took turns.
static GPU_TURN: Mutex<()> = Mutex::new(());

thread_local! {
    static RUNNING: Cell<Option<&'static str>> = const { Cell::new(None) };
}

#[derive(Clone, Default)]
pub(crate) struct Listeners {
    pub recordings: Vec<Arc<Recording>>,
    pub keeps_calls: bool,
    pub op_log: Option<Arc<Log>>,
    pub tool: Option<Arc<Host>>,
}

/// Those who listen now. The caller holds no lock, so an op may outlast a change.
pub(crate) fn current() -> Arc<Listeners> {
    LISTENERS.read().clone()
}

/// Changes who listens, and turns the hook on or off to match.
pub(crate) fn change(edit: impl FnOnce(&mut Listeners)) {
    let mut shared = LISTENERS.write();
    let listeners = Arc::make_mut(&mut shared);
    edit(listeners);
    watch::set_watched(&Dispatcher, listeners.wants_regions() || listeners.keeps_calls || listeners.op_log.is_some());
}

impl Listeners {
    pub(crate) fn wants_regions(&self) -> bool {
        !self.recordings.is_empty() || self.tool.is_some()
    }

    /// Times `work` for the recordings. `announce` tells the tool that it starts, and dropping the result that it ends.
    fn measure<Announced>(
        &self,
        device: &dyn Device,
        signature: &Signature,
        bytes: usize,
        announce: impl FnOnce() -> Announced,
        work: Work,
    ) -> Result {
        let timed = !self.recordings.is_empty() || self.tool.as_ref().is_some_and(|tool| tool.requires_fencing());
        let turn = (timed && device.gpu().is_some()).then(|| GPU_TURN.lock());
        let fence = || if turn.is_some() { device.synchronise() } else { Ok(()) };
        fence()?;
        let announced = announce();
        let start = Instant::now();
        let outcome = work().and_then(|()| fence());
        let span = start..Instant::now();
        drop((announced, turn));
        for recording in &self.recordings {
            recording.add_work(signature, bytes, &span);
        }
        outcome
    }
}

/// Marks this thread as inside a kernel or a transfer. What starts meanwhile counts as part of that.
struct Outermost(());

impl Outermost {
    fn enter(name: &'static str) -> Option<Outermost> {
        RUNNING.get().is_none().then(|| {
            RUNNING.set(Some(name));
            Outermost(())
        })
    }
}

impl Drop for Outermost {
    fn drop(&mut self) {
        RUNNING.set(None);
    }
}

struct Dispatcher;

impl Watcher for Dispatcher {
    fn kernel(&self, kernel: &Kernel, work: Work) -> Result {
        let Some(_outermost) = Outermost::enter(kernel.name) else { return work() };
        let (listeners, signature) = (current(), Signature::of_kernel(kernel));
        if listeners.keeps_calls {
            calls::add(kernel);
        }
        if let Some(log) = &listeners.op_log {
            let Kernel { ints, reals, bools, dtypes, .. } = kernel;
            let Signature { name, operands, .. } = &signature;
            log.note(&format!("{name} {operands} i={ints:?} t={reals:?} b={bools:?} d={dtypes:?}"));
        }
        let bytes = kernel.inputs.iter().chain(kernel.outputs).map(|view| view.len() * view.dtype().size());
        let announce = || listeners.tool.as_ref().map(|tool| tool.begin_kernel(kernel, threads::id()));
        let outcome =
            listeners.measure(kernel.device, &signature, bytes.fold(0, usize::saturating_add), announce, work);
        if let (Some(log), Err(error)) = (&listeners.op_log, &outcome) {
            log.note(&format!("failed: {error}"));
        }
        outcome
    }

    fn transfer(&self, transfer: &Transfer, work: Work) -> Result {
        let signature = Signature::of_transfer(transfer);
        let Some(_outermost) = Outermost::enter(signature.name) else { return work() };
        let listeners = current();
        let announce = || listeners.tool.as_ref().map(|tool| tool.begin_transfer(transfer, threads::id()));
        listeners.measure(transfer.device, &signature, transfer.bytes, announce, work)
    }

    fn allocated(&self, block: Place, bytes: usize) {
        let listeners = current();
        for recording in &listeners.recordings {
            recording.add_memory(block.gpu, bytes as i64);
        }
        if let Some(tool) = &listeners.tool {
            tool.allocated(block, bytes, RUNNING.get());
        }
    }

    fn freeing(&self, block: Place, bytes: usize) {
        let listeners = current();
        for recording in &listeners.recordings {
            recording.add_memory(block.gpu, -(bytes as i64));
        }
        if let Some(tool) = &listeners.tool {
            tool.freeing(block, bytes);
        }
    }
}
