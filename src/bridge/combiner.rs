//! The natives that a running combiner calls.

use std::mem;

use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass};
use jni::sys::{jboolean, jint, jlong, jobject};

use super::copy_in;
use super::guard::guard;
use super::upcalls::{self, CombineCall};
use crate::memory::ByteBuf;

/// # Safety
/// `call` must be what a running `Upcalls::combine` passed to Java, and in no other use.
unsafe fn combine_call<'a>(call: jlong) -> &'a mut CombineCall<'a> {
    // SAFETY: the caller's promise; `combine` keeps the call on its stack until Java returns.
    unsafe { &mut *(call as *mut CombineCall<'a>) }
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_pull(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    stream: jlong,
) -> jobject {
    guard(&mut env, |env| {
        // SAFETY: the shim's `Combiner` makes one call at a time, and none after `combine`.
        match unsafe { combine_call(stream) }.stream.pull()? {
            Some(records) => Ok(upcalls::lend(env, records)?.into_raw()),
            None => Ok(std::ptr::null_mut()),
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_push(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    stream: jlong,
    records: JByteArray<'_>,
    len: jint,
) {
    guard(&mut env, |env| {
        let mut batch = ByteBuf::default();
        copy_in(env, &records, 0, len, &mut batch)?;
        // SAFETY: as in `pull`.
        unsafe { combine_call(stream) }.stream.push(&batch)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_stageCombined(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    stream: jlong,
    is_first: jboolean,
    bytes: JByteArray<'_>,
    offset: jint,
    len: jint,
) {
    guard(&mut env, |env| {
        // SAFETY: as in `pull`.
        let staged = &mut unsafe { combine_call(stream) }.staged;
        if is_first {
            staged.clear();
        }
        copy_in(env, &bytes, offset, len, staged)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_pushStaged(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    stream: jlong,
    key_len: jint,
) {
    guard(&mut env, |_| {
        // SAFETY: as in `pull`.
        let call = unsafe { combine_call(stream) };
        call.stream.push_large(mem::take(&mut call.staged), key_len as usize)
    })
}
