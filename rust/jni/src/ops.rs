//! The native methods of `RustOps`: finding ops, running them, and single random draws.

use std::cell::RefCell;
use std::fmt::Write;

use jni::objects::{JClass, JObjectArray, JString};
use jni::sys::{jfloat, jint, jlong};
use jni::{Env, EnvUnowned};
use nd4j_core::RandomState;
use nd4j_ops::{Context, Family, Op};

use crate::frame::Frame;
use crate::guard::{Failure, guard, guard_with_env};

type Strings<'local> = JObjectArray<'local, JString<'local>>;

/// An op's handle is its address in the registry, which Java copies into each frame. 0 stands for none.
fn handle(op: Option<&'static Op>) -> jlong {
    op.map_or(0, |op| std::ptr::from_ref(op) as jlong)
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustOps_named(mut env: EnvUnowned, _: JClass, name: JString) -> jlong {
    guard_with_env(&mut env, |env| Ok(handle(nd4j_ops::named(&name.try_to_string(env)?).ok())))
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustOps_numbered(
    mut env: EnvUnowned,
    _: JClass,
    family: jint,
    number: jint,
) -> jlong {
    guard(&mut env, || {
        let family = Family::ALL.get(family as usize);
        Ok(handle(family.and_then(|&family| nd4j_ops::numbered(family, number as usize).ok())))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustOps_descriptors<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
) -> JString<'local> {
    guard_with_env(&mut env, |env| {
        let mut lines = String::new();
        for op in nd4j_ops::named_ops().filter(|op| op.is_public()) {
            let arity = op.arity();
            let counts = [arity.inputs, arity.outputs, arity.reals, arity.ints].map(|count| count.to_string());
            let names = [op.name].into_iter().chain(op.synonyms.iter().copied());
            let fields: Vec<&str> = counts.iter().map(String::as_str).chain(names).collect();
            let _ = writeln!(lines, "{}", fields.join("\t"));
        }
        Ok(env.new_string(lines)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustOps_execute(mut env: EnvUnowned, _: JClass, frame: jlong) {
    guard(&mut env, || {
        // SAFETY: `OpCall` passes a sealed frame of this thread's, and holds its buffers until we return.
        let mut frame = unsafe { Frame::at(frame as usize) };
        Ok(frame.execute(&Context::default())?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustOps_executeWithStrings<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    frame: jlong,
    strings: Strings<'local>,
) -> Strings<'local> {
    guard_with_env(&mut env, |env| {
        let context = context_with(env, &strings)?;
        // SAFETY: as for `execute`.
        unsafe { Frame::at(frame as usize) }.execute(&context)?;
        let table = context.strings.into_inner();
        let array = Strings::new(env, table.len(), JString::null())?;
        for (index, text) in table.iter().enumerate() {
            let string = env.new_string(text)?;
            array.set_element(env, index, &string)?;
            env.delete_local_ref(string);
        }
        Ok(array)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustOps_describeOutputs<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass,
    frame: jlong,
    strings: Strings<'local>,
) -> jint {
    let describe = |context: Context| {
        // SAFETY: as for `execute`.
        let words = unsafe { Frame::at(frame as usize) }.describe_outputs(&context)?;
        jint::try_from(words).map_err(|_| Failure::runtime("the op has too many outputs"))
    };
    if strings.is_null() {
        guard(&mut env, || describe(Context::default()))
    } else {
        guard_with_env(&mut env, |env| describe(context_with(env, &strings)?))
    }
}

fn context_with(env: &mut Env, strings: &Strings) -> Result<Context, Failure> {
    let mut table = Vec::new();
    for index in 0..strings.len(env)? {
        let string = strings.get_element(env, index)?;
        table.push(string.try_to_string(env)?);
        env.delete_local_ref(string);
    }
    Ok(Context { strings: RefCell::new(table), ..Context::default() })
}

/// Makes one draw from the generator whose root and node words lie at `address`, and advances it.
///
/// # Safety
/// The two words must be valid for the length of the call.
unsafe fn draw<T>(address: jlong, value: impl FnOnce(RandomState) -> T) -> Result<T, Failure> {
    let words = address as *mut [u64; 2];
    // SAFETY: the caller vouches for the words.
    let [root, node] = unsafe { words.read() };
    let state = RandomState { root, node };
    // SAFETY: as above.
    unsafe { words.write([root, state.advanced(SINGLE_DRAW_STEP).node]) };
    Ok(value(state))
}

/// nd4j-native makes a single draw at this index, and then advances by this step.
const SINGLE_DRAW_INDEX: u64 = 1;
const SINGLE_DRAW_STEP: u64 = 0xDEAD_BEEF;

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustOps_nextInt(mut env: EnvUnowned, _: JClass, state: jlong) -> jint {
    // SAFETY: `RustRandom` passes its own state, and stays reachable until we return.
    guard(&mut env, || unsafe { draw(state, |state| state.int(SINGLE_DRAW_INDEX)) })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustOps_nextLong(mut env: EnvUnowned, _: JClass, state: jlong) -> jlong {
    // SAFETY: as for `nextInt`.
    guard(&mut env, || unsafe { draw(state, |state| state.long(SINGLE_DRAW_INDEX)) })
}

#[unsafe(no_mangle)]
extern "system" fn Java_org_nd4j_nativeblas_RustOps_nextFloat(mut env: EnvUnowned, _: JClass, state: jlong) -> jfloat {
    // SAFETY: as for `nextInt`.
    guard(&mut env, || unsafe { draw(state, |state| state.uniform(SINGLE_DRAW_INDEX)) })
}
