//! Counts work on any thread, and reports it on the host's.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};
use crate::host::{Host, Work};

/// Locks through poison: a panic has already failed the task, and cleanup must still run.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Monitor {
    host: Arc<dyn Host>,
    cancelled: AtomicBool,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    unreported: Work,
    final_merge_size: u64,
    final_merge_read: u64,
}

impl Monitor {
    pub fn new(host: Arc<dyn Host>) -> Self {
        Self { host, cancelled: AtomicBool::new(false), tally: Mutex::default() }
    }

    pub fn host(&self) -> &dyn Host {
        &*self.host
    }

    pub fn count(&self, add: impl FnOnce(&mut Work)) {
        add(&mut lock(&self.tally).unreported);
    }

    /// From here on, bytes read count towards a final merge of `size` bytes.
    pub fn begin_final_merge(&self, size: u64) {
        lock(&self.tally).final_merge_size = size;
    }

    /// Reports progress, or fails if the task has been cancelled. Every long loop calls this.
    pub fn tick(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Error::Closed);
        }
        let mut tally = lock(&self.tally);
        let mut work = mem::take(&mut tally.unreported);
        if tally.final_merge_size > 0 {
            tally.final_merge_read += work.bytes_read;
            work.merged = (tally.final_merge_read as f32 / tally.final_merge_size as f32).min(1.0);
        }
        drop(tally);
        self.host.report(&work)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}
