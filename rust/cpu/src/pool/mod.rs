//! Splitting work across rayon's threads.
//!
//! Waking a parked rayon worker from a JVM thread costs about 20 µs, which is more than most ops take. So the caller
//! never waits for a worker to start: it posts its job, works on it itself, and whichever helpers are awake join in.
//! A helper keeps looking for jobs for a moment after its last one, and then goes back to sleep in rayon.
//! Callers that compute at once share the thread count with the helpers, who get only what is left.

mod callers;
#[cfg(test)]
mod census;
mod jobs;
mod placement;
mod roster;
mod shared;

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use once_cell::sync::Lazy;
use parking_lot::Mutex;

pub(crate) use shared::Shared;

/// Tasks per thread in [`for_each_range`]: enough that a thread that starts late still evens out.
const TASKS_PER_THREAD: usize = 4;

/// A thread gets a further task only if each then has this many grains.
const GRAINS_PER_SPARE_TASK: usize = 8;

static CORES: Lazy<usize> = Lazy::new(|| std::thread::available_parallelism().map_or(1, usize::from));

static THREADS: Lazy<AtomicUsize> = Lazy::new(|| {
    let asked = std::env::var("OMP_NUM_THREADS").ok().and_then(|value| value.trim().parse().ok());
    AtomicUsize::new(asked.unwrap_or(*CORES).clamp(1, *CORES))
});

/// The most threads that one call uses.
#[inline]
pub fn threads() -> usize {
    #[cfg(test)]
    if let Some(threads) = census::threads() {
        return threads;
    }
    THREADS.load(Relaxed)
}

/// Sets the most threads that one call uses, up to the number of cores that the process may use.
pub fn set_threads(count: usize) {
    THREADS.store(count.clamp(1, *CORES), Relaxed);
}

/// Runs `task(0)` to `task(count - 1)`, in any order and on any threads.
#[inline]
pub(crate) fn for_each_task(count: usize, task: impl Fn(usize) + Sync) {
    if count == 1 { task(0) } else { share(count, &task) }
}

/// Cuts `0..length` into ranges and runs `task` on each. `grain` is the least length that is worth a thread.
///
/// The cuts depend on the thread count, so the result must not depend on them.
#[inline]
pub(crate) fn for_each_range(length: usize, grain: usize, task: impl Fn(Range<usize>) + Sync) {
    let grain = grain.max(1);
    if length / 2 < grain || threads() == 1 {
        return task(0..length);
    }
    // A short job has one even share for each thread, so that no part of an array moves between the cores' caches.
    let (grains, threads) = (length / grain, threads());
    let count = grains.min(threads * (grains / threads / GRAINS_PER_SPARE_TASK).clamp(1, TASKS_PER_THREAD));
    let start = |index: usize| index * (length / count) + index.min(length % count);
    share(count, &|index| task(start(index)..start(index + 1)));
}

/// [`for_each_task`] for tasks that can fail. All of them run, and one of the errors is returned.
pub(crate) fn try_for_each_task(count: usize, task: impl Fn(usize) -> nd4j_core::Result + Sync) -> nd4j_core::Result {
    let outcome = Mutex::new(Ok(()));
    for_each_task(count, |index| keep_error(&outcome, task(index)));
    outcome.into_inner()
}

/// [`for_each_range`] for tasks that can fail. All of them run, and one of the errors is returned.
pub(crate) fn try_for_each_range(
    length: usize,
    grain: usize,
    task: impl Fn(Range<usize>) -> nd4j_core::Result + Sync,
) -> nd4j_core::Result {
    let outcome = Mutex::new(Ok(()));
    for_each_range(length, grain, |range| keep_error(&outcome, task(range)));
    outcome.into_inner()
}

fn keep_error(outcome: &Mutex<nd4j_core::Result>, result: nd4j_core::Result) {
    if result.is_err() {
        *outcome.lock() = result;
    }
}

fn share(count: usize, task: &(dyn Fn(usize) + Sync)) {
    #[cfg(test)]
    if census::threads().is_some() {
        return census::run(count, task);
    }
    jobs::run(count, task);
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::*;

    #[test]
    fn every_task_runs_once_with_many_callers_and_nesting() {
        std::thread::scope(|scope| {
            for _ in 0..6 {
                scope.spawn(|| {
                    for count in 0..60 {
                        let runs: Vec<_> = (0..count * 7).map(|_| AtomicUsize::new(0)).collect();
                        for_each_task(count, |outer| {
                            for_each_range(7, 1, |range| {
                                range.for_each(|k| _ = runs[outer * 7 + k].fetch_add(1, Relaxed))
                            });
                        });
                        assert!(runs.iter().all(|count| count.load(Relaxed) == 1));
                    }
                });
            }
        });
    }

    #[test]
    fn a_panic_in_a_task_reaches_the_caller() {
        assert!(catch_unwind(|| for_each_task(100, |task| assert_ne!(task, 99))).is_err());
    }
}
