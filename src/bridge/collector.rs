//! The map side's natives.

use std::mem;
use std::sync::{Arc, Mutex};

use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass, JObject};
use jni::sys::{jboolean, jint, jlong};

use super::guard::guard;
use super::handles::Handles;
use super::host::JavaHost;
use super::{config, copy_in};
use crate::collector::{Collector, USUAL_BATCH};
use crate::error::{Error, Result};
use crate::memory::ByteBuf;
use crate::monitor::lock;
use crate::spill::DetachedFile;

struct OpenTask {
    collector: Collector,
    batch: Mutex<ByteBuf>,
    /// What Java has sent of a large record.
    staged: Mutex<ByteBuf>,
}

static TASKS: Handles<OpenTask> = Handles::new();

/// They outlive their tasks.
static DETACHED: Mutex<Vec<DetachedFile>> = Mutex::new(Vec::new());

/// `None` if the calling thread gave up waiting.
fn unless_interrupted<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Interrupted) => Ok(None),
        result => result.map(Some),
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_open(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    config: JObject<'_>,
    host: JObject<'_>,
) -> jlong {
    guard(&mut env, |env| {
        let host = Arc::new(JavaHost::new(env, &host)?);
        let collector = Collector::new(config::read(env, &config)?, host)?;
        Ok(TASKS.add(OpenTask { collector, batch: Mutex::default(), staged: Mutex::default() }))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_collect(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    records: JByteArray<'_>,
    len: jint,
) -> jboolean {
    guard(&mut env, |env| {
        let task = TASKS.get(handle)?;
        let mut batch = lock(&task.batch);
        batch.reset(USUAL_BATCH);
        copy_in(env, &records, 0, len, &mut batch)?;
        Ok(unless_interrupted(task.collector.collect(&batch))?.is_some())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_beginLarge(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) -> jboolean {
    guard(&mut env, |_| {
        let task = TASKS.get(handle)?;
        let storage = unless_interrupted(task.collector.large_record())?;
        Ok(storage.map(|storage| *lock(&task.staged) = storage).is_some())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_stage(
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
        task.collector.expect_large(staged.len() + len.max(0) as usize)?;
        copy_in(env, &bytes, offset, len, &mut staged)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_collectStaged(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    partition: jint,
    key_len: jint,
) {
    guard(&mut env, |_| {
        let task = TASKS.get(handle)?;
        let record = mem::take(&mut *lock(&task.staged));
        task.collector.collect_large(partition as u32, record, key_len as usize)
    })
}

fn lend_thread(env: &mut EnvUnowned<'_>, handle: jlong, work: fn(&Collector)) {
    guard(env, |_| {
        // A short task may be over before its threads have started.
        if let Ok(task) = TASKS.get(handle) {
            work(&task.collector);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_runIntake(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) {
    lend_thread(&mut env, handle, Collector::run_intake);
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_runSpills(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) {
    lend_thread(&mut env, handle, Collector::run_spills);
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_flush(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) -> jlong {
    guard(&mut env, |_| {
        let task = TASKS.get(handle)?;
        let size = task.collector.flush()?;
        lock(&DETACHED).extend(task.collector.take_detached());
        Ok(size as jlong)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_hasDetachedSpills(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
) -> jboolean {
    guard(&mut env, |_| Ok(!lock(&DETACHED).is_empty()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_freeDetachedSpills(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
) {
    guard(&mut env, |_| {
        let files = mem::take(&mut *lock(&DETACHED));
        drop(files);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_close(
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
