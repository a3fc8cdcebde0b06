//! The library that JCuda, JCublas2 and JCudnn each load under their own name. It has no native methods: it asks Java
//! to bind those classes to the one main library.
//!
//! JCuda copies it to the temporary folder and never refreshes the copy. So it knows nothing of a release but the name
//! of one method, which must not change.
//!
//! JCuda has one name for the library of glibc and of musl. The `stub` profile builds it without `std`, so that it
//! calls neither and loads on both.

#![cfg_attr(panic = "abort", no_std)]

use core::ffi::c_void;
use core::ptr;

use jni_sys::{JNI_ERR, JNI_OK, JNI_VERSION_1_8, JNIEnv, JavaVM, jint};

/// Calls `JCudaBinding.bind()`. Any exception is left pending, for `System.load` to throw.
///
/// # Safety
/// Only the JVM may call this, as it loads the library.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn JNI_OnLoad(vm: *mut JavaVM, _reserved: *mut c_void) -> jint {
    let mut env: *mut JNIEnv = ptr::null_mut();
    // SAFETY: the JVM calls this on an attached thread, and each result is checked before it is used.
    unsafe {
        if ((**vm).v1_2.GetEnv)(vm, (&raw mut env).cast(), JNI_VERSION_1_8) != JNI_OK {
            return JNI_ERR;
        }
        let jni = &(**env).v1_2;
        let class = (jni.FindClass)(env, c"org/nd4j/nativeblas/JCudaBinding".as_ptr());
        if class.is_null() {
            return JNI_ERR;
        }
        let bind = (jni.GetStaticMethodID)(env, class, c"bind".as_ptr(), c"()V".as_ptr());
        if bind.is_null() {
            return JNI_ERR;
        }
        (jni.CallStaticVoidMethodA)(env, class, bind, ptr::null());
        if (jni.ExceptionCheck)(env) { JNI_ERR } else { JNI_VERSION_1_8 }
    }
}

/// Nothing here can panic, but a library without `std` must name a handler.
#[cfg(panic = "abort")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
