//! The hook through which a profiler sees ops, allocations and transfers. Unwatched, each costs a load and a branch.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{DType, Device, Result, View};

static WATCHER: OnceLock<&'static dyn Watcher> = OnceLock::new();
static WATCHED: AtomicBool = AtomicBool::new(false);

/// The sorts of work that tools tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    General,
    Reduction,
    Scan,
    /// The first input is copied into the first output.
    Copy,
}

/// One call of an op, or of anything else that computes.
#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    pub name: &'static str,
    pub pattern: Pattern,
    pub device: &'a dyn Device,
    pub inputs: &'a [&'a View],
    pub outputs: &'a [&'a View],
    pub ints: &'a [i64],
    pub reals: &'a [f64],
    pub bools: &'a [bool],
    pub dtypes: &'a [DType],
}

impl<'a> Kernel<'a> {
    /// A general kernel with no arguments but its arrays.
    pub fn new(name: &'static str, device: &'a dyn Device, inputs: &'a [&'a View], outputs: &'a [&'a View]) -> Self {
        let pattern = Pattern::General;
        Kernel { name, pattern, device, inputs, outputs, ints: &[], reals: &[], bools: &[], dtypes: &[] }
    }

    /// Runs `work`, which is this kernel's, in view of the watcher if there is one.
    pub fn run(&self, work: impl FnOnce() -> Result) -> Result {
        match watcher() {
            Some(watcher) => watcher.kernel(self, Box::new(work)),
            None => work(),
        }
    }
}

/// A place in the memory of a GPU, or of the host if `gpu` is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub gpu: Option<usize>,
    pub address: usize,
}

/// A copy of dense bytes between the host and `device`.
#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    pub device: &'a dyn Device,
    pub from: Place,
    pub to: Place,
    pub bytes: usize,
}

impl Transfer<'_> {
    /// Runs `work`, which makes this copy, in view of the watcher if there is one.
    pub fn run(&self, work: impl FnOnce() -> Result) -> Result {
        match watcher() {
            Some(watcher) => watcher.transfer(self, Box::new(work)),
            None => work(),
        }
    }
}

/// What a watcher must run, once.
pub type Work<'a> = Box<dyn FnOnce() -> Result + 'a>;

/// Whoever is told. Any thread may call any method.
pub trait Watcher: Sync {
    /// Runs a kernel's work.
    fn kernel(&self, kernel: &Kernel, work: Work) -> Result;

    /// Runs a transfer's work.
    fn transfer(&self, transfer: &Transfer, work: Work) -> Result;

    /// A device has just allocated a block.
    fn allocated(&self, block: Place, bytes: usize);

    /// A device is about to free a block.
    fn freeing(&self, block: Place, bytes: usize);
}

/// Starts or stops telling `watcher`. The first one stays.
pub fn set_watched(watcher: &'static dyn Watcher, watched: bool) {
    WATCHER.get_or_init(|| watcher);
    WATCHED.store(watched, Ordering::Release);
}

/// The watcher, while it wants to be told.
#[inline]
pub fn watcher() -> Option<&'static dyn Watcher> {
    if WATCHED.load(Ordering::Relaxed) { WATCHER.get().copied() } else { None }
}
