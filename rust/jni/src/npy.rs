//! The native methods of `RustNpy`. Java opens a source, and for each array asks for its form, allocates, and has it
//! filled.

use std::io::{self, Read};
use std::path::Path;

use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass, JLongArray, JString};
use jni::sys::{jboolean, jint, jlong};
use nd4j_core::{DType, Result};
use nd4j_host::npy::{self, Array, Stored};

use crate::arrays::{long_array, longs};
use crate::guard::{guard, guard_with_env};

/// What a handle points to.
enum Source {
    File(Stored),
    Memory(Memory),
}

impl Source {
    fn into_handle(self) -> jlong {
        Box::into_raw(Box::new(self)) as jlong
    }

    /// # Safety
    /// `handle` came from [`Source::into_handle`], is not closed, and is used by one thread at a time.
    unsafe fn at<'a>(handle: jlong) -> &'a mut Source {
        // SAFETY: the caller makes the same promise.
        unsafe { &mut *(handle as *mut Source) }
    }

    fn array(&mut self, index: jint) -> Result<Array<'_>> {
        match self {
            Source::File(stored) => stored.array(index as usize),
            Source::Memory(memory) => Array::open(*memory, memory.left as u64),
        }
    }
}

/// The caller's memory. It is no slice, because JavaCPP's pointers often do not know their size.
#[derive(Clone, Copy)]
struct Memory {
    address: usize,
    left: usize,
}

impl Read for Memory {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.len().min(self.left);
        // SAFETY: `openMemory`'s caller promised that the array's bytes are readable, and `buffer` is other memory.
        unsafe { std::ptr::copy_nonoverlapping(self.address as *const u8, buffer.as_mut_ptr(), count) };
        self.address += count;
        self.left -= count;
        Ok(count)
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNpy_openFile(
    mut env: EnvUnowned,
    _: JClass,
    path: JString,
    archive: jboolean,
) -> jlong {
    guard_with_env(&mut env, |env| {
        let path = path.try_to_string(env)?;
        let stored = if archive { Stored::npz(Path::new(&path)) } else { Stored::npy(Path::new(&path)) };
        Ok(Source::File(stored?).into_handle())
    })
}

/// # Safety
/// Until the handle is closed, `bytes` bytes at `address` are readable, or at least a whole npy array is.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_org_nd4j_nativeblas_RustNpy_openMemory(
    mut env: EnvUnowned,
    _: JClass,
    address: jlong,
    bytes: jlong,
) -> jlong {
    guard(&mut env, || Ok(Source::Memory(Memory { address: address as usize, left: bytes as usize }).into_handle()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNpy_name<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    source: jlong,
    index: jint,
) -> JString<'local> {
    guard_with_env(&mut env, |env| {
        // SAFETY: `NpyFormat` passes a handle that it opened and has not closed.
        let Source::File(stored) = (unsafe { Source::at(source) }) else { return Ok(JString::null()) };
        Ok(stored.name(index as usize).map(|name| env.new_string(name)).transpose()?.unwrap_or_default())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNpy_describe<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    source: jlong,
    index: jint,
) -> JLongArray<'local> {
    guard_with_env(&mut env, |env| {
        // SAFETY: `NpyFormat` passes a handle that it opened and has not closed.
        let array = unsafe { Source::at(source) }.array(index)?;
        let mut form = vec![array.dtype.code(), jlong::from(if array.column_major { b'f' } else { b'c' })];
        form.extend(array.shape.iter().map(|&length| length as jlong));
        long_array(env, &form)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNpy_read(
    mut env: EnvUnowned,
    _: JClass,
    source: jlong,
    index: jint,
    address: jlong,
    bytes: jlong,
) {
    guard(&mut env, || {
        // SAFETY: `NpyFormat` passes a handle that it opened and has not closed.
        let array = unsafe { Source::at(source) }.array(index)?;
        // SAFETY: the range is a new buffer, which `NpyFormat` keeps reachable and has shown to nobody.
        let elements = unsafe { std::slice::from_raw_parts_mut(address as *mut u8, bytes as usize) };
        Ok(array.read_into(elements)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNpy_close(mut env: EnvUnowned, _: JClass, source: jlong) {
    guard(&mut env, || {
        // SAFETY: `NpyFormat` closes each handle once, and does not use it again.
        drop(unsafe { Box::from_raw(source as *mut Source) });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustNpy_header<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    dtype: jint,
    shape: JLongArray,
) -> JByteArray<'local> {
    guard_with_env(&mut env, |env| {
        let lengths: Vec<usize> = longs(env, &shape)?.into_iter().map(|length| length as usize).collect();
        Ok(env.byte_array_from_slice(&npy::header(DType::from_code(dtype.into())?, &lengths)?)?)
    })
}
