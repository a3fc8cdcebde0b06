//! The runtime's device, versions and errors.

use std::cell::Cell;

use super::Current;
use crate::memory::BLOCKS;
use crate::prelude::*;
use crate::table::entry::Reported;

/// CUDA 11.6.
pub(crate) const VERSION: i64 = 11_060;

/// The name and the description of each error that a call here can give.
const ERRORS: [(i32, &str, &str); 5] = [
    (0, "cudaSuccess", "no error"),
    (1, "cudaErrorInvalidValue", "invalid argument"),
    (2, "cudaErrorMemoryAllocation", "out of memory"),
    (719, "cudaErrorLaunchFailure", "unspecified launch failure"),
    (801, "cudaErrorNotSupported", "operation not supported"),
];

thread_local! {
    static LAST_ERROR: Cell<i64> = const { Cell::new(0) };
}

/// Remembers the status of a failed call, if it is the runtime's.
pub(crate) fn note_failure(call: &str, status: i64) {
    if call.starts_with("cuda") {
        LAST_ERROR.set(status);
    }
}

fn check_device(device: i32) -> Result {
    ensure!(device == 0, "device must be 0, but is {device}");
    Ok(())
}

fn error(code: i32) -> (i32, &'static str, &'static str) {
    const UNKNOWN: &str = "unrecognized error code";
    ERRORS.into_iter().find(|error| error.0 == code).unwrap_or((code, UNKNOWN, UNKNOWN))
}

calls!(
    /// JCuda's own, in each of its three classes. A level from `LOG_WARNING` up has Java print why a call failed.
    fn setLogLevel(_level: i32) {}

    fn cudaRuntimeGetVersion(version: Out) -> Result {
        version.set(VERSION)
    }

    fn cudaDriverGetVersion(version: Out) -> Result {
        version.set(VERSION)
    }

    fn cudaGetDeviceCount(count: Out) -> Result {
        count.set(1)
    }

    fn cudaGetDevice(device: Out) -> Result {
        device.set(0)
    }

    fn cudaSetDevice(device: i32) -> Result {
        check_device(device)
    }

    /// It stores the bytes of the device's name, which Java puts in the struct with the size of the memory.
    fn cudaGetDeviceProperties(current: Current, name: Out, device: i32) -> Result {
        check_device(device)?;
        let bytes: Vec<i32> = current.0.device().describe().bytes().map(i32::from).collect();
        name.set_first(name.0.words.len().saturating_sub(1), &bytes)
    }

    /// It checks the places, and Java fills them: that knows the host's memory on every platform.
    fn cudaMemGetInfo(free: Out, total: Out) -> Result {
        free.set(0)?;
        total.set(0)
    }

    fn cudaDeviceSynchronize(current: Current) -> Result {
        current.0.device().synchronise()
    }

    /// It frees what `cudaMalloc` gave, and leaves the GPU's context to ND4J, which shares it.
    fn cudaDeviceReset(current: Current) -> Result {
        let device = current.0.device();
        BLOCKS.write().retain(|_, block| block.device().gpu() != device.gpu());
        device.synchronise()
    }

    fn cudaGetLastError() -> Reported {
        Reported(LAST_ERROR.take())
    }

    fn cudaPeekAtLastError() -> Reported {
        Reported(LAST_ERROR.get())
    }

    fn cudaGetErrorName(code: i32) -> &'static str {
        error(code).1
    }

    fn cudaGetErrorString(code: i32) -> &'static str {
        error(code).2
    }
);
