//! Freed blocks, kept for reuse. The oldest go back to the system when there are too many, and nearly all of them when
//! the program stops allocating. Each size has a shelf with its own lock.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use super::{Block, CACHED_FROM, SIZES_PER_DOUBLING, pages};

/// Enough for the dropped arrays that one of Java's collections frees at once.
const MOST_BYTES: usize = 512 << 20;
const LARGEST_BLOCK: usize = MOST_BYTES / 2;

/// A full cache gives back this much at a time, so that the search for its oldest blocks is rare.
const EVICTED_BYTES: usize = 16 << 20;

/// What an idle program keeps, so that an occasional request touches few fresh pages.
const IDLE_BYTES: usize = 32 << 20;

/// A program is idle if it takes less than [`BUSY_BYTES`] in this time.
const IDLE_TIME: Duration = Duration::from_millis(400);
const BUSY_BYTES: usize = 1 << 20;

const SHELF_COUNT: usize = shelf_of(LARGEST_BLOCK) + 1;

static SHELVES: [Shelf; SHELF_COUNT] = [const { Shelf(Mutex::new(VecDeque::new())) }; SHELF_COUNT];

/// The bytes that have ever come in and gone out.
static ARRIVED: AtomicUsize = AtomicUsize::new(0);
static LEFT: AtomicUsize = AtomicUsize::new(0);

static WATCHED: AtomicBool = AtomicBool::new(false);

/// How many of a shelf's newest blocks a thread searches for one of its own.
const SEARCHED: usize = 16;

/// Blocks of one size, the oldest first.
#[repr(align(64))]
struct Shelf(Mutex<VecDeque<Kept>>);

#[derive(Clone, Copy)]
struct Kept {
    block: Block,
    /// The value of [`ARRIVED`] when it came.
    arrival: usize,
    freed_by: usize,
}

/// A number that no other running thread has.
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

const fn shelf_of(size: usize) -> usize {
    let step = (1 << size.ilog2()) / SIZES_PER_DOUBLING;
    (size.ilog2() - CACHED_FROM.ilog2()) as usize * SIZES_PER_DOUBLING + size / step - SIZES_PER_DOUBLING
}

fn cached_bytes() -> usize {
    ARRIVED.load(Relaxed).saturating_sub(LEFT.load(Relaxed))
}

/// The block of this size that is the likeliest to be in this core's caches: writing to one that another core holds
/// waits for each line to be handed over.
pub(super) fn take(size: usize) -> Option<usize> {
    let mut blocks = SHELVES.get(shelf_of(size))?.0.lock();
    let (newest, me) = (blocks.len().checked_sub(1)?, this_thread());
    let age = blocks.iter().rev().take(SEARCHED).position(|kept| kept.freed_by == me);
    let block = blocks.remove(newest - age.unwrap_or(0))?.block;
    LEFT.fetch_add(size, Relaxed);
    Some(block.address)
}

/// # Safety
/// The block came from `pages::take`, and the caller gives it up.
pub(super) unsafe fn keep(block: Block) {
    let Some(shelf) = SHELVES.get(shelf_of(block.size)) else {
        // SAFETY: the caller makes the same promise.
        return unsafe { pages::give_back(&[block]) };
    };
    let arrival = ARRIVED.fetch_add(block.size, Relaxed);
    shelf.0.lock().push_back(Kept { block, arrival, freed_by: this_thread() });
    let bytes = cached_bytes();
    if bytes > MOST_BYTES {
        shrink_cache(MOST_BYTES - EVICTED_BYTES);
    }
    if bytes > IDLE_BYTES && !WATCHED.load(Relaxed) && !WATCHED.swap(true, Relaxed) {
        // If the system refuses the thread, the cache only stays as full as its bound allows.
        let _ = thread::Builder::new().name("nd4j-rust-cache".into()).spawn(shrink_when_idle);
    }
}

fn shrink_when_idle() {
    loop {
        let before = LEFT.load(Relaxed);
        thread::sleep(IDLE_TIME);
        if LEFT.load(Relaxed) - before < BUSY_BYTES {
            WATCHED.store(false, Relaxed);
            return shrink_cache(IDLE_BYTES);
        }
    }
}

/// Gives the oldest blocks that are kept for reuse back to the system, until at most `bytes` are left.
pub fn shrink_cache(bytes: usize) {
    let mut evicted = Vec::new();
    while cached_bytes() > bytes
        && let Some((arrival, shelf)) = oldest_shelf()
    {
        // Blocks that came at about the same time go together, without a search for each.
        let mut blocks = shelf.0.lock();
        while cached_bytes() > bytes
            && let Some(&Kept { block, .. }) = blocks.front().filter(|kept| kept.arrival < arrival + EVICTED_BYTES)
        {
            blocks.pop_front();
            LEFT.fetch_add(block.size, Relaxed);
            evicted.push(block);
        }
    }
    // SAFETY: the cache owned these blocks, which came from `pages::take`.
    unsafe { pages::give_back(&evicted) };
}

fn oldest_shelf() -> Option<(usize, &'static Shelf)> {
    let arrivals = SHELVES.iter().filter_map(|shelf| Some((shelf.0.lock().front()?.arrival, shelf)));
    arrivals.min_by_key(|&(arrival, _)| arrival)
}

#[cfg(test)]
mod tests {
    use super::super::{Scratch, block_size};
    use super::*;

    #[test]
    fn each_size_has_a_shelf_of_its_own() {
        let mut size = CACHED_FROM;
        for shelf in 0..SHELF_COUNT {
            assert_eq!(shelf_of(size), shelf);
            size = block_size(size + 1);
        }
        assert_eq!(size, LARGEST_BLOCK + LARGEST_BLOCK / SIZES_PER_DOUBLING);
    }

    #[test]
    fn the_cache_stays_within_its_bound() {
        let blocks: Vec<_> = (0..400).map(|k| Scratch::<u8>::new(CACHED_FROM + k * 10_000).unwrap()).collect();
        assert!(blocks.iter().map(|block| block.len()).sum::<usize>() > MOST_BYTES);
        drop(blocks);
        let shelved = |shelf: &Shelf| shelf.0.lock().iter().map(|kept| kept.block.size).sum::<usize>();
        // Other tests free blocks meanwhile, each of which is over the bound for a moment.
        assert!(SHELVES.iter().map(shelved).sum::<usize>() <= MOST_BYTES + EVICTED_BYTES);
    }
}
