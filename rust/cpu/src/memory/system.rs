//! Blocks from the system's allocator.

use std::alloc::{Layout, alloc, dealloc};

use super::Block;

#[inline]
fn layout(size: usize) -> Option<Layout> {
    // The allocator is several times slower when asked for more than its own alignment.
    Layout::from_size_align(size.max(1), if size < 1024 { 16 } else { 64 }).ok()
}

#[inline]
pub(super) fn take(size: usize) -> Option<usize> {
    // SAFETY: `layout` never gives size zero.
    let block = unsafe { alloc(layout(size)?) };
    (!block.is_null()).then_some(block as usize)
}

/// # Safety
/// Each block came from [`take`], and is not used again.
#[inline]
pub(super) unsafe fn give_back(blocks: &[Block]) {
    for block in blocks {
        if let Some(layout) = layout(block.size) {
            // SAFETY: the block was allocated with this layout, and the caller gives it up.
            unsafe { dealloc(block.address as *mut u8, layout) };
        }
    }
}
