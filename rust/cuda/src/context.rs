//! Finding and opening devices.

use std::ffi::CStr;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use nd4j_core::{Error, Result};
use once_cell::sync::OnceCell;

use crate::driver::{Handle, check, query};
use crate::fault::Faults;
use crate::memory::Allocator;
use crate::transfer::Staging;

/// Each kernel has room for a handle on this many devices.
pub(crate) const MOST_DEVICES: usize = 16;

/// CUDA 12.0, which came with driver 525, and is the first to read our PTX.
const OLDEST_DRIVER: i32 = 12_000;

/// Turing.
const OLDEST_CAPABILITY: u32 = 75;

/// One GPU.
pub struct Cuda {
    pub(crate) ordinal: usize,
    pub(crate) name: String,
    /// The compute capability, times ten.
    pub(crate) capability: u32,
    pub(crate) multiprocessors: usize,
    /// The shared memory that a block can have if its kernel asks.
    pub(crate) most_shared_bytes: usize,
    pub(crate) allocator: Allocator,
    pub(crate) staging: Staging,
    pub(crate) faults: Faults,
    context: Handle<sys::CUctx_st>,
    stream: Handle<sys::CUstream_st>,
}

/// The number of GPUs, or an error that says why there are none.
pub fn device_count() -> Result<usize> {
    static COUNT: OnceCell<usize> = OnceCell::new();
    COUNT.get_or_try_init(start_driver).copied()
}

/// The GPU with this number, which is opened on first use.
pub fn device(ordinal: usize) -> Result<&'static Cuda> {
    static DEVICES: [OnceCell<Cuda>; MOST_DEVICES] = [const { OnceCell::new() }; MOST_DEVICES];
    let count = device_count()?;
    if ordinal >= count {
        return Err(Error::Device(format!("there is no CUDA device {ordinal}: the driver has {count}, from 0")));
    }
    DEVICES[ordinal].get_or_try_init(|| Cuda::open(ordinal))
}

fn start_driver() -> Result<usize> {
    let unavailable = |why: &str| Err(Error::Device(format!("CUDA is not available: {why}")));
    // SAFETY: loading NVIDIA's driver runs only its own initialisers. It is known to be there before any other call,
    // and each query stores its value.
    unsafe {
        if !sys::is_culib_present() {
            return unavailable("no NVIDIA driver is installed (libcuda was not found)");
        }
        match sys::cuInit(0) {
            CUresult::CUDA_ERROR_NO_DEVICE => return unavailable("the NVIDIA driver finds no GPU"),
            status => check("starting the driver", status)?,
        }
        if query("reading the driver's version", |version| sys::cuDriverGetVersion(version))? < OLDEST_DRIVER {
            return unavailable("the NVIDIA driver is older than version 525");
        }
        Ok((query("counting devices", |count| sys::cuDeviceGetCount(count))? as usize).min(MOST_DEVICES))
    }
}

impl Cuda {
    fn open(ordinal: usize) -> Result<Cuda> {
        const DOING: &str = "opening a device";
        // SAFETY: the driver has started, each query stores its value, and the name's buffer keeps its last zero.
        unsafe {
            let device = query(DOING, |device| sys::cuDeviceGet(device, ordinal as i32))?;
            let attribute = |which| query(DOING, |value| sys::cuDeviceGetAttribute(value, which, device));
            let mut name = [0; 256];
            check(DOING, sys::cuDeviceGetName(name.as_mut_ptr(), name.len() as i32 - 1, device))?;
            let name = CStr::from_ptr(name.as_ptr()).to_string_lossy().into_owned();
            let major = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
            let minor = attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
            let capability = (10 * major + minor) as u32;
            let unfit = |why: &str| Err(Error::Device(format!("CUDA device {ordinal} ({name}) {why}")));
            if capability < OLDEST_CAPABILITY {
                return unfit(&format!("has compute capability {major}.{minor}, but 7.5 or later is needed"));
            }
            if attribute(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? == 0 {
                return unfit("does not support stream-ordered memory pools");
            }
            let context = query(DOING, |context| sys::cuDevicePrimaryCtxRetain(context, device))?;
            check(DOING, sys::cuCtxSetCurrent(context))?;
            let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
            Ok(Cuda {
                ordinal,
                name,
                capability,
                multiprocessors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize,
                most_shared_bytes: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
                    as usize,
                allocator: Allocator::new(device)?,
                staging: Staging::new()?,
                faults: Faults::default(),
                context: Handle(context),
                stream: Handle(query(DOING, |stream| sys::cuStreamCreate(stream, flags))?),
            })
        }
    }

    /// This device's number.
    pub fn ordinal(&self) -> usize {
        self.ordinal
    }

    /// The compute capability, times ten.
    pub fn capability(&self) -> u32 {
        self.capability
    }

    /// The number of multiprocessors.
    pub fn multiprocessors(&self) -> usize {
        self.multiprocessors
    }

    /// Makes this device the calling thread's, and returns its stream.
    ///
    /// The driver is told each time, since other libraries in the process may have changed the thread's context.
    #[inline]
    pub(crate) fn bind(&self) -> Result<sys::CUstream> {
        // SAFETY: the context is never released.
        check("binding a device to a thread", unsafe { sys::cuCtxSetCurrent(self.context.0) })?;
        Ok(self.stream.0)
    }

    /// The number of blocks of 256 threads that fills the device.
    pub(crate) fn blocks_at_once(&self) -> usize {
        8 * self.multiprocessors
    }

    /// Waits for all queued work.
    pub(crate) fn wait(&self) -> Result {
        // SAFETY: the stream is never destroyed.
        check("running queued work", unsafe { sys::cuStreamSynchronize(self.bind()?) })
    }

    /// This device for as long as the process lives, which views of its memory need.
    pub(crate) fn forever(&self) -> Result<&'static Cuda> {
        device(self.ordinal)
    }
}
