//! The JNI exports: the native methods of the classes in `org.nd4j.nativeblas`, each behind the guard.
//!
//! Most modules hold the methods of one class. They stand on `guard`, on `frame`, which decodes an op's call, on
//! `constants`, which keeps small inputs on a GPU, on `owner`, which asks the JVM for room, and on `arrays`.

mod arrays;
mod constants;
mod cuda;
mod dnn;
mod frame;
mod graph;
mod guard;
mod memory;
mod native_ops;
mod npy;
mod ops;
mod owner;
mod profile;
mod runtime;

use std::ffi::c_void;

use jni::sys::{JNI_VERSION_1_8, JavaVM, jint};

/// Called by the JVM when it loads the library.
#[unsafe(no_mangle)]
pub extern "system" fn JNI_OnLoad(_vm: *mut JavaVM, _reserved: *mut c_void) -> jint {
    guard::silence_panics();
    nd4j_profile::set_thread_namer(profile::java_thread_name);
    JNI_VERSION_1_8
}
