//! Errors and panics become Java exceptions here, and Java exceptions become errors.

use jni::objects::JThrowable;
use jni::refs::Global;
use jni::strings::JNIString;
use jni::{Env, EnvUnowned, Outcome, jni_str};

use crate::error::{Error, Result, catching};

/// An exception from an upcall, which leaves the native call as the same object.
#[derive(Debug, thiserror::Error)]
#[error("a Java exception")]
struct Thrown(Global<JThrowable<'static>>);

impl From<jni::errors::Error> for Error {
    fn from(error: jni::errors::Error) -> Self {
        Self::Java(Box::new(error))
    }
}

/// Runs the body of a native method. After a failure it throws, and returns a default value.
pub fn guard<T: Default>(
    env: &mut EnvUnowned<'_>,
    body: impl FnOnce(&mut Env<'_>) -> Result<T>,
) -> T {
    let outcome = env.with_env(|env| -> Result<T> {
        Ok(catching(|| body(env)).unwrap_or_else(|error| {
            throw(env, &error);
            T::default()
        }))
    });
    match outcome.into_outcome() {
        Outcome::Ok(value) => value,
        Outcome::Err(_) | Outcome::Panic(_) => T::default(),
    }
}

pub fn throw(env: &mut Env<'_>, error: &Error) {
    if env.exception_check() {
        return;
    }
    let message = JNIString::new(format!("Spillway: {error}"));
    // Each call leaves an exception pending, and `jni` reports even success as an error.
    let _ = match error {
        Error::Java(cause) if cause.is::<Thrown>() => {
            cause.downcast_ref().map_or(Ok(()), |Thrown(thrown)| env.throw(&**thrown))
        }
        Error::CorruptSegment(_) => {
            env.throw_new(jni_str!("java/io/StreamCorruptedException"), message)
        }
        _ => env.throw_new(jni_str!("java/io/IOException"), message),
    };
}

/// Takes the exception that an upcall left pending, so that it can cross threads.
pub fn take_exception(env: &mut Env<'_>) -> Result<()> {
    let Some(thrown) = env.exception_occurred() else { return Ok(()) };
    env.exception_clear();
    Err(Error::Java(Box::new(Thrown(env.new_global_ref(thrown)?))))
}
