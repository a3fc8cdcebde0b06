//! The JVM as the [`Owner`] of memory: `NativeHeap` has the limits, and decides when to collect.

use std::cell::Cell;

use jni::objects::{Global, JClass};
use jni::strings::JNIStr;
use jni::sys::jlong;
use jni::{Env, JavaVM, jni_sig, jni_str};
use nd4j_core::reclaim::{self, Owner};

thread_local! {
    static ADMITTED: Cell<bool> = const { Cell::new(false) };
}

struct Heap {
    vm: JavaVM,
    /// A worker could not find the class by name, since it has only the system's class loader. The reference also
    /// keeps the JVM from unloading this library under its threads.
    class: Global<JClass<'static>>,
}

/// Has a class's static methods `makeRoom` and `admits` answer for memory.
pub fn install(env: &mut Env, class: &JClass) -> jni::errors::Result<()> {
    let heap = Heap { vm: env.get_java_vm()?, class: env.new_global_ref(class)? };
    reclaim::set_owner(Box::leak(Box::new(heap)));
    Ok(())
}

/// Runs an allocation that Java has already counted, and must not count again.
pub fn already_admitted<T>(allocate: impl FnOnce() -> T) -> T {
    ADMITTED.set(true);
    let outcome = allocate();
    ADMITTED.set(false);
    outcome
}

impl Heap {
    /// A worker joins the JVM for the length of the call. If Java throws, the answer is no, and nothing stays pending.
    fn ask(&self, method: &JNIStr, value: usize) -> bool {
        let argument = jlong::try_from(value).unwrap_or(jlong::MAX);
        let answer = self.vm.attach_current_thread_for_scope(|env| {
            env.call_static_method(&self.class, method, jni_sig!("(J)Z"), &[argument.into()])?.z()
        });
        answer.unwrap_or(false)
    }
}

impl Owner for Heap {
    fn make_room(&self, failures: usize) -> bool {
        self.ask(jni_str!("makeRoom"), failures)
    }

    fn admits(&self, bytes: usize) -> bool {
        ADMITTED.get() || self.ask(jni_str!("admits"), bytes)
    }
}
