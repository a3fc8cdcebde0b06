//! The native methods of `RustProfile`: recordings, regions, op traces, logs, flame graphs and the Kokkos tool.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufWriter;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use jni::objects::{JByteArray, JClass, JLongArray, JString};
use jni::sys::{jboolean, jlong};
use jni::{EnvUnowned, JavaVM, jni_sig, jni_str};
use nd4j_core::Device;
use nd4j_profile::log::{self, Log};
use nd4j_profile::{Recording, calls, kokkos, regions};
use parking_lot::Mutex;

use crate::arrays::longs;
use crate::guard::{Failure, guard, guard_with_env};

static RECORDINGS: Numbered<Recording> = Numbered::new();
static LOGS: Numbered<Log> = Numbered::new();

/// Objects that Java knows by number, from 1.
struct Numbered<T> {
    objects: Mutex<BTreeMap<jlong, Arc<T>>>,
    next: AtomicI64,
}

impl<T> Numbered<T> {
    const fn new() -> Self {
        Numbered { objects: Mutex::new(BTreeMap::new()), next: AtomicI64::new(1) }
    }

    fn add(&self, object: Arc<T>) -> jlong {
        let number = self.next.fetch_add(1, Ordering::Relaxed);
        self.objects.lock().insert(number, object);
        number
    }

    fn get(&self, number: jlong) -> Result<Arc<T>, Failure> {
        let object = self.objects.lock().get(&number).cloned();
        object.ok_or_else(|| Failure::runtime(format!("there is no recording or log number {number}")))
    }

    fn remove(&self, number: jlong) -> Option<Arc<T>> {
        self.objects.lock().remove(&number)
    }
}

/// The calling thread's name, unless it is no Java thread.
pub fn java_thread_name() -> Option<String> {
    let name = JavaVM::singleton().and_then(|vm| {
        vm.with_local_frame(2, |env| {
            let (class, current) = (jni_str!("java/lang/Thread"), jni_str!("currentThread"));
            let thread = env.call_static_method(class, current, jni_sig!("()Ljava/lang/Thread;"), &[])?.l()?;
            let name = env.call_method(&thread, jni_str!("getName"), jni_sig!("()Ljava/lang/String;"), &[])?.l()?;
            env.cast_local::<JString>(name)?.try_to_string(env)
        })
    });
    name.ok()
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_start(
    mut env: EnvUnowned,
    _: JClass,
    bytes_in_use: JLongArray,
) -> jlong {
    guard_with_env(&mut env, |env| Ok(RECORDINGS.add(Recording::start(&longs(env, &bytes_in_use)?))))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_stop(mut env: EnvUnowned, _: JClass, recording: jlong) {
    guard(&mut env, || RECORDINGS.get(recording).map(|recording| recording.stop()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_discard(mut env: EnvUnowned, _: JClass, recording: jlong) {
    guard(&mut env, || {
        if let Some(recording) = RECORDINGS.remove(recording) {
            recording.stop();
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_table<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    recording: jlong,
) -> JString<'local> {
    guard_with_env(&mut env, |env| Ok(env.new_string(RECORDINGS.get(recording)?.table_json())?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_writeTrace(
    mut env: EnvUnowned,
    _: JClass,
    recording: jlong,
    path: JString,
) {
    guard_with_env(&mut env, |env| {
        let file = File::create(path.try_to_string(env)?)?;
        Ok(RECORDINGS.get(recording)?.write_trace(BufWriter::new(file))?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_openRegion(
    mut env: EnvUnowned,
    _: JClass,
    name: JString,
) -> jlong {
    if !regions::are_watched() {
        return 0;
    }
    guard_with_env(&mut env, |env| Ok(regions::open(&name.try_to_string(env)?).unwrap_or(0) as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_closeRegion(mut env: EnvUnowned, _: JClass, region: jlong) {
    guard(&mut env, || {
        regions::close(region as u64);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_keepCalls(mut env: EnvUnowned, _: JClass, enabled: jboolean) {
    guard(&mut env, || {
        calls::keep(enabled);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_purgeCalls(mut env: EnvUnowned, _: JClass) {
    guard(&mut env, || {
        calls::purge();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_calls<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
) -> JString<'local> {
    guard_with_env(&mut env, |env| Ok(env.new_string(calls::to_json())?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_openLog(
    mut env: EnvUnowned,
    _: JClass,
    path: JString,
) -> jlong {
    guard_with_env(&mut env, |env| Ok(LOGS.add(Log::open(path.try_to_string(env)?.as_ref())?.into())))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_note(
    mut env: EnvUnowned,
    _: JClass,
    log: jlong,
    text: JString,
) {
    guard_with_env(&mut env, |env| {
        LOGS.get(log)?.note(&text.try_to_string(env)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_syncLog(mut env: EnvUnowned, _: JClass, log: jlong) {
    guard(&mut env, || Ok(LOGS.get(log)?.sync()?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_setOpLog(mut env: EnvUnowned, _: JClass, log: jlong) {
    guard(&mut env, || (log != 0).then(|| LOGS.get(log)).transpose().map(log::set_op_log))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_flameGraph<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    title: JString,
    folded: JString,
) -> JByteArray<'local> {
    guard_with_env(&mut env, |env| {
        let svg = nd4j_profile::flame_graph(&title.try_to_string(env)?, &folded.try_to_string(env)?)?;
        Ok(env.byte_array_from_slice(&svg)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_startKokkosTool(
    mut env: EnvUnowned,
    _: JClass,
    path: JString,
    arguments: JString,
) {
    // A tool has no way to hear of a failure, and a broken device fails the next op too.
    let synchronise = |gpu| _ = nd4j_cuda::device(gpu).and_then(Device::synchronise);
    guard_with_env(&mut env, |env| {
        let (path, arguments) = (path.try_to_string(env)?, arguments.try_to_string(env)?);
        // SAFETY: the user names the library as a Kokkos tool, and the loader calls this once.
        Ok(unsafe { kokkos::start(&path, &arguments, synchronise) }?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustProfile_finishKokkosTool(mut env: EnvUnowned, _: JClass) {
    guard(&mut env, || {
        kokkos::finish();
        Ok(())
    })
}
