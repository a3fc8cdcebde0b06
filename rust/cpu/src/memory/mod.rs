//! Allocation. Fresh pages cost far more than the arithmetic on them, so blocks lie on huge pages where the system has
//! them, and are kept for reuse.

mod cache;
#[cfg(all(target_os = "linux", not(miri)))]
mod pages;
mod system;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use nd4j_core::{Error, Result, reclaim};

pub use cache::shrink_cache;
#[cfg(not(all(target_os = "linux", not(miri))))]
use system as pages;

/// Smaller blocks go to the system allocator, which keeps them without giving pages back.
const CACHED_FROM: usize = 4 << 10;

/// Each power of two has this many sizes of block, so that similar requests share blocks and waste an eighth at most.
const SIZES_PER_DOUBLING: usize = 8;

static FRESH_BYTES: AtomicUsize = AtomicUsize::new(0);

/// A piece of memory that nobody uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Block {
    size: usize,
    address: usize,
}

#[inline]
fn is_from_system(bytes: usize) -> bool {
    bytes < CACHED_FROM || cfg!(feature = "system-allocator")
}

/// `bytes` is at least [`CACHED_FROM`], and at most `isize::MAX`.
#[inline]
fn block_size(bytes: usize) -> usize {
    bytes.next_multiple_of((1 << bytes.ilog2()) / SIZES_PER_DOUBLING)
}

#[inline]
pub(crate) fn allocate(bytes: usize) -> Result<usize> {
    if is_from_system(bytes) {
        return system::take(bytes).map_or_else(|| persist(bytes, system::take), Ok);
    }
    if isize::try_from(bytes).is_err() {
        return Err(Error::OutOfMemory { bytes });
    }
    if let Some(address) = cache::take(block_size(bytes)) {
        return Ok(address);
    }
    reclaim::admit(bytes)?;
    let take = |bytes| pages::take(block_size(bytes));
    let address = take(bytes).map_or_else(|| persist(bytes, take), Ok)?;
    FRESH_BYTES.fetch_add(bytes, Relaxed);
    Ok(address)
}

/// The bytes that have ever been taken from the system because no block of their size was kept.
pub fn fresh_bytes() -> usize {
    FRESH_BYTES.load(Relaxed)
}

#[cold]
fn persist(bytes: usize, take: fn(usize) -> Option<usize>) -> Result<usize> {
    reclaim::retry(bytes, || {
        shrink_cache(0);
        Ok(take(bytes))
    })
}

/// # Safety
/// `address` came from `allocate(bytes)`, and is not used again.
#[inline]
pub(crate) unsafe fn free(address: usize, bytes: usize) {
    // SAFETY: the block goes back to where `allocate` took it from, and the caller gives it up.
    unsafe {
        if is_from_system(bytes) {
            system::give_back(&[Block { size: bytes, address }]);
        } else {
            cache::keep(Block { size: block_size(bytes), address });
        }
    }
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
    fn blocks_keep_their_bytes_while_their_neighbours_come_and_go() {
        let filled = |number: usize| {
            let mut block = Scratch::<u8>::new(1000 + number * 37_123 % 300_000).unwrap();
            block.fill(number as u8);
            (number, block)
        };
        let mut blocks: Vec<_> = (0..90).map(filled).collect();
        for round in 0..3 {
            blocks.retain(|(number, _)| number % 3 != round);
            shrink_cache(0);
            blocks.extend((round..90).step_by(3).map(filled));
            for (number, block) in &blocks {
                assert!(**block == *vec![*number as u8; block.len()], "block {number} in round {round}");
            }
        }
    }
}
