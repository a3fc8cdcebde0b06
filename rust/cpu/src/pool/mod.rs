//! Splitting work across rayon's threads.
//!
//! Waking a parked rayon worker from a JVM thread costs about 20 µs, which is more than most ops take. So the caller
//! never waits for a worker to start: it posts its job, works on it itself, and whichever helpers are awake join in.
//! A helper keeps looking for jobs for a moment after its last one, and then goes back to sleep in rayon.

#[cfg(test)]
mod census;

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::time::{Duration, Instant};

use once_cell::sync::Lazy;
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How long a helper looks for another job. It covers the Java code between two ops of a training step.
const LINGER: Duration = Duration::from_micros(300);

/// Tasks per thread in [`for_each_range`]: enough that a thread that starts late still evens out.
const TASKS_PER_THREAD: usize = 4;

/// A thread gets a further task only if each then has this many grains.
const GRAINS_PER_SPARE_TASK: usize = 8;

static CORES: Lazy<usize> = Lazy::new(|| std::thread::available_parallelism().map_or(1, usize::from));

static THREADS: Lazy<AtomicUsize> = Lazy::new(|| {
    let asked = std::env::var("OMP_NUM_THREADS").ok().and_then(|value| value.trim().parse().ok());
    AtomicUsize::new(asked.unwrap_or(*CORES).clamp(1, *CORES))
});

/// `None` if the system refuses to start threads: callers then do all their work themselves.
static POOL: Lazy<Option<ThreadPool>> = Lazy::new(|| {
    ThreadPoolBuilder::new().num_threads(*CORES - 1).thread_name(|index| format!("nd4j-rust-{index}")).build().ok()
});

static AWAKE_HELPERS: AtomicUsize = AtomicUsize::new(0);

/// How many helpers the latest job has use for.
static WANTED_HELPERS: AtomicUsize = AtomicUsize::new(0);

/// Counts the jobs posted, so that an idle helper watches one cache line.
static POSTINGS: AtomicUsize = AtomicUsize::new(0);

/// One for each core. A caller that finds them all taken works alone: others are keeping the cores busy.
static BOARDS: Lazy<Vec<Board>> = Lazy::new(|| (0..*CORES).map(|_| Board::default()).collect());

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
    let free = if threads().min(count) < 2 { None } else { BOARDS.iter().position(Board::take) };
    let Some(place) = free else { return (0..count).for_each(task) };
    let board = &BOARDS[place];
    let job = Job { task, count, claimed: AtomicUsize::new(0), from_end: AtomicUsize::new(0), panic: Mutex::new(None) };
    board.job.store(ptr::from_ref(&job).cast_mut().cast(), SeqCst);
    POSTINGS.fetch_add(1, SeqCst);
    // Beside or inside another job, the helpers that are awake may all be busy.
    let wanted = if place == 0 { threads().min(count) } else { threads() } - 1;
    if AWAKE_HELPERS.load(SeqCst) < wanted {
        WANTED_HELPERS.store(wanted, Relaxed);
        wake_one();
    }
    let mut from_start = 0..count;
    job.work(|| from_start.next().unwrap_or(0));
    board.clear();
    if let Some(panic) = job.panic.into_inner() {
        resume_unwind(panic);
    }
}

fn wake_one() {
    let (Some(pool), wanted) = (&*POOL, WANTED_HELPERS.load(Relaxed)) else { return };
    if AWAKE_HELPERS.fetch_update(SeqCst, SeqCst, |awake| (awake < wanted).then_some(awake + 1)).is_ok() {
        pool.spawn(help);
    }
}

fn help() {
    // Helpers wake each other, so that the caller pays for one however many cores there are.
    wake_one();
    wake_one();
    let mut seen = 0;
    let mut idle_since = Instant::now();
    while idle_since.elapsed() < LINGER {
        for _ in 0..64 {
            let postings = POSTINGS.load(Acquire);
            if postings != seen {
                seen = postings;
                BOARDS.iter().filter(|board| !board.job.load(Relaxed).is_null()).for_each(Board::visit);
                idle_since = Instant::now();
            }
            std::hint::spin_loop();
        }
        // Lets a JIT compiler, a collector or another Java thread have the core if it needs one.
        std::thread::yield_now();
    }
    AWAKE_HELPERS.fetch_sub(1, SeqCst);
}

struct Job<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    count: usize,
    claimed: AtomicUsize,
    /// The caller takes tasks from the start and helpers from the end, so that over a run of ops each core meets the
    /// part of an array that is already in its cache.
    from_end: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Job<'_> {
    fn work(&self, mut next: impl FnMut() -> usize) {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            while self.claimed.fetch_add(1, Relaxed) < self.count {
                (self.task)(next());
            }
        }));
        if let Err(panic) = outcome {
            *self.panic.lock() = Some(panic);
        }
    }
}

/// Where a caller posts a job that lives on its stack.
#[derive(Default)]
#[repr(align(128))]
struct Board {
    taken: AtomicBool,
    job: AtomicPtr<Job<'static>>,
    visitors: AtomicUsize,
}

impl Board {
    fn take(&self) -> bool {
        !self.taken.load(Relaxed) && !self.taken.swap(true, SeqCst)
    }

    fn visit(&self) {
        self.visitors.fetch_add(1, SeqCst);
        // SAFETY: `clear` takes the job down and then waits for the visitors, in one total order with these two
        // steps. So a job that is seen here lives until this visitor leaves.
        if let Some(job) = unsafe { self.job.load(SeqCst).as_ref() } {
            job.work(|| job.count - 1 - job.from_end.fetch_add(1, Relaxed));
        }
        self.visitors.fetch_sub(1, SeqCst);
    }

    fn clear(&self) {
        self.job.store(ptr::null_mut(), SeqCst);
        let mut spins = 0u64;
        while self.visitors.load(SeqCst) != 0 {
            spins += 1;
            if spins.is_multiple_of(256) { std::thread::yield_now() } else { std::hint::spin_loop() }
        }
        self.taken.store(false, SeqCst);
    }
}

/// A pointer that tasks share. Whoever dereferences it shows that the tasks touch different elements.
#[derive(Debug)]
pub(crate) struct Shared<T>(*mut T);

// SAFETY: this is only an address; each dereference is `unsafe` and answers for races itself.
unsafe impl<T> Send for Shared<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Shared<T> {}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Shared<T> {}

impl<T> Shared<T> {
    /// The pointer to a device address.
    #[inline(always)]
    pub(crate) fn at(address: usize) -> Shared<T> {
        Shared(address as *mut T)
    }

    /// The pointer `elements` further on.
    #[inline(always)]
    pub(crate) fn offset(self, elements: isize) -> *mut T {
        self.0.wrapping_offset(elements)
    }
}

#[cfg(test)]
mod tests {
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
