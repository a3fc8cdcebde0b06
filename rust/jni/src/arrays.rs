//! Copies of Java's primitive arrays.

use jni::Env;
use jni::errors::Result;
use jni::objects::{JIntArray, JLongArray};
use jni::sys::{jint, jlong};

use crate::guard::Failure;

pub fn ints(env: &Env, array: &JIntArray) -> Result<Vec<jint>> {
    let mut values = vec![0; array.len(env)?];
    array.get_region(env, 0, &mut values)?;
    Ok(values)
}

pub fn longs(env: &Env, array: &JLongArray) -> Result<Vec<jlong>> {
    let mut values = vec![0; array.len(env)?];
    array.get_region(env, 0, &mut values)?;
    Ok(values)
}

pub fn long_array<'local>(env: &mut Env<'local>, values: &[jlong]) -> std::result::Result<JLongArray<'local>, Failure> {
    let array = JLongArray::new(env, values.len())?;
    array.set_region(env, 0, values)?;
    Ok(array)
}
