//! Passes a worker to the thread that Java starts for it.

use std::sync::Mutex;

use jni::EnvUnowned;
use jni::objects::JClass;
use jni::sys::jlong;

use super::guard::guard;
use super::handles::Handles;
use crate::task::{Worker, lock};

/// Those whose threads have yet to come for them.
pub static STARTING: Handles<Mutex<Option<Worker>>> = Handles::new();

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_work(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
    handle: jlong,
) {
    guard(&mut env, |_| {
        let worker = STARTING.remove(handle).and_then(|slot| lock(&slot).take());
        worker.into_iter().for_each(Worker::run);
        Ok(())
    })
}
