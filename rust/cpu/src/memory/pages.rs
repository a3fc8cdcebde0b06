//! Blocks on Linux's huge pages, which cost a tenth as much to touch for the first time, and which really leave the
//! process when they are given back. `malloc` offers neither.
//!
//! A block of a huge page or more is a mapping of its own. Smaller ones are cut from regions, one after another. A
//! region is unmapped with its last block; until then, the blocks that have left are holes with no pages.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::ptr;

use parking_lot::Mutex;

use super::Block;

const HUGE_PAGE: usize = 2 << 20;

/// The size and the alignment of a region.
const REGION: usize = 8 << 20;

/// Address space that is left for the JVM and for small vectors, which end the process if they are refused any.
const SPARE: usize = 128 << 20;

static REGIONS: Mutex<Regions> = Mutex::new(Regions { uncut: 0..0, blocks: BTreeMap::new(), holes: BTreeSet::new() });

struct Regions {
    /// The rest of the newest region.
    uncut: Range<usize>,
    /// How many blocks are out, by the address of their region.
    blocks: BTreeMap<usize, usize>,
    holes: BTreeSet<Block>,
}

pub(super) fn take(size: usize) -> Option<usize> {
    if size >= HUGE_PAGE { map(size, HUGE_PAGE) } else { REGIONS.lock().take(size) }
}

/// # Safety
/// Each block came from [`take`], and is not used again.
pub(super) unsafe fn give_back(blocks: &[Block]) {
    for block in blocks.iter().filter(|block| block.size >= HUGE_PAGE) {
        // SAFETY: the block is a whole mapping, which the caller gives up.
        unsafe { unmap(block.address..block.address + block.size) };
    }
    // SAFETY: the other blocks were cut from regions.
    unsafe { REGIONS.lock().give_back(blocks.iter().filter(|block| block.size < HUGE_PAGE)) };
}

fn region_of(address: usize) -> usize {
    address - address % REGION
}

impl Regions {
    fn take(&mut self, size: usize) -> Option<usize> {
        let address = self.take_hole(size).or_else(|| self.cut(size))?;
        *self.blocks.entry(region_of(address)).or_default() += 1;
        Some(address)
    }

    fn take_hole(&mut self, size: usize) -> Option<usize> {
        let hole = *self.holes.range(Block { size, address: 0 }..Block { size, address: usize::MAX }).next()?;
        self.holes.remove(&hole);
        Some(hole.address)
    }

    fn cut(&mut self, size: usize) -> Option<usize> {
        if self.uncut.len() < size {
            let region = map(REGION, REGION)?;
            self.uncut = region..region + REGION;
        }
        self.uncut.start += size;
        Some(self.uncut.start - size)
    }

    /// Whole regions go first, since that spares a system call for each of their blocks.
    ///
    /// # Safety
    /// Each block came from [`Regions::take`], and is not used again.
    unsafe fn give_back<'a>(&mut self, blocks: impl Iterator<Item = &'a Block> + Clone) {
        let regions = self.blocks.len();
        for block in blocks.clone() {
            // SAFETY: the caller gives the block up.
            unsafe { self.count_back(region_of(block.address)) };
        }
        if self.blocks.len() < regions {
            self.holes.retain(|hole| self.blocks.contains_key(&region_of(hole.address)));
        }
        let mut pierced = None;
        for block in blocks.filter(|block| self.blocks.contains_key(&region_of(block.address))) {
            let region = region_of(block.address);
            // SAFETY: the region is still mapped. Only the block's own pages lose their contents.
            unsafe {
                if pierced.replace(region) != Some(region) {
                    // The kernel would otherwise fill the holes again, to make huge pages.
                    advise(region..region + REGION, libc::MADV_NOHUGEPAGE);
                }
                advise(block.address..block.address + block.size, libc::MADV_DONTNEED);
            }
            self.holes.insert(*block);
        }
    }

    /// # Safety
    /// One of the region's blocks has been given up, and is not yet counted.
    unsafe fn count_back(&mut self, region: usize) {
        let out = self.blocks.get_mut(&region).expect("a block that is out has a region");
        *out -= 1;
        if *out == 0 {
            self.blocks.remove(&region);
            if self.uncut.end == region + REGION {
                self.uncut = 0..0;
            }
            // SAFETY: no block of the region is out, and none can be cut from it any more.
            unsafe { unmap(region..region + REGION) };
        }
    }
}

/// Maps `size` bytes at a multiple of `alignment`. Both are multiples of the page size.
fn map(size: usize, alignment: usize) -> Option<usize> {
    let length = size.checked_add(alignment)?;
    let start = map_anywhere(length, libc::PROT_READ | libc::PROT_WRITE)?;
    // The highest fit adjoins the previous mapping, and the kernel then counts the two as one.
    let address = (start + alignment) / alignment * alignment;
    // SAFETY: all these ranges lie in the two new mappings, and the advice does not change any contents.
    unsafe {
        let Some(spare) = map_anywhere(SPARE, libc::PROT_NONE) else {
            unmap(start..start + length);
            return None;
        };
        unmap(spare..spare + SPARE);
        unmap(start..address);
        unmap(address + size..start + length);
        advise(address..address + size, libc::MADV_HUGEPAGE);
    }
    Some(address)
}

fn map_anywhere(length: usize, access: c_int) -> Option<usize> {
    // SAFETY: the kernel picks an unused address.
    let start = unsafe { libc::mmap(ptr::null_mut(), length, access, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0) };
    (start != libc::MAP_FAILED).then_some(start as usize)
}

/// # Safety
/// The range is whole pages of one of our mappings, and is not used again.
unsafe fn unmap(range: Range<usize>) {
    if !range.is_empty() {
        // SAFETY: the caller makes the same promise.
        unsafe { libc::munmap(range.start as *mut c_void, range.len()) };
    }
}

/// Gives advice for the pages that lie wholly in a range.
///
/// # Safety
/// The range is in one of our mappings. If the advice discards contents, nobody needs them.
unsafe fn advise(range: Range<usize>, advice: c_int) {
    // SAFETY: the query has no preconditions.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let pages = range.start.next_multiple_of(page)..range.end / page * page;
    if !pages.is_empty() {
        // SAFETY: the caller answers for the range, which holds these pages.
        unsafe { libc::madvise(pages.start as *mut c_void, pages.len(), advice) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hole_is_used_again_and_a_region_goes_with_its_last_block() {
        let mut regions = Regions { uncut: 0..0, blocks: BTreeMap::new(), holes: BTreeSet::new() };
        let size = REGION / 8;
        let blocks: Vec<_> = (0..9).map(|_| Block { size, address: regions.take(size).unwrap() }).collect();
        assert_eq!(regions.blocks.len(), 2);
        // SAFETY: each block is given back once for each time that it was taken, and none is ever used.
        unsafe {
            regions.give_back(blocks[3..4].iter());
            assert_eq!(regions.take(size), Some(blocks[3].address));
            regions.give_back(blocks[1..].iter());
            assert_eq!((regions.blocks.len(), regions.holes.len(), regions.uncut.len()), (1, 7, 0));
            regions.give_back(blocks[..1].iter());
        }
        assert!(regions.blocks.is_empty() && regions.holes.is_empty());
    }
}
