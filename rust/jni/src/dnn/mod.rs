//! The native methods of `RustDnn`: the table of cuDNN's calls, and running one.

mod jcuda;
mod regions;

use jni::EnvUnowned;
use jni::objects::{JClass, JLongArray, JObjectArray, JString};
use jni::sys::jint;
use nd4j_dnn::table::{Call, calls};
use smallvec::SmallVec;

use self::regions::Regions;
use crate::guard::{Failure, guard, guard_with_env};

fn call_at(position: jint) -> Result<&'static Call, Failure> {
    calls().get(position as usize).copied().ok_or_else(|| Failure::runtime(format!("there is no call {position}")))
}

/// A line for each call: its name, its outcome's letter and its parameters' letters, with spaces between.
#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustDnn_table<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
) -> JString<'local> {
    guard_with_env(&mut env, |env| {
        let line = |call: &&Call| {
            let signature = call.signature();
            format!("{} {} {}\n", call.name, char::from(signature.outcome), signature.parameters.escape_ascii())
        };
        Ok(env.new_string(calls().iter().map(line).collect::<String>())?)
    })
}

/// `frame` holds a zero, which the answer's number replaces; the records up to `records_end`; and the regions up to
/// `end`.
#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustDnn_run<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    call: jint,
    gpu: jint,
    frame: JLongArray<'local>,
    records_end: jint,
    end: jint,
    hosts: JObjectArray<'local>,
) -> JString<'local> {
    let raw = env.as_raw();
    // Most calls have nothing to hand back, and so never pay for the checked interface to the JVM.
    let answer = guard(&mut env, || {
        let mut words = SmallVec::<[i64; 256]>::new();
        words.resize(end as usize, 0);
        // SAFETY: `CudnnFrame` passes an array of at least `end` words, and there is room for as many.
        unsafe { ((**raw).v1_2.GetLongArrayRegion)(raw, frame.as_raw(), 0, end, words.as_mut_ptr()) };
        let (records, regions) = words.split_at(records_end as usize);
        // SAFETY: `CudnnFrame` lists memory that it has pinned, and the true extent of each of `hosts`.
        let caller = unsafe { Regions::new(raw, gpu, regions, hosts.as_raw()) }?;
        Ok(call_at(call)?.run(&caller, &records[1..]))
    });
    if answer.number == 0 && answer.text.is_none() && answer.results.is_empty() {
        return JString::default();
    }
    guard_with_env(&mut env, |env| {
        frame.set_region(env, 0, &[answer.number])?;
        for (position, word) in answer.results {
            frame.set_region(env, 1 + position as jint, &[word])?;
        }
        Ok(answer.text.map(|text| env.new_string(text)).transpose()?.unwrap_or_default())
    })
}
