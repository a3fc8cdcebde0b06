//! The native methods of `RustMemory`: host memory for Java's buffers and workspaces.

use std::fs::OpenOptions;

use jni::EnvUnowned;
use jni::objects::{JClass, JString};
use jni::sys::{jboolean, jlong};
use memmap2::MmapRaw;

use crate::guard::{Failure, guard, guard_with_env};
use crate::owner;

/// The address of a new block that Java has found to be within its limits, or 0 if collecting made no room for it.
#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustMemory_allocate(
    mut env: EnvUnowned,
    _: JClass,
    bytes: jlong,
    zeroed: jboolean,
) -> jlong {
    guard(&mut env, || {
        let Ok(address) = owner::already_admitted(|| nd4j_cpu::device().allocate(bytes as usize)) else { return Ok(0) };
        if zeroed {
            // SAFETY: the block is new, and this many bytes long.
            unsafe { nd4j_cpu::zero(address, bytes as usize) };
        }
        Ok(address as jlong)
    })
}

/// The bytes that have ever been taken from the system because no block of their size was kept.
#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustMemory_freshBytes(mut env: EnvUnowned, _: JClass) -> jlong {
    guard(&mut env, || Ok(nd4j_cpu::fresh_bytes() as jlong))
}

/// Gives blocks that are kept for reuse back to the system, until at most `bytes` are left.
#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustMemory_shrinkCache(mut env: EnvUnowned, _: JClass, bytes: jlong) {
    guard(&mut env, || {
        nd4j_cpu::shrink_cache(bytes.max(0) as usize);
        Ok(())
    })
}

/// Names the class that has the limits and the collector.
#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustMemory_setOwner<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    heap: JClass<'local>,
) {
    guard_with_env(&mut env, |env| Ok(owner::install(env, &heap)?))
}

/// # Safety
/// `address` came from `allocate` with this size, and is not used again.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_org_nd4j_nativeblas_RustMemory_free(
    mut env: EnvUnowned,
    _: JClass,
    address: jlong,
    bytes: jlong,
) {
    guard(&mut env, || {
        // SAFETY: the caller makes the same promise.
        unsafe { nd4j_cpu::device().free(address as usize, bytes as usize) };
        Ok(())
    })
}

/// # Safety
/// The range is writable, and nothing else uses it during the call.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_org_nd4j_nativeblas_RustMemory_zero(
    mut env: EnvUnowned,
    _: JClass,
    address: jlong,
    bytes: jlong,
) {
    guard(&mut env, || {
        // SAFETY: the caller makes the same promise.
        unsafe { nd4j_cpu::zero(address as usize, bytes as usize) };
        Ok(())
    })
}

/// Maps a whole file for reading and writing. The handle is a boxed [`MmapRaw`].
#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustMemory_map<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    path: JString<'local>,
) -> jlong {
    guard_with_env(&mut env, |env| {
        let path = path.try_to_string(env)?;
        let mapping = OpenOptions::new().read(true).write(true).open(&path).and_then(|file| MmapRaw::map_raw(&file));
        let mapping = mapping.map_err(|cause| Failure::runtime(format!("cannot map {path}: {cause}")))?;
        Ok(Box::into_raw(Box::new(mapping)) as jlong)
    })
}

/// # Safety
/// `mapping` came from `map`, and has not been unmapped.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_org_nd4j_nativeblas_RustMemory_mappedAddress(
    mut env: EnvUnowned,
    _: JClass,
    mapping: jlong,
) -> jlong {
    // SAFETY: the handle is a live box.
    guard(&mut env, || Ok(unsafe { &*(mapping as *const MmapRaw) }.as_mut_ptr() as jlong))
}

/// # Safety
/// `mapping` came from `map`, and neither it nor its memory is used again.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_org_nd4j_nativeblas_RustMemory_unmap(mut env: EnvUnowned, _: JClass, mapping: jlong) {
    guard(&mut env, || {
        // SAFETY: the handle is a live box, which the caller gives up.
        drop(unsafe { Box::from_raw(mapping as *mut MmapRaw) });
        Ok(())
    })
}
