//! The native methods of `RustRuntime`: process-wide settings.

use jni::EnvUnowned;
use jni::objects::{JClass, JString};
use jni::sys::jint;
use nd4j_core::Device;

use crate::guard::{guard, guard_with_env};

/// The most threads that one op uses.
#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustRuntime_threads(mut env: EnvUnowned, _: JClass) -> jint {
    guard(&mut env, || Ok(nd4j_cpu::threads() as jint))
}

/// Sets the most threads that one op uses.
#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustRuntime_setThreads(mut env: EnvUnowned, _: JClass, count: jint) {
    guard(&mut env, || {
        nd4j_cpu::set_threads(count.max(1) as usize);
        Ok(())
    })
}

/// The library's version and a GPU, or the CPU if `gpu` is negative.
#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustRuntime_describe<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    gpu: jint,
) -> JString<'local> {
    guard_with_env(&mut env, |env| {
        let device: &dyn Device = if gpu < 0 { nd4j_cpu::device() } else { nd4j_cuda::device(gpu as usize)? };
        let description = format!("nd4j-rust {} on {}", env!("CARGO_PKG_VERSION"), device.describe());
        Ok(env.new_string(description)?)
    })
}
