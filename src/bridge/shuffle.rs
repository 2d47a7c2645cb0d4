//! The reduce side's natives.

use std::sync::Arc;

use jni::ids::JMethodID;
use jni::objects::{JByteArray, JClass, JObject};
use jni::signature::{Primitive, ReturnType};
use jni::sys::{jboolean, jint, jlong, jobject};
use jni::{Env, EnvUnowned, JValue, jni_sig, jni_str};

use super::config;
use super::guard::{guard, take_exception};
use super::handles::Handles;
use super::upcalls::{Upcalls, lend};
use crate::error::{Error, Result};
use crate::mapreduce::{Segment, SegmentInput, Shuffle};

pub static SHUFFLES: Handles<Shuffle> = Handles::new();

/// The shim's `SegmentInput`, which reads into `array`.
struct JavaInput<'a, 'env> {
    env: &'a mut Env<'env>,
    input: &'a JObject<'a>,
    array: &'a JByteArray<'a>,
    fill: JMethodID,
}

impl SegmentInput for JavaInput<'_, '_> {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize> {
        let most = JValue::Int(bytes.len().min(jint::MAX as usize) as jint).as_jni();
        let returns = ReturnType::Primitive(Primitive::Int);
        // SAFETY: the id is of this object's class, and its method takes and returns an int.
        let called =
            unsafe { self.env.call_method_unchecked(self.input, self.fill, returns, &[most]) };
        self.env.with_local_frame(2, take_exception)?;
        let filled =
            bytes.get_mut(..called?.i()? as usize).ok_or(Error::Malformed("segment input"))?;
        self.array.get_region(self.env, 0, bytemuck::cast_slice_mut(filled))?;
        Ok(filled.len())
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_openShuffle(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    config: JObject<'_>,
    java: JObject<'_>,
) -> jlong {
    guard(&mut env, |env| {
        let java = Arc::new(Upcalls::new(env, &java)?);
        let shuffle = config::read_shuffle(env, &config)?;
        let sharers = config::read_sharers(env, &config)?;
        let config = config::read(env, &config)?.for_reducer(sharers);
        Ok(SHUFFLES.add(Shuffle::new(&config, &shuffle, java)?))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_reserve(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    size: jlong,
) -> jlong {
    guard(
        &mut env,
        |_| Ok(SHUFFLES.get(handle)?.reserve(size.max(0) as u64)?.unwrap_or(0) as jlong),
    )
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_awaitRoom(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) -> jboolean {
    guard(&mut env, |_| Ok(SHUFFLES.get(handle).ok().is_none_or(|shuffle| shuffle.await_room())))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_fetch(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    number: jlong,
    map: jint,
    stored_len: jlong,
    raw_len: jlong,
    input: JObject<'_>,
    array: JByteArray<'_>,
) {
    guard(&mut env, |env| {
        let segment =
            Segment { map: map as u32, stored_len: stored_len as u64, raw_len: raw_len as u64 };
        let class = env.get_object_class(&input)?;
        let fill = env.get_method_id(&class, jni_str!("fill"), jni_sig!("(I)I"))?;
        let mut input = JavaInput { env, input: &input, array: &array, fill };
        SHUFFLES.get(handle)?.fetch(number as u64, segment, &mut input)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_commit(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    number: jlong,
) {
    guard(&mut env, |_| SHUFFLES.get(handle)?.commit(number as u64))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_abort(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    number: jlong,
) {
    guard(&mut env, |_| {
        SHUFFLES.get(handle).ok().inspect(|shuffle| shuffle.abort(number as u64));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_awaitEarlyMerges(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) -> jboolean {
    guard(&mut env, |_| SHUFFLES.get(handle)?.await_early_merges())
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_beginMerge(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) -> jlong {
    guard(&mut env, |_| Ok(SHUFFLES.get(handle)?.begin_merge()? as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_nextMerged(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) -> jobject {
    guard(&mut env, |env| {
        SHUFFLES.get(handle)?.next(|bytes| match bytes {
            [] => Ok(std::ptr::null_mut()),
            _ => Ok(lend(env, bytes)?.into_raw()),
        })
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_closeShuffle(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) {
    guard(&mut env, |_| {
        SHUFFLES.remove(handle).inspect(|shuffle| shuffle.close());
        Ok(())
    })
}
