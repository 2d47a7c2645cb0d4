//! The JNI skin: the natives of `dev.spillway.Native`. It holds no logic of its own.

mod config;
mod guard;
mod host;

use std::collections::BTreeMap;
use std::mem;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};

use jni::objects::{JByteArray, JClass, JObject, ReleaseMode};
use jni::sys::{jboolean, jint, jlong, jobject};
use jni::{Env, EnvUnowned};

use crate::collector::{Collector, USUAL_BATCH};
use crate::error::{Error, Result};
use crate::memory::{ByteBuf, vacate};
use crate::monitor::lock;
use guard::guard;
use host::{CombineCall, JavaHost};

struct OpenTask {
    collector: Collector,
    batch: Mutex<ByteBuf>,
    /// What Java has sent of a large record.
    staged: Mutex<ByteBuf>,
}

/// Java holds numbers instead of pointers, so a late or racing call finds nothing to misuse.
static TASKS: Mutex<BTreeMap<jlong, Arc<OpenTask>>> = Mutex::new(BTreeMap::new());
static LAST_HANDLE: AtomicI64 = AtomicI64::new(0);

fn task(handle: jlong) -> Result<Arc<OpenTask>> {
    lock(&TASKS).get(&handle).cloned().ok_or(Error::Closed)
}

/// Appends `len` bytes of `array`, from `offset` on.
fn copy_in(
    env: &Env<'_>,
    array: &JByteArray<'_>,
    offset: jint,
    len: jint,
    to: &mut ByteBuf,
) -> Result<()> {
    let start = to.len();
    to.resize(start + usize::try_from(len).map_err(|_| Error::Malformed("batch length"))?)?;
    Ok(array.get_region(env, offset, bytemuck::cast_slice_mut(&mut to[start..]))?)
}

/// `None` if the calling thread gave up waiting.
fn unless_interrupted<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Interrupted) => Ok(None),
        result => result.map(Some),
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_vacate(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    zeros: JByteArray<'_>,
) -> jboolean {
    guard(&mut env, |env| {
        // SAFETY: nothing else uses the array, and `vacate` neither calls Java nor waits for it.
        let mut pinned = unsafe { zeros.get_elements_critical(env, ReleaseMode::NoCopyBack) }?;
        // SAFETY: the shim never writes to the array.
        Ok(unsafe { vacate(bytemuck::cast_slice_mut(&mut pinned)) })
    })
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
        lock(&TASKS).insert(
            handle,
            Arc::new(OpenTask { collector, batch: Mutex::default(), staged: Mutex::default() }),
        );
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
) -> jboolean {
    guard(&mut env, |env| {
        let task = task(handle)?;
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
        let task = task(handle)?;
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
    guard(&mut env, |env| copy_in(env, &bytes, offset, len, &mut lock(&task(handle)?.staged)))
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
        let task = task(handle)?;
        let record = mem::take(&mut *lock(&task.staged));
        task.collector.collect_large(partition as u32, record, key_len as usize)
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
/// `call` must be what a running `JavaHost::combine` passed to Java, and in no other use.
unsafe fn combine_call<'a>(call: jlong) -> &'a mut CombineCall<'a> {
    // SAFETY: the caller's promise; `combine` keeps the call on its stack until Java returns.
    unsafe { &mut *(call as *mut CombineCall<'a>) }
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_pull(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    stream: jlong,
) -> jobject {
    guard(&mut env, |env| {
        // SAFETY: the shim's `CombineStream` makes one call at a time, and none after `combine`.
        match unsafe { combine_call(stream) }.stream.pull()? {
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
        let mut batch = ByteBuf::default();
        copy_in(env, &records, 0, len, &mut batch)?;
        // SAFETY: as in `pull`.
        unsafe { combine_call(stream) }.stream.push(&batch)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_Native_stageCombined(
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
extern "system" fn Java_dev_spillway_Native_pushStaged(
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
