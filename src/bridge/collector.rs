//! The map side's natives.

use std::sync::{Arc, Mutex};

use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass, JObject};
use jni::sys::{jboolean, jint, jlong};

use super::guard::guard;
use super::handles::Handles;
use super::upcalls::Upcalls;
use super::{config, copy_in};
use crate::error::{Error, Result};
use crate::mapreduce::Collector;
use crate::memory::ByteBuf;
use crate::sorter::LargeRecord;
use crate::task::lock;

struct OpenTask {
    collector: Collector,
    batch: Mutex<ByteBuf>,
    /// What Java has sent of a large record.
    staged: Mutex<Option<LargeRecord>>,
}

static TASKS: Handles<OpenTask> = Handles::new();

/// `None` if the calling thread gave up waiting.
fn unless_interrupted<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Interrupted) => Ok(None),
        result => result.map(Some),
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_open(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    config: JObject<'_>,
    java: JObject<'_>,
) -> jlong {
    guard(&mut env, |env| {
        let java = Arc::new(Upcalls::new(env, &java)?);
        let sharers = config::read_sharers(env, &config)?;
        let collector = Collector::new(config::read(env, &config)?.for_sorter(sharers), java)?;
        Ok(TASKS.add(OpenTask { collector, batch: Mutex::default(), staged: Mutex::default() }))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_collect(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    records: JByteArray<'_>,
    len: jint,
) -> jboolean {
    guard(&mut env, |env| {
        let task = TASKS.get(handle)?;
        let mut batch = lock(&task.batch);
        batch.clear();
        copy_in(env, &records, 0, len, &mut batch)?;
        Ok(unless_interrupted(task.collector.collect(&batch))?.is_some())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_beginLarge(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) -> jboolean {
    guard(&mut env, |_| {
        let task = TASKS.get(handle)?;
        let mut staged = lock(&task.staged);
        *staged = None;
        *staged = unless_interrupted(task.collector.large_record())?;
        Ok(staged.is_some())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_stage(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    bytes: JByteArray<'_>,
    offset: jint,
    len: jint,
) {
    guard(&mut env, |env| {
        let task = TASKS.get(handle)?;
        let mut staged = lock(&task.staged);
        let record = staged.as_mut().ok_or(Error::Malformed("large record"))?;
        copy_in(env, &bytes, offset, len, record.grow(len.max(0) as usize)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_collectStaged(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    partition: jint,
    key_len: jint,
) {
    guard(&mut env, |_| {
        let task = TASKS.get(handle)?;
        let record = lock(&task.staged).take().ok_or(Error::Malformed("large record"))?;
        task.collector.collect_large(partition as u32, record, key_len as usize)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_flush(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) -> jlong {
    guard(&mut env, |_| Ok(TASKS.get(handle)?.collector.flush()? as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_close(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) {
    guard(&mut env, |_| {
        let task = TASKS.remove(handle);
        task.inspect(|task| task.collector.close());
        Ok(())
    })
}
