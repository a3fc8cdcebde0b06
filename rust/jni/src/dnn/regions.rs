//! The memory that Java lends to one of cuDNN's calls: arrays' elements on the device, and Java's own arrays and
//! direct buffers on the host.

use std::{ptr, slice};

use jni::sys::{JNIEnv, jobjectArray};
use nd4j_core::{DType, Device, Error, Layout, Result, View, ensure, invalid};
use nd4j_cuda::Cuda;
use nd4j_dnn::table::frame::Caller;
use nd4j_tensor::Tensor;

use crate::constants::constant;

/// The kinds of region, as `CudnnFrame` numbers them.
const ON_DEVICE: usize = 0;
/// A small input of a GPU's call, which is still on the host.
const SMALL_INPUT: usize = 1;
const JAVA_ARRAY: usize = 2;
const DIRECT_BUFFER: usize = 3;
const READ_ONLY_BUFFER: usize = 4;

/// The kind; the address by which calls know it; where it starts, in memory or in its Java object; and its bytes.
type Region = [usize; 4];

pub(super) struct Regions<'a> {
    env: *mut JNIEnv,
    gpu: Option<&'static Cuda>,
    regions: &'a [Region],
    /// The Java object of each region on the host, at that region's position.
    hosts: jobjectArray,
}

impl<'a> Regions<'a> {
    /// # Safety
    /// `env` must be this thread's. Each region must be true to its kind, and stay valid for as long as the result or
    /// any tensor from it is used.
    pub(super) unsafe fn new(env: *mut JNIEnv, gpu: i32, words: &'a [i64], hosts: jobjectArray) -> Result<Regions<'a>> {
        let gpu = usize::try_from(gpu).ok().map(nd4j_cuda::device).transpose()?;
        Ok(Regions { env, gpu, regions: bytemuck::cast_slice(words), hosts })
    }

    #[inline]
    fn region(&self, region: usize, kinds: &[usize]) -> Result<Region> {
        let found = self.regions.get(region).filter(|[kind, ..]| kinds.contains(kind));
        found.copied().ok_or_else(|| invalid!("the memory is read-only, or is not of the kind that the call needs"))
    }

    /// Gives `copy` the address of `count` bytes of a region on the host, from `start` on. It must not call the JVM.
    fn on_host(
        &self,
        region: usize,
        kinds: &[usize],
        start: usize,
        count: usize,
        copy: impl FnOnce(*mut u8),
    ) -> Result {
        let [kind, _, offset, bytes] = self.region(region, kinds)?;
        ensure!(start.saturating_add(count) <= bytes, "{count} bytes from {start} lie outside the host's {bytes}");
        if count == 0 {
            return Ok(());
        }
        // SAFETY: the environment is this thread's. The object at this position is a primitive array or a direct
        // buffer, as its kind says, and has `offset + bytes` bytes. Nothing calls the JVM while the array is held.
        unsafe {
            let jni = &(**self.env).v1_4;
            let object = (jni.GetObjectArrayElement)(self.env, self.hosts, region as i32);
            let first = match kind {
                JAVA_ARRAY => (jni.GetPrimitiveArrayCritical)(self.env, object, ptr::null_mut()),
                _ => (jni.GetDirectBufferAddress)(self.env, object),
            };
            if !first.is_null() {
                copy(first.cast::<u8>().add(offset + start));
                if kind == JAVA_ARRAY {
                    (jni.ReleasePrimitiveArrayCritical)(self.env, object, first, 0);
                }
            }
            (jni.DeleteLocalRef)(self.env, object);
            if first.is_null() { Err(Error::OutOfMemory { bytes }) } else { Ok(()) }
        }
    }
}

impl Caller for Regions<'_> {
    fn device(&self) -> &'static dyn Device {
        match self.gpu {
            Some(gpu) => gpu,
            None => nd4j_cpu::device(),
        }
    }

    fn tensor(&self, region: usize, dtype: DType, shape: &[usize], strides: &[isize]) -> Result<Tensor> {
        let [kind, _, address, bytes] = self.region(region, &[ON_DEVICE, SMALL_INPUT])?;
        // SAFETY: the maker of `self` vouched for the region, and no call keeps a view of a lent array.
        let view = unsafe { View::borrowed(address, bytes, dtype, Layout::new(shape, strides, 0)?) }?;
        if let (Some(gpu), SMALL_INPUT) = (self.gpu, kind) {
            // SAFETY: as above; a region of this kind is on the host.
            let contents = unsafe { slice::from_raw_parts(address as *const u8, bytes) };
            return Ok(Tensor::new(gpu, constant(gpu, contents, &view)?));
        }
        Ok(Tensor::new(self.device(), view))
    }

    fn region_at(&self, address: usize) -> Option<(usize, usize)> {
        let matching =
            self.regions.iter().enumerate().filter(|(_, [kind, key, ..])| *kind == ON_DEVICE && *key == address);
        matching.map(|(region, &[.., bytes])| (region, bytes)).max_by_key(|&(_, bytes)| bytes)
    }

    fn read(&self, region: usize, start: usize, bytes: &mut [u8]) -> Result {
        let (kinds, count) = ([JAVA_ARRAY, DIRECT_BUFFER, READ_ONLY_BUFFER], bytes.len());
        // SAFETY: `on_host` gives that many bytes, and the slice is Rust's own.
        self.on_host(region, &kinds, start, count, |from| unsafe {
            from.copy_to_nonoverlapping(bytes.as_mut_ptr(), count)
        })
    }

    fn write(&self, region: usize, start: usize, bytes: &[u8]) -> Result {
        let (kinds, count) = ([JAVA_ARRAY, DIRECT_BUFFER], bytes.len());
        // SAFETY: as for `read`.
        self.on_host(region, &kinds, start, count, |to| unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), count) })
    }
}
