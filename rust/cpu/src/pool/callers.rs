//! Counts the program's own threads that are computing, so that helpers take only the cores that those leave free.
//!
//! Between two jobs, such a thread runs Java and small ops, where it cannot be seen. So the most callers that were in
//! jobs at once are remembered for a while. Threads that merely take turns never count as more than one.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use once_cell::sync::Lazy;

static START: Lazy<Instant> = Lazy::new(Instant::now);

thread_local! {
    /// Whether this thread is a helper or is in a job already. A job that it posts then adds no caller.
    static IS_COUNTED: Cell<bool> = const { Cell::new(false) };
}

/// Keeps the jobs that this thread posts from counting it as a caller.
pub(super) fn mark_as_helper() {
    IS_COUNTED.set(true);
}

/// Every job writes this, so it is kept off the cache line that helpers read.
#[repr(align(128))]
struct Inside(AtomicUsize);

pub(super) struct Callers {
    inside: Inside,
    /// The most that were inside at once, lately.
    peak: AtomicUsize,
    /// When the peak is forgotten, in microseconds from `START`.
    expiry: AtomicU64,
    memory: Duration,
}

/// A caller's time in a job.
pub(super) struct Stay<'a>(&'a Callers);

impl Callers {
    pub(super) const fn remembered_for(memory: Duration) -> Callers {
        Callers { inside: Inside(AtomicUsize::new(0)), peak: AtomicUsize::new(1), expiry: AtomicU64::new(0), memory }
    }

    /// Counts this thread until the result is dropped.
    pub(super) fn enter(&self) -> Option<Stay<'_>> {
        if IS_COUNTED.replace(true) {
            return None;
        }
        let inside = self.inside.0.fetch_add(1, SeqCst) + 1;
        if inside > 1 && self.peak.fetch_max(inside, SeqCst) <= inside {
            self.renew();
        }
        Some(Stay(self))
    }

    /// The cores that callers need: 1 at least. A program with one caller never reads the clock.
    pub(super) fn count(&self) -> usize {
        if self.peak.load(Relaxed) > 1 && microseconds(START.elapsed()) >= self.expiry.load(Relaxed) {
            self.renew();
            self.peak.store(self.inside.0.load(SeqCst).max(1), SeqCst);
            // The store may have overwritten the peak of a caller that entered just then.
            self.peak.fetch_max(self.inside.0.load(SeqCst), SeqCst);
        }
        self.peak.load(Relaxed)
    }

    fn renew(&self) {
        self.expiry.store(microseconds(START.elapsed() + self.memory), Relaxed);
    }
}

impl Drop for Stay<'_> {
    fn drop(&mut self) {
        self.0.inside.0.fetch_sub(1, SeqCst);
        IS_COUNTED.set(false);
    }
}

fn microseconds(time: Duration) -> u64 {
    time.as_micros() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    const LONG: Duration = Duration::from_secs(3600);

    /// The count while another thread is in a job.
    fn count_with_visitor(callers: &Callers) -> usize {
        let visit = || {
            let _stay = callers.enter();
            callers.count()
        };
        std::thread::scope(|scope| scope.spawn(visit).join().unwrap())
    }

    #[test]
    fn nested_jobs_and_threads_that_take_turns_are_one_caller() {
        let callers = Callers::remembered_for(LONG);
        assert_eq!(count_with_visitor(&callers), 1);
        let _stays = [callers.enter(), callers.enter()];
        assert_eq!(callers.count(), 1);
    }

    #[test]
    fn a_caller_between_two_jobs_counts_until_it_is_forgotten() {
        for (memory, afterwards) in [(LONG, 2), (Duration::ZERO, 1)] {
            let callers = Callers::remembered_for(memory);
            let _stay = callers.enter();
            assert_eq!(count_with_visitor(&callers), 2);
            assert_eq!(callers.count(), afterwards);
        }
    }
}
