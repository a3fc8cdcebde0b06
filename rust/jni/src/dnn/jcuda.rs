//! Binds JCuda's native methods to the table's entry points, and hands their arguments to Java's `JCudaBinding`, which
//! knows JCuda's classes and makes the same calls as `Cudnn` does.

use jni::objects::{JClass, JLongArray, JObject, JObjectArray, JString};
use jni::refs::Global;
use jni::strings::JNIString;
use jni::sys::jint;
use jni::{EnvUnowned, NativeMethod, jni_sig, jni_str};
use nd4j_dnn::table::{calls, entry, position};
use once_cell::sync::OnceCell;

use super::call_at;
use crate::guard::{Failure, guard_with_env};

static RECEIVER: OnceCell<Global<JClass<'static>>> = OnceCell::new();

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustDnn_bind<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    receiver: JClass<'local>,
    owner: JClass<'local>,
    name: JString<'local>,
    descriptor: JString<'local>,
    call: jint,
) {
    guard_with_env(&mut env, |env| {
        RECEIVER.get_or_try_init(|| env.new_global_ref(&receiver))?;
        entry::install(forward);
        let (name, descriptor) =
            (JNIString::new(name.try_to_string(env)?), JNIString::new(descriptor.try_to_string(env)?));
        let address = call_at(call)?.signature().entry;
        // SAFETY: `JCudaBinding` has checked that the method is static, with the entry point's parameters and result.
        unsafe {
            env.register_native_methods(&owner, &[NativeMethod::from_raw_parts(&name, &descriptor, address as _)])
        }?;
        Ok(())
    })
}

/// Calls `String forward(int call, long[] numbers, Object[] objects)`, which leaves a number in the last of `numbers`.
fn forward(environment: usize, name: &'static str, words: &[i64]) -> i64 {
    // SAFETY: the JVM has just called an entry point with this, on this thread.
    let mut env = unsafe { EnvUnowned::from_raw(environment as _) };
    guard_with_env(&mut env, |env| {
        let bound = position(name).zip(RECEIVER.get());
        let (call, receiver) = bound.ok_or_else(|| Failure::runtime(format!("{name} has not been bound")))?;
        let signature = calls()[call].signature();
        let numbers = JLongArray::new(env, words.len() + 1)?;
        numbers.set_region(env, 0, words)?;
        let objects = JObjectArray::<JObject>::new(env, words.len(), JObject::null())?;
        for (index, &word) in
            words.iter().enumerate().filter(|&(index, _)| signature.parameters[index].is_ascii_lowercase())
        {
            // SAFETY: a parameter with such a letter is a reference that the JVM passed, and is live until we return.
            let object = unsafe { JObject::from_raw(env, word as _) };
            objects.set_element(env, index, object)?;
        }
        let arguments = [(call as jint).into(), (&numbers).into(), (&objects).into()];
        let descriptor = jni_sig!("(I[J[Ljava/lang/Object;)Ljava/lang/String;");
        let text = env.call_static_method(receiver, jni_str!("forward"), descriptor, &arguments)?.l()?;
        if signature.outcome == b'T' {
            return Ok(text.into_raw() as i64);
        }
        let mut answer = [0];
        numbers.get_region(env, words.len() as jint, &mut answer)?;
        Ok(answer[0])
    })
}
