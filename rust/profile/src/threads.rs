//! Threads, under the names that their users gave them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

/// Names are kept with each event, so their length is bounded too.
const LONGEST_NAME: usize = 200;

static NAMER: OnceLock<fn() -> Option<String>> = OnceLock::new();
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

thread_local! {
    static CURRENT: Arc<Thread> = Arc::new(Thread { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), name: find_name() });
}

pub(crate) struct Thread {
    pub id: u64,
    /// As it was when the thread was first seen.
    pub name: Arc<str>,
}

/// Sets the function that gives the calling thread's name in Java, if it has one. The first one stays.
pub fn set_thread_namer(namer: fn() -> Option<String>) {
    NAMER.get_or_init(|| namer);
}

pub(crate) fn current() -> Arc<Thread> {
    CURRENT.with(Arc::clone)
}

pub(crate) fn id() -> u64 {
    CURRENT.with(|thread| thread.id)
}

/// The start of a user's name for a thread or a region.
pub(crate) fn clipped(name: &str) -> Arc<str> {
    name.char_indices().nth(LONGEST_NAME).map_or(name, |(end, _)| &name[..end]).into()
}

fn find_name() -> Arc<str> {
    let in_java = NAMER.get().and_then(|namer| namer());
    clipped(in_java.as_deref().or(std::thread::current().name()).unwrap_or("unnamed"))
}
