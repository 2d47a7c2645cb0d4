//! Java holds numbers instead of pointers, so a late or racing call finds nothing to misuse.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use jni::sys::jlong;

use crate::error::{Error, Result};
use crate::task::lock;

/// The last number that was given out, and what is open.
pub struct Handles<T>(Mutex<(jlong, BTreeMap<jlong, Arc<T>>)>);

impl<T> Handles<T> {
    pub const fn new() -> Self {
        Self(Mutex::new((0, BTreeMap::new())))
    }

    pub fn add(&self, task: T) -> jlong {
        let (last, open) = &mut *lock(&self.0);
        *last += 1;
        open.insert(*last, Arc::new(task));
        *last
    }

    pub fn get(&self, handle: jlong) -> Result<Arc<T>> {
        lock(&self.0).1.get(&handle).cloned().ok_or(Error::Closed)
    }

    pub fn remove(&self, handle: jlong) -> Option<Arc<T>> {
        lock(&self.0).1.remove(&handle)
    }
}
