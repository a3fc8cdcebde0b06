//! The one way out of Rust: every export runs its body in [`guard`] or [`guard_with_env`], which turn errors and
//! panics into Java exceptions.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use jni::strings::{JNIStr, JNIString};
use jni::{Env, EnvUnowned, Outcome, jni_str};

/// The Java exception that a failure becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exception {
    /// `RuntimeException`, which nd4j-native throws for whatever its native code rejects.
    Runtime,
    /// `OutOfMemoryError`.
    OutOfMemory,
    /// `IOException`, for the methods that declare it.
    Io,
}

impl Exception {
    fn class(self) -> &'static JNIStr {
        match self {
            Self::Runtime => jni_str!("java/lang/RuntimeException"),
            Self::OutOfMemory => jni_str!("java/lang/OutOfMemoryError"),
            Self::Io => jni_str!("java/io/IOException"),
        }
    }
}

/// Why an export gave no result.
#[derive(Debug)]
pub struct Failure {
    exception: Exception,
    message: String,
}

impl Failure {
    /// A failure that Java sees as `exception`.
    pub fn new(exception: Exception, message: impl Into<String>) -> Self {
        Self { exception, message: message.into() }
    }

    /// A failure that Java sees as a `RuntimeException`.
    pub fn runtime(message: impl Into<String>) -> Self {
        Self::new(Exception::Runtime, message)
    }

    fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let literal = payload.downcast_ref::<&str>().copied();
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        Self::runtime(format!("internal error in nd4j-rust: {}", literal.or(formatted).unwrap_or("a panic")))
    }
}

impl From<nd4j_core::Error> for Failure {
    #[cold]
    fn from(error: nd4j_core::Error) -> Self {
        let exhausted = matches!(error.root(), nd4j_core::Error::OutOfMemory { .. });
        Self::new(if exhausted { Exception::OutOfMemory } else { Exception::Runtime }, error.to_string())
    }
}

impl From<jni::errors::Error> for Failure {
    fn from(error: jni::errors::Error) -> Self {
        Self::runtime(format!("JNI call failed: {error}"))
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Failure::new(Exception::Io, error.to_string())
    }
}

/// Runs the body of an export that needs no JNI call. On failure an exception is left pending, and the result is a
/// default that Java never sees.
#[inline]
pub fn guard<T: Default>(env: &mut EnvUnowned, body: impl FnOnce() -> Result<T, Failure>) -> T {
    catch(body).unwrap_or_else(|failure| {
        throw(env, &failure);
        T::default()
    })
}

/// As [`guard`], for an export that reads or makes Java objects.
pub fn guard_with_env<'local, T: Default>(
    env: &mut EnvUnowned<'local>,
    body: impl FnOnce(&mut Env<'local>) -> Result<T, Failure>,
) -> T {
    let failure = match env.with_env(body).into_outcome() {
        Outcome::Ok(value) => return value,
        Outcome::Err(failure) => failure,
        Outcome::Panic(payload) => Failure::from_panic(&*payload),
    };
    throw(env, &failure);
    T::default()
}

/// Stops panics from printing: the exception carries the message. The hook belongs to this library's own copy of
/// `std`, so other Rust code in the process keeps its own.
pub fn silence_panics() {
    panic::set_hook(Box::new(|_| {}));
}

#[inline]
fn catch<T>(body: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| Err(Failure::from_panic(&*payload)))
}

#[cold]
fn throw(env: &mut EnvUnowned, failure: &Failure) {
    // `throw_new` reports its own success as an error, and a JVM that cannot make the exception throws another.
    let _ = env.with_env(|env| {
        if env.exception_check() {
            return Ok(());
        }
        env.throw_new(failure.exception.class(), JNIString::new(&failure.message))
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_runtime_exception_with_its_message() {
        let index = 7;
        let formatted = catch::<()>(|| panic!("no element {index}")).unwrap_err();
        assert_eq!(formatted.exception, Exception::Runtime);
        assert_eq!(formatted.message, "internal error in nd4j-rust: no element 7");

        let literal = catch::<()>(|| panic!("on purpose")).unwrap_err();
        assert_eq!(literal.message, "internal error in nd4j-rust: on purpose");
    }

    #[test]
    fn results_and_failures_pass_unchanged() {
        assert_eq!(catch(|| Ok(3)).unwrap(), 3);
        let failure = catch::<()>(|| Err(Failure::new(Exception::OutOfMemory, "8 bytes"))).unwrap_err();
        assert_eq!((failure.exception, failure.message.as_str()), (Exception::OutOfMemory, "8 bytes"));
    }
}
