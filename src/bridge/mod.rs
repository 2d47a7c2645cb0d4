//! The JNI skin: the natives of the shim's `Native`. It holds no logic of its own.

mod collector;
mod combiner;
mod config;
mod guard;
mod handles;
mod heap;
mod method;
mod shuffle;
mod tez;
mod upcalls;
mod workers;

use jni::objects::{JByteArray, JClass};
use jni::sys::{jint, jobject};
use jni::{Env, EnvUnowned};

use crate::error::{Error, Result};
use crate::memory::ByteBuf;
use guard::guard;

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

#[unsafe(no_mangle)]
extern "system" fn Java_dev_spillway_internal_engine_Native_stamp(
    mut env: EnvUnowned<'_>,
    _: JClass<'_>,
) -> jobject {
    guard(&mut env, |env| Ok(env.new_string(env!("SPILLWAY_STAMP"))?.into_raw()))
}
