//! The library's handle, its versions and its statuses.

use crate::memory::Target;
use crate::prelude::*;
use crate::runtime::stream::Stream;
use crate::table::argument::Argument;
use crate::table::entry::{Object, kind};
use crate::table::frame::{Caller, Reader};

/// The release of cuDNN that JCudnn 11.6.1 was made for.
const VERSION: [i64; 3] = [8, 3, 2];

const STATUSES: [&str; 15] = [
    "CUDNN_STATUS_SUCCESS",
    "CUDNN_STATUS_NOT_INITIALIZED",
    "CUDNN_STATUS_ALLOC_FAILED",
    "CUDNN_STATUS_BAD_PARAM",
    "CUDNN_STATUS_INTERNAL_ERROR",
    "CUDNN_STATUS_INVALID_VALUE",
    "CUDNN_STATUS_ARCH_MISMATCH",
    "CUDNN_STATUS_MAPPING_ERROR",
    "CUDNN_STATUS_EXECUTION_FAILED",
    "CUDNN_STATUS_NOT_SUPPORTED",
    "CUDNN_STATUS_LICENSE_ERROR",
    "CUDNN_STATUS_RUNTIME_PREREQUISITE_MISSING",
    "CUDNN_STATUS_RUNTIME_IN_PROGRESS",
    "CUDNN_STATUS_RUNTIME_FP_OVERFLOW",
    "CUDNN_STATUS_VERSION_MISMATCH",
];

/// Whether tensor cores may be used. The device decides that by itself.
pub(crate) type MathType = Choice<4>;

choices!(
    /// Whether a NaN wins a comparison.
    #[derive(Default)]
    pub(crate) enum NanPropagation {
        #[default]
        Ignore = 0,
        Propagate = 1,
    }
);

impl NanPropagation {
    /// `x`, with `instead` in place of a NaN that is to be ignored.
    pub(crate) fn screen(self, x: Expr<'_>, instead: f64) -> Expr<'_> {
        match self {
            NanPropagation::Ignore => x.is_nan().select(instead, x),
            NanPropagation::Propagate => x,
        }
    }
}

/// What a `cudnnHandle_t` holds.
#[derive(Clone, Default)]
pub(crate) struct Context {
    stream: u64,
}

impl Descriptor for Context {
    const NAME: &str = "a cuDNN handle";
}

/// A live handle, as a call's way to the device.
#[derive(Clone, Copy)]
pub(crate) struct Handle<'a>(&'a dyn Caller);

impl<'a> Argument<'a> for Handle<'a> {
    type Parts<Rest> = (Object<{ kind::HANDLE }>, Rest);

    fn take(reader: &mut Reader<'a>) -> Result<Self> {
        Context::take(reader)?;
        Ok(Handle(reader.caller()))
    }
}

impl<'a> Handle<'a> {
    pub(crate) fn device(&self) -> &'static dyn Device {
        self.0.device()
    }

    /// What lies at an address that a descriptor has kept.
    pub(crate) fn memory_at(&self, name: &'static str, address: usize) -> Target<'a> {
        Target::at(name, self.0, address)
    }
}

calls!(
    fn cudnnGetVersion() -> i64 {
        VERSION[0] * 1000 + VERSION[1] * 100 + VERSION[2]
    }

    fn cudnnGetCudartVersion() -> i64 {
        crate::runtime::device::VERSION
    }

    fn cudnnGetProperty(property: usize, value: Out) -> Result {
        value.set(*VERSION.get(property).ok_or_else(|| invalid!("property is {property}, which names nothing"))?)
    }

    fn cudnnGetErrorString(status: i32) -> &'static str {
        STATUSES.get(status as usize).unwrap_or(&"CUDNN_UNKNOWN_STATUS")
    }

    /// It reports overflows of the persistent batch norm, whose arithmetic is not used here.
    fn cudnnQueryRuntimeError(_handle: Handle, status: Out, _mode: Choice<3>, _tag: Option<List>) -> Result {
        status.set(0)
    }

    fn cudnnCreate(handle: New<Context>) -> Result {
        handle.create_with(Context::default())
    }

    fn cudnnDestroy(handle: Slot<Context>) -> Result {
        handle.destroy()
    }

    fn cudnnSetStream(handle: Slot<Context>, stream: Slot<Stream>) -> Result {
        stream.optional()?;
        handle.update(|context| context.stream = stream.handle())
    }

    fn cudnnGetStream(handle: Context, stream: Out) -> Result {
        stream.set(handle.stream)
    }

    fn cudnnSetCallback(_mask: i32, _data: List, _callback: List) -> Result {
        unsupported("a callback for logging")
    }

    fn cudnnGetCallback(_mask: Get, _data: List, _callback: List) -> Result {
        unsupported("a callback for logging")
    }

    // These six compare the versions of cuDNN's separate libraries, which are one here.
    fn cudnnOpsInferVersionCheck() -> Result {
        Ok(())
    }

    fn cudnnOpsTrainVersionCheck() -> Result {
        Ok(())
    }

    fn cudnnCnnInferVersionCheck() -> Result {
        Ok(())
    }

    fn cudnnCnnTrainVersionCheck() -> Result {
        Ok(())
    }

    fn cudnnAdvInferVersionCheck() -> Result {
        Ok(())
    }

    fn cudnnAdvTrainVersionCheck() -> Result {
        Ok(())
    }
);
