//! The native methods of `RustNativeOps`: what `NativeOps` needs beside ops, memory and npy.

use jni::EnvUnowned;
use jni::objects::{JClass, JLongArray};
use jni::sys::{jfloat, jint, jlong};
use nd4j_core::RandomState;
use nd4j_cuda::Event;
use nd4j_host::shape_info;

use crate::arrays::{long_array, longs};
use crate::cuda::device;
use crate::guard::{guard, guard_with_env};

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNativeOps_decodeShape<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    info: JLongArray,
) -> JLongArray<'local> {
    guard_with_env(&mut env, |env| {
        let decoded = shape_info::decode(&longs(env, &info)?)?;
        long_array(env, &[decoded.dtype.code(), decoded.extent as jlong])
    })
}

fn state(root: jlong, node: jlong) -> RandomState {
    RandomState { root: root as u64, node: node as u64 }
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNativeOps_intAt(
    mut env: EnvUnowned,
    _: JClass,
    root: jlong,
    node: jlong,
    index: jlong,
) -> jint {
    guard(&mut env, || Ok(state(root, node).int(index as u64)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNativeOps_longAt(
    mut env: EnvUnowned,
    _: JClass,
    root: jlong,
    node: jlong,
    index: jlong,
) -> jlong {
    guard(&mut env, || Ok(state(root, node).long(index as u64)))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNativeOps_floatAt(
    mut env: EnvUnowned,
    _: JClass,
    root: jlong,
    node: jlong,
    index: jlong,
) -> jfloat {
    guard(&mut env, || Ok(state(root, node).uniform(index as u64)))
}

/// The handle is a boxed [`Event`].
#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNativeOps_createEvent(
    mut env: EnvUnowned,
    _: JClass,
    gpu: jint,
) -> jlong {
    guard(&mut env, || Ok(Box::into_raw(Box::new(Event::new(device(gpu)?)?)) as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNativeOps_recordEvent(mut env: EnvUnowned, _: JClass, event: jlong) {
    // SAFETY: Java's `Event` passes its own box, under a lock that keeps it from being destroyed meanwhile.
    guard(&mut env, || Ok(unsafe { &*(event as *const Event) }.record()?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNativeOps_awaitEvent(mut env: EnvUnowned, _: JClass, event: jlong) {
    // SAFETY: as for `recordEvent`.
    guard(&mut env, || Ok(unsafe { &*(event as *const Event) }.wait()?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNativeOps_destroyEvent(mut env: EnvUnowned, _: JClass, event: jlong) {
    guard(&mut env, || {
        // SAFETY: Java's `Event` gives up its box once, and forgets it.
        drop(unsafe { Box::from_raw(event as *mut Event) });
        Ok(())
    })
}
