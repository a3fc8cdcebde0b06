//! Copies between host and device.
//!
//! A copy from ordinary host memory may wait for all queued work. So uploads pass through a ring of pinned memory, and
//! wait only if the stream is a whole ring behind.

use std::ptr;

use cudarc::driver::sys;
use nd4j_core::Result;
use parking_lot::Mutex;

use crate::Cuda;
use crate::driver::{Handle, check, query};

const SEGMENTS: usize = 4;
const SEGMENT_BYTES: usize = 4 << 20;

/// Each upload starts on a cache line of its own.
const ALIGNMENT: usize = 64;

/// The copies that a device has made since it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Transfers {
    pub uploads: u64,
    pub uploaded_bytes: u64,
    pub downloads: u64,
    pub downloaded_bytes: u64,
}

struct Segment {
    memory: Handle<u8>,
    /// Happens when the last copy out of the segment is done.
    drained: Handle<sys::CUevent_st>,
}

struct Ring {
    segments: Vec<Segment>,
    current: usize,
    used: usize,
}

pub(crate) struct Staging {
    ring: Mutex<Ring>,
    transfers: Mutex<Transfers>,
}

impl Staging {
    /// The device must be bound.
    pub(crate) fn new() -> Result<Staging> {
        let flags = sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32;
        let segment = |_| {
            // SAFETY: the query stores its value.
            let drained = unsafe { query("creating an event", |event| sys::cuEventCreate(event, flags))? };
            Ok(Segment { memory: pinned(SEGMENT_BYTES)?, drained: Handle(drained) })
        };
        let segments = (0..SEGMENTS).map(segment).collect::<Result<_>>()?;
        Ok(Staging { ring: Mutex::new(Ring { segments, current: 0, used: 0 }), transfers: Mutex::default() })
    }
}

/// Host memory that the bound device can reach at the same address. It is never freed.
pub(crate) fn pinned<T>(bytes: usize) -> Result<Handle<T>> {
    let flags = sys::CU_MEMHOSTALLOC_DEVICEMAP;
    // SAFETY: the query stores its value.
    let memory = unsafe { query("pinning host memory", |host| sys::cuMemHostAlloc(host, bytes, flags))? };
    Ok(Handle(memory.cast()))
}

impl Ring {
    /// Room for up to a segment's `bytes`, which no queued copy reads.
    fn reserve(&mut self, bytes: usize, stream: sys::CUstream) -> Result<*mut u8> {
        if self.used + bytes > SEGMENT_BYTES {
            let next = (self.current + 1) % SEGMENTS;
            // SAFETY: the events and the stream are never destroyed.
            unsafe {
                check("uploading", sys::cuEventRecord(self.segments[self.current].drained.0, stream))?;
                check("uploading", sys::cuEventSynchronize(self.segments[next].drained.0))?;
            }
            (self.current, self.used) = (next, 0);
        }
        let room = self.segments[self.current].memory.0.wrapping_add(self.used);
        self.used += bytes.next_multiple_of(ALIGNMENT);
        Ok(room)
    }
}

impl Cuda {
    /// The copies between host and device so far.
    pub fn transfers(&self) -> Transfers {
        *self.staging.transfers.lock()
    }

    /// # Safety
    /// The device has room for `bytes` at `address`.
    pub(crate) unsafe fn write_bytes(&self, bytes: &[u8], address: usize) -> Result {
        let stream = self.bind()?;
        for (number, piece) in bytes.chunks(SEGMENT_BYTES).enumerate() {
            // Held until the copy is queued, so that the segment's event comes after it.
            let mut ring = self.staging.ring.lock();
            let (room, target) = (ring.reserve(piece.len(), stream)?, (address + number * SEGMENT_BYTES) as u64);
            // SAFETY: the ring has reserved this much, and keeps it until the copy is done.
            unsafe {
                ptr::copy_nonoverlapping(piece.as_ptr(), room, piece.len());
                check("uploading", sys::cuMemcpyHtoDAsync_v2(target, room.cast(), piece.len(), stream))?;
            }
        }
        let mut transfers = self.staging.transfers.lock();
        transfers.uploads += 1;
        transfers.uploaded_bytes += bytes.len() as u64;
        Ok(())
    }

    /// # Safety
    /// The device has as many bytes at `address`.
    pub(crate) unsafe fn read_bytes(&self, address: usize, bytes: &mut [u8]) -> Result {
        let (stream, host) = (self.bind()?, bytes.as_mut_ptr().cast());
        // SAFETY: `bytes` stays borrowed until the stream has finished the copy.
        check("downloading", unsafe { sys::cuMemcpyDtoHAsync_v2(host, address as u64, bytes.len(), stream) })?;
        self.wait()?;
        let mut transfers = self.staging.transfers.lock();
        transfers.downloads += 1;
        transfers.downloaded_bytes += bytes.len() as u64;
        Ok(())
    }
}
