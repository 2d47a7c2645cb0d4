//! The natives that only Tez's input calls. Its other calls are the reduce side's.

use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass, JString};
use jni::sys::{jboolean, jint, jlong};

use super::guard::guard;
use super::heap::JavaArray;
use super::shuffle::SHUFFLES;
use crate::error::{Error, Result};
use crate::file::OwnedPath;
use crate::merger::Place;
use crate::tez::{Input, SegmentFile};

/// A fetcher may finish after its task has, and then has nobody to tell.
fn unless_closed(handle: jlong, adopt: impl FnOnce(Input<'_>) -> Result<()>) -> Result<()> {
    match SHUFFLES.get(handle).and_then(|shuffle| adopt(Input(&shuffle))) {
        Err(Error::Closed) => Ok(()),
        result => result,
    }
}

/// Returns -1 for no place yet, 0 for the disk, and 1 for the heap.
#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_expect(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    size: jlong,
) -> jint {
    guard(&mut env, |_| {
        let place = SHUFFLES.get(handle)?.expect(size as u64)?;
        Ok(place.map_or(-1, |place| (place != Place::Disk).into()))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_forget(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    size: jlong,
) {
    guard(&mut env, |_| {
        drop(SHUFFLES.get(handle).and_then(|shuffle| shuffle.take_expected(size as u64)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_adoptArray(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    map: jint,
    array: JByteArray<'_>,
) {
    guard(&mut env, |env| {
        let array = Box::new(JavaArray::of(env, &array)?);
        unless_closed(handle, |input| input.adopt_array(map as u32, array))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_adoptFile(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
    map: jint,
    path: JString<'_>,
    start: jlong,
    len: jlong,
    is_kept: jboolean,
) {
    guard(&mut env, |env| {
        // The file has its owner first, so that it is deleted even if the input has been closed.
        let path = OwnedPath::new(path.try_to_string(env)?.into(), is_kept);
        let file = SegmentFile { path, bytes: start as u64..(start + len) as u64 };
        unless_closed(handle, |input| input.adopt_file(map as u32, file))
    })
}
