//! The native methods of `RustCuda`: GPUs, and the memory in which Java keeps its buffers' twins.

use std::slice;

use jni::EnvUnowned;
use jni::objects::{JClass, JLongArray, JString};
use jni::sys::{jbyte, jint, jlong};
use nd4j_core::{DType, Device, Error, Layout, Result, View};
use nd4j_cuda::Cuda;
use nd4j_tensor::Tensor;

use crate::arrays::long_array;
use crate::guard::{guard, guard_with_env};

pub fn device(gpu: jint) -> Result<&'static Cuda> {
    nd4j_cuda::device(gpu as usize)
}

/// A range of a GPU's memory, as the widest integers whose size divides `grain`.
///
/// # Safety
/// The range must stay allocated while the tensor is used.
unsafe fn range(gpu: jint, address: jlong, bytes: jlong, grain: jlong) -> Result<Tensor> {
    let dtype = match grain.trailing_zeros() {
        0 => DType::I8,
        1 => DType::I16,
        2 => DType::I32,
        _ => DType::I64,
    };
    let layout = Layout::row_major(&[bytes as usize / dtype.size()])?;
    // SAFETY: the caller makes the same promise.
    Ok(Tensor::new(device(gpu)?, unsafe { View::borrowed(address as usize, bytes as usize, dtype, layout) }?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustCuda_count(mut env: EnvUnowned, _: JClass) -> jint {
    guard(&mut env, || Ok(nd4j_cuda::device_count()? as jint))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustCuda_describe<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    gpu: jint,
) -> JString<'local> {
    guard_with_env(&mut env, |env| Ok(env.new_string(device(gpu)?.describe())?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustCuda_capability(mut env: EnvUnowned, _: JClass, gpu: jint) -> jint {
    guard(&mut env, || Ok(device(gpu)?.capability() as jint))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustCuda_memory<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    gpu: jint,
) -> JLongArray<'local> {
    guard_with_env(&mut env, |env| {
        let memory = device(gpu)?.memory()?;
        long_array(env, &[memory.free as jlong, memory.total as jlong])
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustCuda_transfers<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    gpu: jint,
) -> JLongArray<'local> {
    guard_with_env(&mut env, |env| {
        let made = device(gpu)?.transfers();
        let counts = [made.uploads, made.uploaded_bytes, made.downloads, made.downloaded_bytes];
        long_array(env, &counts.map(|count| count as jlong))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustCuda_synchronise(mut env: EnvUnowned, _: JClass, gpu: jint) {
    guard(&mut env, || Ok(device(gpu)?.synchronise()?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustCuda_allocate(
    mut env: EnvUnowned,
    _: JClass,
    gpu: jint,
    bytes: jlong,
) -> jlong {
    guard(&mut env, || match device(gpu)?.allocate(bytes as usize) {
        Err(Error::OutOfMemory { .. }) => Ok(0),
        outcome => Ok(outcome? as jlong),
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustCuda_free(
    mut env: EnvUnowned,
    _: JClass,
    gpu: jint,
    address: jlong,
    bytes: jlong,
) {
    guard(&mut env, || {
        // SAFETY: `Twins` frees each block once, with the size that it asked for.
        unsafe { device(gpu)?.free(address as usize, bytes as usize) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustCuda_zero(
    mut env: EnvUnowned,
    _: JClass,
    gpu: jint,
    address: jlong,
    bytes: jlong,
) {
    // SAFETY: `Residency` passes a range of its own twin.
    guard(&mut env, || Ok(unsafe { range(gpu, address, bytes, address | bytes) }?.fill(0.0)?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustCuda_fill(
    mut env: EnvUnowned,
    _: JClass,
    gpu: jint,
    address: jlong,
    bytes: jlong,
    value: jbyte,
) {
    // SAFETY: `DeviceMemory` passes a range that it has found to lie in one of its blocks.
    guard(&mut env, || Ok(unsafe { range(gpu, address, bytes, 1) }?.fill(i64::from(value))?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustCuda_copy(
    mut env: EnvUnowned,
    _: JClass,
    gpu: jint,
    from: jlong,
    to: jlong,
    bytes: jlong,
) {
    guard(&mut env, || {
        // SAFETY: `GpuAccess` passes ranges of two storages' twins, and keeps both reachable until we return.
        let at = |address| unsafe { range(gpu, address, bytes, from | to | bytes) };
        Ok(at(to)?.assign(&at(from)?)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustCuda_upload(
    mut env: EnvUnowned,
    _: JClass,
    gpu: jint,
    from: jlong,
    to: jlong,
    bytes: jlong,
) {
    guard(&mut env, || {
        // SAFETY: `Residency` passes a range of its host bytes and the same range of their twin, under its lock.
        let (host, twin) =
            unsafe { (slice::from_raw_parts(from as *const i8, bytes as usize), range(gpu, to, bytes, 1)?) };
        Ok(twin.write(host)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustCuda_download(
    mut env: EnvUnowned,
    _: JClass,
    gpu: jint,
    from: jlong,
    to: jlong,
    bytes: jlong,
) {
    guard(&mut env, || {
        // SAFETY: as for `upload`.
        let (twin, host) =
            unsafe { (range(gpu, from, bytes, 1)?, slice::from_raw_parts_mut(to as *mut i8, bytes as usize)) };
        Ok(twin.read(host)?)
    })
}
