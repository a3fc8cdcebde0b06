//! Allocation. Fresh pages cost far more than the arithmetic on them, so large blocks are kept for reuse, and the
//! largest lie on huge pages.

use std::alloc::{Layout, alloc, dealloc};
use std::collections::VecDeque;

use nd4j_core::{Error, Result};
use parking_lot::Mutex;

/// Smaller blocks go to the system allocator, which keeps them without giving pages back.
const CACHED_FROM: usize = 32 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// Enough for the dropped arrays that one of Java's collections frees at once.
const MOST_CACHED_BYTES: usize = 512 << 20;
const MOST_CACHED_BLOCKS: usize = 2048;

struct Cache {
    /// Addresses and layouts of free blocks, the oldest first.
    blocks: VecDeque<(usize, Layout)>,
    bytes: usize,
}

static CACHE: Mutex<Cache> = Mutex::new(Cache { blocks: VecDeque::new(), bytes: 0 });

/// Large sizes are rounded up, by an eighth at most, so that similar requests share blocks.
#[inline]
fn block_layout(bytes: usize) -> Option<Layout> {
    let (size, alignment) = match bytes {
        // The system allocator is several times slower when asked for more than its own alignment.
        ..1024 => (bytes.max(1), 16),
        1024..CACHED_FROM => (bytes, 64),
        _ => {
            (bytes.checked_next_multiple_of(1 << (bytes.ilog2() - 3))?, if bytes < HUGE_PAGE { 64 } else { HUGE_PAGE })
        }
    };
    Layout::from_size_align(size, alignment).ok()
}

pub(crate) fn allocate(bytes: usize) -> Result<usize> {
    let layout = block_layout(bytes).ok_or(Error::OutOfMemory { bytes })?;
    if bytes >= CACHED_FROM
        && let Some(address) = reuse(layout)
    {
        return Ok(address);
    }
    fresh(layout)
        .or_else(|| {
            release_cached_memory();
            fresh(layout)
        })
        .or_else(|| {
            nd4j_core::reclaim().then_some(())?;
            release_cached_memory();
            fresh(layout)
        })
        .ok_or(Error::OutOfMemory { bytes })
}

fn reuse(layout: Layout) -> Option<usize> {
    let mut cache = CACHE.lock();
    let newest = cache.blocks.iter().rposition(|block| block.1 == layout)?;
    cache.bytes -= layout.size();
    cache.blocks.remove(newest).map(|block| block.0)
}

fn fresh(layout: Layout) -> Option<usize> {
    // SAFETY: `block_layout` never gives size zero.
    let block = unsafe { alloc(layout) };
    #[cfg(target_os = "linux")]
    if layout.align() == HUGE_PAGE && !block.is_null() {
        // SAFETY: the range is a page-aligned block that we own, and the advice does not change its contents.
        unsafe { libc::madvise(block.cast(), layout.size(), libc::MADV_HUGEPAGE) };
    }
    (!block.is_null()).then_some(block as usize)
}

/// # Safety
/// `address` came from `allocate(bytes)`, and is not used again.
pub(crate) unsafe fn free(address: usize, bytes: usize) {
    let Some(layout) = block_layout(bytes) else { return };
    if !(CACHED_FROM..=MOST_CACHED_BYTES / 2).contains(&bytes) {
        // SAFETY: the block was allocated with this layout, and the caller gives it up.
        return unsafe { dealloc(address as *mut u8, layout) };
    }
    let mut cache = CACHE.lock();
    cache.blocks.push_back((address, layout));
    cache.bytes += layout.size();
    cache.shrink_to(MOST_CACHED_BYTES);
}

/// Clears host memory, on several threads if there is much of it.
///
/// # Safety
/// The range is writable, and nothing else uses it during the call.
pub unsafe fn zero(address: usize, bytes: usize) {
    crate::pool::for_each_range(bytes, 256 << 10, |range| {
        // SAFETY: the ranges are disjoint parts of the caller's.
        unsafe { std::ptr::write_bytes((address + range.start) as *mut u8, 0, range.len()) };
    });
}

/// Gives all memory that is kept for reuse back to the system.
pub fn release_cached_memory() {
    CACHE.lock().shrink_to(0);
}

impl Cache {
    fn shrink_to(&mut self, bytes: usize) {
        while (self.bytes > bytes || self.blocks.len() > MOST_CACHED_BLOCKS)
            && let Some((address, layout)) = self.blocks.pop_front()
        {
            self.bytes -= layout.size();
            // SAFETY: the cache owned this block, which was allocated with this layout.
            unsafe { dealloc(address as *mut u8, layout) };
        }
    }
}

/// Working memory for a kernel, with unspecified contents.
pub(crate) struct Scratch<T> {
    address: usize,
    length: usize,
    element: std::marker::PhantomData<T>,
}

impl<T: bytemuck::Pod> Scratch<T> {
    pub(crate) fn new(length: usize) -> Result<Scratch<T>> {
        let address = allocate(length.saturating_mul(size_of::<T>()))?;
        Ok(Scratch { address, length, element: std::marker::PhantomData })
    }

    /// The memory, for tasks that each write their own part.
    pub(crate) fn shared(&mut self) -> crate::pool::Shared<T> {
        crate::pool::Shared::at(self.address)
    }
}

impl<T: bytemuck::Pod> std::ops::Deref for Scratch<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the block is ours, aligned, and `length` elements long; any bits are a valid `T`.
        unsafe { std::slice::from_raw_parts(self.address as *const T, self.length) }
    }
}

impl<T: bytemuck::Pod> std::ops::DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and `&mut self` makes the access exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.address as *mut T, self.length) }
    }
}

impl<T> Drop for Scratch<T> {
    fn drop(&mut self) {
        // SAFETY: the block came from `allocate` with this size, and nothing borrows it any more.
        unsafe { free(self.address, self.length * size_of::<T>()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_impossible_size_is_an_error() {
        assert!(matches!(allocate(1 << 60), Err(Error::OutOfMemory { .. })));
        assert!(matches!(allocate(usize::MAX), Err(Error::OutOfMemory { .. })));
    }

    #[test]
    fn the_cache_stays_within_its_bounds() {
        let blocks: Vec<_> = (0..400).map(|k| Scratch::<u8>::new(CACHED_FROM + k * 10_000).unwrap()).collect();
        drop(blocks);
        let cache = CACHE.lock();
        assert!(cache.bytes <= MOST_CACHED_BYTES && cache.blocks.len() <= MOST_CACHED_BLOCKS);
        assert_eq!(cache.bytes, cache.blocks.iter().map(|block| block.1.size()).sum::<usize>());
    }
}
