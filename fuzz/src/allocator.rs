//! The allocator of every program here. It makes two kinds of fault show on small arrays: a size that an argument
//! drives without bound, and a read of memory that was never written.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicU8, Ordering};

use nd4j_core::reclaim::{Owner, set_owner};

/// Far more than any generated array takes. A fallible allocation beyond it is a clean error; any other aborts.
const MOST_BYTES: usize = 16 << 20;

static FILLING: AtomicU8 = AtomicU8::new(0xff);

#[global_allocator]
static ALLOCATOR: Strict = Strict;

struct Strict;

/// Sets the byte that new memory holds. Blocks that the CPU device reuses hold what earlier calls left.
pub(crate) fn fill_new_memory_with(byte: u8) {
    FILLING.store(byte, Ordering::Relaxed);
}

/// Extends the limit to the large blocks that the CPU device maps by itself.
pub(crate) fn limit_device_memory() {
    set_owner(&Strict);
}

impl Owner for Strict {
    fn make_room(&self, _failures: usize) -> bool {
        false
    }

    fn admits(&self, bytes: usize) -> bool {
        bytes <= MOST_BYTES
    }
}

// SAFETY: every block is the system allocator's, and null is a lawful answer to any request.
unsafe impl GlobalAlloc for Strict {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > MOST_BYTES {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller promises a size other than zero.
        let block = unsafe { System.alloc(layout) };
        if !block.is_null() {
            // SAFETY: the block has this size.
            unsafe { block.write_bytes(FILLING.load(Ordering::Relaxed), layout.size()) };
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises that `alloc` gave this block for this layout.
        unsafe { System.dealloc(block, layout) }
    }
}
