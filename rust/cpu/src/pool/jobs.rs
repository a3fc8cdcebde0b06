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

use super::callers::{self, Callers};
use super::roster::Roster;
use super::{CORES, placement, threads};

/// How long a helper looks for another job. It covers the Java code between two ops of a training step.
const LINGER: Duration = Duration::from_micros(300);

/// `None` if the system refuses to start threads: callers then do all their work themselves.
static POOL: Lazy<Option<ThreadPool>> = Lazy::new(|| {
    ThreadPoolBuilder::new().num_threads(*CORES - 1).thread_name(|index| format!("nd4j-rust-{index}")).build().ok()
});

static ROSTER: Roster = Roster::new();

/// The time covers the longer gaps between two jobs of a training step, and a caller's wait for a core.
static CALLERS: Callers = Callers::remembered_for(Duration::from_millis(10));

/// One for each core. A caller that finds them all taken works alone: others are keeping the cores busy.
static BOARDS: Lazy<Vec<Board>> = Lazy::new(|| (0..*CORES).map(|_| Board::default()).collect());

/// Runs `task(0)` to `task(count - 1)` on this thread and on the helpers that join in.
pub(super) fn run(count: usize, task: &(dyn Fn(usize) + Sync)) {
    let _stay = CALLERS.enter();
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
    announce(wanted.min(room_for_helpers()));
    let mut from_start = 0..count;
    job.work(|| {
        // Other callers may have left their cores since the job was announced.
        let helpers = wanted.min(room_for_helpers());
        if from_start.start > 0 && ROSTER.awake() < helpers && job.claimed.load(Relaxed) < count {
            announce(helpers);
        }
        if job.claim() { from_start.next() } else { None }
    });
    board.clear();
    if let Some(panic) = job.panic.into_inner() {
        resume_unwind(panic);
    }
}

/// Callers and helpers share the thread count: a program that computes on every core itself gets no helpers.
fn room_for_helpers() -> usize {
    threads().saturating_sub(CALLERS.count())
}

fn announce(wanted: usize) {
    if ROSTER.post(wanted) {
        wake_one();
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
    callers::mark_as_helper();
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
        if ROSTER.dismiss_surplus(room_for_helpers()) {
            return;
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

    /// Reserves one task, if any is left.
    fn claim(&self) -> bool {
        self.claimed.fetch_add(1, Relaxed) < self.count
    }

    fn work(&self, mut next: impl FnMut() -> Option<usize>) {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            while let Some(index) = next() {
                (self.task)(index);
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
            job.work(|| {
                let goes_on = ROSTER.awake() <= room_for_helpers() && job.claim();
                goes_on.then(|| job.count - 1 - job.from_end.fetch_add(1, Relaxed))
            });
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

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, Once};
    use std::thread;

    use super::*;

    /// Runs a job whose tasks are told whether a helper is running them.
    fn run_with_roles(count: usize, task: impl Fn(usize, bool) + Sync) {
        let caller = thread::current().id();
        run(count, &|index| task(index, thread::current().id() != caller));
    }

    fn give_helpers_a_chance() {
        thread::sleep(Duration::from_micros(200));
    }

    #[test]
    fn no_helper_computes_while_there_is_a_caller_for_each_core() {
        const WATCHED_TASKS: usize = 200;
        let cores = threads();
        let (meeting, opened, closed) = (Barrier::new(cores), Once::new(), Once::new());
        let by_helpers = AtomicUsize::new(0);
        let task = |index, is_helper| {
            // Helpers are held back so that they cannot take the tasks at which the callers meet.
            if is_helper && !opened.is_completed() {
                opened.wait();
            } else if is_helper && !closed.is_completed() && by_helpers.fetch_add(1, SeqCst) >= cores {
                closed.wait();
            } else if !is_helper && (index == 0 || index == WATCHED_TASKS) {
                meeting.wait();
                if index == 0 { &opened } else { &closed }.call_once(|| ());
            } else if !is_helper && index < WATCHED_TASKS {
                give_helpers_a_chance();
            }
        };
        thread::scope(|scope| {
            for _ in 0..cores {
                scope.spawn(|| run_with_roles(WATCHED_TASKS + 4 * cores, task));
            }
        });
        // Each helper may have claimed one task just before the last caller came.
        assert!(by_helpers.into_inner() < cores);
    }

    #[test]
    fn helpers_join_a_job_once_the_other_callers_have_gone() {
        let cores = threads();
        let was_helped = AtomicBool::new(false);
        // The other tests are callers too, and may keep the cores for some of these attempts.
        let attempt = |_| {
            let meeting = Barrier::new(cores);
            thread::scope(|scope| {
                for _ in 1..cores {
                    scope.spawn(|| {
                        let _stay = CALLERS.enter();
                        meeting.wait();
                        meeting.wait();
                    });
                }
                meeting.wait();
                run_with_roles(1000, |index, is_helper| {
                    if is_helper {
                        was_helped.store(true, SeqCst);
                    } else if index == 0 {
                        meeting.wait();
                    } else if !was_helped.load(SeqCst) {
                        give_helpers_a_chance();
                    }
                });
            });
            was_helped.load(SeqCst)
        };
        assert!(cores == 1 || (0..1000).any(attempt));
    }
}
