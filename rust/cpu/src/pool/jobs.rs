//! How a caller posts a job, and how helpers find it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::time::{Duration, Instant};

use once_cell::sync::Lazy;
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::roster::Roster;
use super::{CORES, placement, threads};

/// How long a helper looks for another job. It covers the Java code between two ops of a training step.
const LINGER: Duration = Duration::from_micros(300);

/// `None` if the system refuses to start threads: callers then do all their work themselves.
static POOL: Lazy<Option<ThreadPool>> = Lazy::new(|| {
    ThreadPoolBuilder::new().num_threads(*CORES - 1).thread_name(|index| format!("nd4j-rust-{index}")).build().ok()
});

static ROSTER: Roster = Roster::new();

/// One for each core. A caller that finds them all taken works alone: others are keeping the cores busy.
static BOARDS: Lazy<Vec<Board>> = Lazy::new(|| (0..*CORES).map(|_| Board::default()).collect());

/// Runs `task(0)` to `task(count - 1)` on this thread and on the helpers that join in.
pub(super) fn run(count: usize, task: &(dyn Fn(usize) + Sync)) {
    let free = if threads().min(count) < 2 { None } else { BOARDS.iter().position(Board::take) };
    let Some(place) = free else { return (0..count).for_each(task) };
    let board = &BOARDS[place];
    let job = Job {
        task,
        count,
        core: placement::current_core(),
        claimed: AtomicUsize::new(0),
        from_end: AtomicUsize::new(0),
        panic: Mutex::new(None),
    };
    board.job.store(ptr::from_ref(&job).cast_mut().cast(), SeqCst);
    // Beside or inside another job, the helpers that are awake may all be busy.
    let wanted = if place == 0 { threads().min(count) } else { threads() } - 1;
    if ROSTER.post(wanted) {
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
    if let Some(pool) = &*POOL
        && ROSTER.enlist()
    {
        pool.spawn(help);
    }
}

fn help() {
    // Helpers wake each other, so that the caller pays for one however many cores there are.
    wake_one();
    wake_one();
    let mut seen = 0;
    let mut idle_since = Instant::now();
    loop {
        for _ in 0..64 {
            let postings = ROSTER.postings();
            if postings != seen {
                seen = postings;
                BOARDS.iter().filter(|board| !board.job.load(Relaxed).is_null()).for_each(Board::visit);
                idle_since = Instant::now();
            }
            std::hint::spin_loop();
        }
        // Lets a JIT compiler, a collector or another Java thread have the core if it needs one.
        std::thread::yield_now();
        if idle_since.elapsed() >= LINGER && ROSTER.discharge(seen) {
            return;
        }
    }
}

struct Job<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    count: usize,
    /// Where the caller was running when it posted the job.
    core: Option<usize>,
    claimed: AtomicUsize,
    /// The caller takes tasks from the start and helpers from the end, so that over a run of ops each core meets the
    /// part of an array that is already in its cache.
    from_end: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Job<'_> {
    /// Moves a helper off the caller's core, unless other callers have the other cores.
    fn make_way_for_caller(&self) {
        if let Some(core) = self.core
            && placement::current_core() == Some(core)
            && BOARDS.iter().filter(|board| board.taken.load(Relaxed)).count() == 1
        {
            placement::leave(core);
        }
    }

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
            job.make_way_for_caller();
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
