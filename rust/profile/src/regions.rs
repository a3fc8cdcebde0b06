//! Named stretches of a thread's time, which nest.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

use crate::listeners;
use crate::threads::{self, Thread};

/// Only a program that forgets to close its regions has more.
const MOST_OPEN: usize = 4096;

/// Those of all threads, the oldest first. They are not thread-local, since a virtual thread changes its carrier.
static OPEN: Mutex<Vec<Region>> = Mutex::new(Vec::new());
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

#[derive(Clone)]
pub(crate) struct Region {
    pub id: u64,
    pub name: Arc<str>,
    pub thread: Arc<Thread>,
    pub start: Instant,
}

/// Whether anyone would see a region.
#[inline]
pub fn are_watched() -> bool {
    nd4j_core::watch::watcher().is_some() && listeners::current().wants_regions()
}

/// Opens a region on this thread, and returns its number; or `None` if too many are open.
pub fn open(name: &str) -> Option<u64> {
    let (id, thread) = (NEXT_ID.fetch_add(1, Ordering::Relaxed), threads::current());
    let mut open = OPEN.lock();
    if open.len() == MOST_OPEN {
        return None;
    }
    open.push(Region { id, name: threads::clipped(name), thread, start: Instant::now() });
    drop(open);
    if let Some(tool) = &listeners::current().tool {
        tool.show_regions(threads::id());
    }
    Some(id)
}

/// Closes a region, and any that are still open inside it. A region that is already closed stays so.
pub fn close(id: u64) {
    let mut open = OPEN.lock();
    let Some(position) = open.iter().rposition(|region| region.id == id) else { return };
    let thread = open[position].thread.id;
    let closed: Vec<Region> = open.extract_if(position.., |region| region.thread.id == thread).collect();
    drop(open);
    let (listeners, end) = (listeners::current(), Instant::now());
    for recording in &listeners.recordings {
        recording.add_regions(&closed, end);
    }
    if let Some(tool) = &listeners.tool {
        tool.show_regions(thread);
    }
}

/// The open regions that `keep` accepts, the outermost first.
pub(crate) fn open_where(keep: impl Fn(&Region) -> bool) -> Vec<Region> {
    OPEN.lock().iter().filter(|region| keep(region)).cloned().collect()
}
