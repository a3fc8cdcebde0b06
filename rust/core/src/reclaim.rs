//! What every allocator does when memory runs short. The policy is the [`Owner`]'s, which in the product is the JVM.

use std::sync::OnceLock;

use crate::{Error, Result};

/// Smaller requests are not put to the owner, whose limits leave a margin for them.
const ADMITTED_FROM: usize = 8 << 20;

static OWNER: OnceLock<&'static dyn Owner> = OnceLock::new();

/// Whoever holds the long-lived blocks, and knows the process's limits.
pub trait Owner: Sync {
    /// Frees unused blocks after a request has failed `failures` times, and tells whether it is worth another try.
    fn make_room(&self, failures: usize) -> bool;

    /// Tells whether the process may take this much more host memory, having made room if need be.
    fn admits(&self, bytes: usize) -> bool;
}

/// Names the owner. The first one stays.
pub fn set_owner(owner: &'static dyn Owner) {
    OWNER.get_or_init(|| owner);
}

/// Fails if this much more host memory would break a limit. The system itself would promise it, and then end the
/// process when the pages are touched.
#[inline]
pub fn admit(bytes: usize) -> Result {
    if bytes >= ADMITTED_FROM && OWNER.get().is_some_and(|owner| !owner.admits(bytes)) {
        return Err(Error::OutOfMemory { bytes });
    }
    Ok(())
}

/// Repeats a request for `bytes` that has just been refused, for as long as the owner can make room.
///
/// `attempt` first gives up whatever its allocator keeps for reuse. It is the allocation that is repeated, and not the
/// op, which could otherwise be applied twice.
#[cold]
pub fn retry<T>(bytes: usize, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let mut failures = 0;
    loop {
        if let Some(memory) = attempt()? {
            return Ok(memory);
        }
        failures += 1;
        if !OWNER.get().is_some_and(|owner| owner.make_room(failures)) {
            return Err(Error::OutOfMemory { bytes });
        }
    }
}
