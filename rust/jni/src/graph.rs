//! The native methods of `RustGraphs`: recording a graph's calls, and running the plan.

use jni::EnvUnowned;
use jni::objects::{JClass, JIntArray};
use jni::sys::{jboolean, jint, jlong};
use nd4j_graph::{Generator, Origin, Plan, Recording};
use nd4j_ops::Context;

use crate::arrays::ints;
use crate::frame::Frame;
use crate::guard::{Failure, guard, guard_with_env};

/// An origin's kind lies in these low bits of its code, and its number in the rest.
const KIND_BITS: u32 = 2;

/// What a handle owns.
enum Graph {
    Empty,
    Recording(Recording),
    Planned(Plan),
}

fn origin(code: jint) -> Origin {
    let number = (code >> KIND_BITS) as usize;
    match code % (1 << KIND_BITS) {
        0 => Origin::Computed(number),
        1 => Origin::Input(number),
        _ => Origin::Constant(number),
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustGraphs_create(mut env: EnvUnowned, _: JClass) -> jlong {
    guard(&mut env, || Ok(Box::into_raw(Box::new(Graph::Empty)) as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustGraphs_record(
    mut env: EnvUnowned,
    _: JClass,
    graph: jlong,
    frame: jlong,
    origins: JIntArray,
    shared_generator: jboolean,
) {
    guard_with_env(&mut env, |env| {
        let origins: Vec<Origin> = ints(env, &origins)?.into_iter().map(origin).collect();
        let generator = if shared_generator { Generator::Shared } else { Generator::Own };
        // SAFETY: `NativeGraph` passes its live handle, which only its thread uses while it records, and the sealed
        // frame of a call in progress.
        let (graph, mut frame) = unsafe { (&mut *(graph as *mut Graph), Frame::at(frame as usize)) };
        Ok(frame.execute_with(&Context::default(), |op, call| {
            if let Graph::Empty = graph {
                *graph = Graph::Recording(Recording::new(call.device));
            }
            let Graph::Recording(recording) = graph else { nd4j_core::bail!("the graph is already planned") };
            recording.add(op, call, &origins, generator)
        })?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustGraphs_plan(
    mut env: EnvUnowned,
    _: JClass,
    graph: jlong,
    results: JIntArray,
) {
    guard_with_env(&mut env, |env| {
        let results: Vec<usize> = ints(env, &results)?.into_iter().map(|number| number as usize).collect();
        // SAFETY: `NativeGraph` passes its live handle, which only its thread uses while it records.
        let graph = unsafe { &mut *(graph as *mut Graph) };
        let Graph::Recording(recording) = std::mem::replace(graph, Graph::Empty) else {
            return Err(Failure::runtime("the graph has no recorded calls"));
        };
        *graph = Graph::Planned(recording.finish(&results)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustGraphs_run(mut env: EnvUnowned, _: JClass, graph: jlong, frame: jlong) {
    guard(&mut env, || {
        // SAFETY: `NativeGraph` passes its live handle, which no longer changes, and the sealed frame of a call in
        // progress.
        let (graph, mut frame) = unsafe { (&*(graph as *const Graph), Frame::at(frame as usize)) };
        let Graph::Planned(plan) = graph else { return Err(Failure::runtime("the graph is not planned")) };
        Ok(frame.execute_with(&Context::default(), |_, call| plan.run(call))?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustGraphs_free(mut env: EnvUnowned, _: JClass, graph: jlong) {
    guard(&mut env, || {
        // SAFETY: the handle came from `create`, and its cleaner frees it once, when nothing can use it any more.
        drop(unsafe { Box::from_raw(graph as *mut Graph) });
        Ok(())
    })
}
