//! Calling the driver. Only functions that CUDA 12.0 has may be called, since cudarc panics on a missing one.

use std::mem::MaybeUninit;

use cudarc::driver::sys::CUresult;
use nd4j_core::{Error, Result};

/// Turns a driver's status into an error that says what we were `doing`.
#[inline]
pub(crate) fn check(doing: &str, status: CUresult) -> Result {
    match status {
        CUresult::CUDA_SUCCESS => Ok(()),
        _ => Err(Error::Device(format!("CUDA failed while {doing}: {status:?}"))),
    }
}

/// The value that a driver function stores through a pointer.
///
/// # Safety
/// `call` writes the value whenever it succeeds.
pub(crate) unsafe fn query<T>(doing: &str, call: impl FnOnce(*mut T) -> CUresult) -> Result<T> {
    let mut value = MaybeUninit::uninit();
    check(doing, call(value.as_mut_ptr()))?;
    // SAFETY: the call succeeded.
    Ok(unsafe { value.assume_init() })
}

/// One of the driver's opaque pointers. They are never destroyed.
pub(crate) struct Handle<T>(pub(crate) *mut T);

// SAFETY: the driver's objects may be used from any thread, and we never look inside them.
unsafe impl<T> Send for Handle<T> {}

// SAFETY: the driver locks its own objects.
unsafe impl<T> Sync for Handle<T> {}
