//! The host of a Kokkos tool.
//!
//! Tools assume a program with one thread, and stock ones abort if events overlap. So one lock is held from each
//! kernel's begin to its end, and the tool's stack of regions is switched to that of whichever thread runs next.

mod tool;

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error as _;
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use nd4j_core::watch::{Kernel, Pattern, Place, Transfer};
use nd4j_core::{Result, View, invalid};
use parking_lot::{Mutex, ReentrantMutex, ReentrantMutexGuard};

use self::tool::Tool;
use crate::{listeners, regions};

/// The label of a block that no op allocated.
const ARRAYS: &str = "ND4J arrays";

static SYNCHRONISE: OnceLock<fn(usize)> = OnceLock::new();

/// A bit for each GPU that has had work.
static USED_GPUS: AtomicU64 = AtomicU64::new(0);

/// Loads the tool at `path` and starts telling it. `synchronise` waits for a GPU, should the tool ask.
///
/// # Safety
/// The library is a Kokkos tool, and no other has been started.
pub unsafe fn start(path: &str, arguments: &str, synchronise: fn(usize)) -> Result {
    SYNCHRONISE.get_or_init(|| synchronise);
    let argv: Vec<&str> = ["java"].into_iter().chain(arguments.split_whitespace()).collect();
    // SAFETY: the caller makes the same promise.
    let tool = unsafe { Tool::load(path, &argv, fence) }
        .map_err(|error| invalid!("cannot load the Kokkos tool {path}: {}", error.source().unwrap_or(&error)))?;
    let requires_fencing = tool.requires_fencing;
    let session = Session { tool, regions: Vec::new(), labels: HashMap::new() };
    let host = Host { requires_fencing, session: RefCell::new(Some(session)).into(), waiting: Mutex::default() };
    listeners::change(|listeners| listeners.tool = Some(Arc::new(host)));
    Ok(())
}

/// Waits for the running kernel, closes the tool's regions and finalizes it. It is told nothing more.
pub fn finish() {
    let Some(host) = listeners::current().tool.clone() else { return };
    listeners::change(|listeners| listeners.tool = None);
    let turn = host.session.lock();
    host.tell(&turn, |session| session.show(&[]));
    if let Some(session) = turn.take() {
        session.tool.finalize();
    }
}

/// Stock tools pass 0 to mean every device.
extern "C" fn fence(_device: u32) {
    let used = USED_GPUS.load(Ordering::Relaxed);
    if let Some(synchronise) = SYNCHRONISE.get() {
        (0..u64::BITS as usize).filter(|gpu| used >> gpu & 1 == 1).for_each(synchronise);
    }
}

type Turn<'a> = ReentrantMutexGuard<'a, RefCell<Option<Session>>>;

pub(crate) struct Host {
    requires_fencing: bool,
    /// Empty once the tool is finalized. A kernel's own allocations take the lock again.
    session: ReentrantMutex<RefCell<Option<Session>>>,
    /// Allocations and frees never wait for the lock: its holder may be waiting for them, as when an op that is out of
    /// memory has Java's cleaner run. They queue here, in order, for whoever has the next turn.
    waiting: Mutex<Vec<MemoryEvent>>,
}

struct Session {
    tool: Tool,
    /// The numbers of the regions that the tool believes open.
    regions: Vec<u64>,
    /// The blocks that the tool knows.
    labels: HashMap<Place, &'static str>,
}

enum MemoryEvent {
    Allocated { block: Place, bytes: usize, label: &'static str },
    Freed { block: Place, bytes: usize },
}

/// A kernel, a copy, or a kernel inside a copy, which ends when this is dropped.
pub(crate) struct Announced<'a> {
    host: &'a Host,
    turn: Turn<'a>,
    kernel: Option<(Pattern, u64)>,
    is_copy: bool,
}

impl Host {
    pub(crate) fn requires_fencing(&self) -> bool {
        self.requires_fencing
    }

    pub(crate) fn begin_kernel(&self, kernel: &Kernel, thread: u64) -> Announced<'_> {
        let gpu = kernel.device.gpu();
        let place = |view: &View| Place { gpu, address: view.address().unwrap_or(0) };
        let copy = match (kernel.pattern, kernel.inputs, kernel.outputs) {
            (Pattern::Copy, [from], [to]) => Some((place(from), place(to), to.len() * to.dtype().size())),
            _ => None,
        };
        let mut announced = self.begin(gpu, thread, copy);
        self.tell(&announced.turn, |session| {
            announced.kernel = Some((kernel.pattern, session.tool.begin_kernel(kernel.pattern, kernel.name, gpu)));
        });
        announced
    }

    pub(crate) fn begin_transfer(&self, transfer: &Transfer, thread: u64) -> Announced<'_> {
        self.begin(transfer.device.gpu(), thread, Some((transfer.from, transfer.to, transfer.bytes)))
    }

    fn begin(&self, gpu: Option<usize>, thread: u64, copy: Option<(Place, Place, usize)>) -> Announced<'_> {
        USED_GPUS.fetch_or(gpu.map_or(0, |gpu| 1 << gpu), Ordering::Relaxed);
        let turn = self.session.lock();
        self.show_regions(thread);
        if let Some((from, to, bytes)) = copy {
            self.tell(&turn, |session| session.tool.begin_copy(from, to, bytes));
        }
        Announced { host: self, turn, kernel: None, is_copy: copy.is_some() }
    }

    /// Makes the tool's open regions those of `thread`.
    pub(crate) fn show_regions(&self, thread: u64) {
        let turn = self.session.lock();
        self.tell(&turn, |session| session.show(&regions::open_where(|region| region.thread.id == thread)));
    }

    /// `op` is the one that allocated the block for its own use, if any.
    pub(crate) fn allocated(&self, block: Place, bytes: usize, op: Option<&'static str>) {
        self.queue(MemoryEvent::Allocated { block, bytes, label: op.unwrap_or(ARRAYS) });
    }

    pub(crate) fn freeing(&self, block: Place, bytes: usize) {
        self.queue(MemoryEvent::Freed { block, bytes });
    }

    fn queue(&self, event: MemoryEvent) {
        self.waiting.lock().push(event);
        if let Some(turn) = self.session.try_lock() {
            self.tell(&turn, |_| {});
        }
    }

    /// Delivers the memory events that wait, and then `news`, unless the tool is finalized.
    fn tell(&self, turn: &Turn, news: impl FnOnce(&mut Session)) {
        let waiting = mem::take(&mut *self.waiting.lock());
        if let Some(session) = &mut *turn.borrow_mut() {
            waiting.into_iter().for_each(|event| session.deliver(event));
            news(session);
        }
    }
}

impl Session {
    fn deliver(&mut self, event: MemoryEvent) {
        match event {
            MemoryEvent::Allocated { block, bytes, label } => {
                self.labels.insert(block, label);
                self.tool.allocate(label, block, bytes);
            }
            MemoryEvent::Freed { block, bytes } => {
                if let Some(label) = self.labels.remove(&block) {
                    self.tool.deallocate(label, block, bytes);
                }
            }
        }
    }

    fn show(&mut self, wanted: &[regions::Region]) {
        let shared = self.regions.iter().zip(wanted).take_while(|(id, region)| **id == region.id).count();
        for _ in self.regions.drain(shared..) {
            self.tool.pop_region();
        }
        for region in &wanted[shared..] {
            self.tool.push_region(&region.name);
            self.regions.push(region.id);
        }
    }
}

impl Drop for Announced<'_> {
    fn drop(&mut self) {
        self.host.tell(&self.turn, |session| {
            if let Some((pattern, id)) = self.kernel {
                session.tool.end_kernel(pattern, id);
            }
            if self.is_copy {
                session.tool.end_copy();
            }
        });
    }
}
