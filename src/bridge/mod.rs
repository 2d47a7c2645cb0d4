//! The JNI skin: the natives of `dev.spillway.Native`. It holds no logic of its own.

mod config;
mod guard;
mod host;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};

use jni::objects::{JByteArray, JClass, JObject};
use jni::sys::{jint, jlong, jobject};
use jni::{Env, EnvUnowned};

use crate::collector::Collector;
use crate::error::{Error, Result};
use crate::host::CombineStream;
use crate::memory::Block;
use crate::monitor::lock;
use guard::guard;
use host::JavaHost;

/// Batches are smaller than this unless they hold a large record.
const USUAL_BATCH: usize = 1 << 20;

struct OpenTask {
    collector: Collector,
    batch: Mutex<Block>,
}

/// Java holds numbers instead of pointers, so a late or racing call finds nothing to misuse.
static TASKS: Mutex<BTreeMap<jlong, Arc<OpenTask>>> = Mutex::new(BTreeMap::new());
static LAST_HANDLE: AtomicI64 = AtomicI64::new(0);

fn task(handle: jlong) -> Result<Arc<OpenTask>> {
    lock(&TASKS).get(&handle).cloned().ok_or(Error::Closed)
}

fn copy_in(env: &Env<'_>, array: &JByteArray<'_>, len: jint, block: &mut Block) -> Result<()> {
    block.resize(usize::try_from(len).map_err(|_| Error::Malformed("batch length"))?)?;
    Ok(array.get_region(env, 0, bytemuck::cast_slice_mut(block))?)
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_stamp(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
) -> jobject {
    guard(&mut env, |env| Ok(env.new_string(env!("SPILLWAY_STAMP"))?.into_raw()))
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
        let handle = LAST_HANDLE.fetch_add(1, Ordering::Relaxed) + 1;
        lock(&TASKS).insert(handle, Arc::new(OpenTask { collector, batch: Mutex::default() }));
        Ok(handle)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_collect(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    records: JByteArray<'_>,
    len: jint,
) {
    guard(&mut env, |env| {
        let task = task(handle)?;
        let mut batch = lock(&task.batch);
        copy_in(env, &records, len, &mut batch)?;
        task.collector.collect(&batch)?;
        batch.reset(USUAL_BATCH);
        Ok(())
    })
}

fn lend_thread(env: &mut EnvUnowned<'_>, handle: jlong, work: fn(&Collector)) {
    guard(env, |_| {
        // A short task may be over before its threads have started.
        if let Ok(task) = task(handle) {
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
    guard(&mut env, |_| Ok(task(handle)?.collector.flush()? as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_close(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) {
    guard(&mut env, |_| {
        let task = lock(&TASKS).remove(&handle);
        task.inspect(|task| task.collector.close());
        Ok(())
    })
}

/// # Safety
/// `stream` must be what a running `JavaHost::combine` passed to Java, and in no other use.
unsafe fn combine_stream<'a>(stream: jlong) -> &'a mut dyn CombineStream {
    // SAFETY: the caller's promise; `combine` keeps the reference on its stack until Java returns.
    unsafe { &mut **(stream as *mut &mut dyn CombineStream) }
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_pull(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    stream: jlong,
) -> jobject {
    guard(&mut env, |env| {
        // SAFETY: the shim's `CombineStream` makes one call at a time, and none after `combine`.
        match unsafe { combine_stream(stream) }.pull()? {
            Some(records) => Ok(host::lend(env, records)?.into_raw()),
            None => Ok(std::ptr::null_mut()),
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_push(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    stream: jlong,
    records: JByteArray<'_>,
    len: jint,
) {
    guard(&mut env, |env| {
        let mut batch = Block::default();
        copy_in(env, &records, len, &mut batch)?;
        // SAFETY: as in `pull`.
        unsafe { combine_stream(stream) }.push(&batch)
    })
}
