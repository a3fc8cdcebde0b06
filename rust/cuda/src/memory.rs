//! Device memory, from the driver's stream-ordered pool.
//!
//! Even that pool takes a microsecond or so for a call, so small blocks are kept here by size. All work is on one
//! stream, so whoever takes a freed block is in line behind its last user.

use std::collections::HashMap;
use std::mem;

use cudarc::driver::sys::{self, CUresult};
use nd4j_core::{DType, Error, Layout, Result, View, reclaim};
use parking_lot::Mutex;

use crate::Cuda;
use crate::driver::{Handle, check, query};

/// Sizes are rounded up to the widest load.
const GRANULE: usize = 16;

/// Work on a larger block hides the driver's time.
const LARGEST_KEPT: usize = 1 << 20;

/// When the kept blocks exceed this, all go back to the pool, and those of sizes still in use soon return.
const MOST_KEPT_BYTES: usize = 64 << 20;

/// The least that a block takes of the driver's pool.
const DRIVER_GRANULE: usize = 512;

/// A device's memory, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    /// What no process holds, and what this one keeps for reuse.
    pub free: usize,
    pub total: usize,
}

#[derive(Default)]
struct Kept {
    blocks: HashMap<usize, Vec<usize>>,
    bytes: usize,
}

pub(crate) struct Allocator {
    pool: Handle<sys::CUmemPoolHandle_st>,
    kept: Mutex<Kept>,
}

impl Allocator {
    pub(crate) fn new(device: sys::CUdevice) -> Result<Allocator> {
        const DOING: &str = "setting up the memory pool";
        // By default the pool gives its memory back to the system at every synchronisation.
        let (attribute, mut threshold) = (sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, u64::MAX);
        // SAFETY: the query stores its value, and the attribute is a `u64`.
        unsafe {
            let pool = query(DOING, |pool| sys::cuDeviceGetDefaultMemPool(pool, device))?;
            check(DOING, sys::cuMemPoolSetAttribute(pool, attribute, (&raw mut threshold).cast()))?;
            Ok(Allocator { pool: Handle(pool), kept: Mutex::default() })
        }
    }
}

fn block_size(bytes: usize) -> usize {
    bytes.max(1).next_multiple_of(GRANULE)
}

impl Cuda {
    /// How much memory there is. SameDiff asks several times in each step, so it neither waits nor empties the pool.
    pub fn memory(&self) -> Result<Memory> {
        use sys::CUmemPool_attribute::{CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, CU_MEMPOOL_ATTR_USED_MEM_CURRENT};
        const DOING: &str = "measuring memory";
        self.bind()?;
        let (mut free, mut total) = (0, 0);
        // SAFETY: the device is bound, each call stores its values, and both attributes are 64 bits wide.
        let (reserved, used): (usize, usize) = unsafe {
            check(DOING, sys::cuMemGetInfo_v2(&mut free, &mut total))?;
            let pool = self.allocator.pool.0;
            let bytes = |which| query(DOING, |value: *mut usize| sys::cuMemPoolGetAttribute(pool, which, value.cast()));
            (bytes(CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT)?, bytes(CU_MEMPOOL_ATTR_USED_MEM_CURRENT)?)
        };
        let unused = reserved.saturating_sub(used) + self.allocator.kept.lock().bytes;
        Ok(Memory { free: total.min(free + unused), total })
    }

    /// A row-major view of new memory. It may be dropped as soon as the kernels that use it are queued.
    pub(crate) fn scratch(&self, dtype: DType, shape: &[usize]) -> Result<View> {
        View::allocate(self.forever()?, dtype, Layout::row_major(shape)?)
    }

    pub(crate) fn take_block(&self, bytes: usize) -> Result<usize> {
        if bytes > isize::MAX as usize {
            return Err(Error::OutOfMemory { bytes });
        }
        let size = block_size(bytes);
        if size <= LARGEST_KEPT {
            let mut kept = self.allocator.kept.lock();
            if let Some(address) = kept.blocks.get_mut(&size).and_then(Vec::pop) {
                kept.bytes -= size.max(DRIVER_GRANULE);
                return Ok(address);
            }
        }
        if let Some(address) = self.take_from_pool(size)? {
            return Ok(address);
        }
        reclaim::retry(bytes, || {
            self.trim()?;
            self.take_from_pool(size)
        })
    }

    /// Makes a call for which the driver itself may need memory, as it does to load or first launch a kernel. Dropped
    /// arrays may have filled the device, so a refusal is treated as an allocation's is.
    #[inline]
    pub(crate) fn with_room(&self, mut call: impl FnMut() -> CUresult) -> CUresult {
        const FULL: CUresult = CUresult::CUDA_ERROR_OUT_OF_MEMORY;
        match call() {
            FULL => reclaim::retry(0, || self.trim().map(|()| Some(call()).filter(|&status| status != FULL)))
                .unwrap_or(FULL),
            status => status,
        }
    }

    fn take_from_pool(&self, size: usize) -> Result<Option<usize>> {
        let mut address = 0;
        // SAFETY: the pointer is to our own variable. The pool is named, since another library may have made its own
        // the device's current one, and a default pool is never destroyed.
        match unsafe { sys::cuMemAllocFromPoolAsync(&mut address, size, self.allocator.pool.0, self.bind()?) } {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Ok(None),
            status => check("allocating", status).map(|()| Some(address as usize)),
        }
    }

    /// # Safety
    /// `address` came from `take_block(bytes)`, and no work that is queued from now on uses it.
    pub(crate) unsafe fn return_block(&self, address: usize, bytes: usize) -> Result {
        let size = block_size(bytes);
        if size > LARGEST_KEPT {
            // SAFETY: the free is in line behind the block's last user.
            return check("freeing", unsafe { sys::cuMemFreeAsync(address as u64, self.bind()?) });
        }
        let mut kept = self.allocator.kept.lock();
        kept.blocks.entry(size).or_default().push(address);
        kept.bytes += size.max(DRIVER_GRANULE);
        let full = kept.bytes > MOST_KEPT_BYTES;
        drop(kept);
        if full { self.return_kept() } else { Ok(()) }
    }

    fn return_kept(&self) -> Result {
        let (stream, kept) = (self.bind()?, mem::take(&mut *self.allocator.kept.lock()));
        for address in kept.blocks.into_values().flatten() {
            // SAFETY: a kept block has no owner, and the free is in line behind its last user.
            check("freeing", unsafe { sys::cuMemFreeAsync(address as u64, stream) })?;
        }
        Ok(())
    }

    /// Gives all unused memory back to the system.
    fn trim(&self) -> Result {
        self.return_kept()?;
        self.wait()?;
        // SAFETY: a device's default pool is never destroyed.
        check("trimming the memory pool", unsafe { sys::cuMemPoolTrimTo(self.allocator.pool.0, 0) })
    }
}
