//! A device's last resort when it is out of memory: asking whoever holds blocks to free those that are unused.

use std::sync::OnceLock;

static RECLAIMER: OnceLock<fn()> = OnceLock::new();

/// Names the function that has unused blocks freed. The first one stays.
pub fn set_reclaimer(reclaim: fn()) {
    RECLAIMER.get_or_init(|| reclaim);
}

/// Has unused blocks freed, and tells whether there was anyone to ask.
pub fn reclaim() -> bool {
    RECLAIMER.get().map(|reclaim| reclaim()).is_some()
}
