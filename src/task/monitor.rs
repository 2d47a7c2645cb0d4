//! Counts work on any thread, and reports it to Java.

use std::cell::Cell;
use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::{Phase, Progress, Work};
use crate::error::{Error, Result};

/// Locks through poison: a panic has already failed the task, and cleanup must still run.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

thread_local! {
    /// The nanoseconds of all timers that have ended on this thread. It tells a timer how much of its
    /// time belongs to those inside it.
    static TIMED: Cell<u64> = const { Cell::new(0) };
}

/// Counts the time until it is dropped, less that of other timers on the same thread.
pub struct Timer {
    phase: Option<(Monitor, Phase)>,
    start: Instant,
    timed_before: u64,
}

impl Timer {
    /// A timer for time that belongs to no phase.
    pub fn waiting() -> Self {
        Self { phase: None, start: Instant::now(), timed_before: TIMED.get() }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        let nanos = self.start.elapsed().as_nanos() as u64;
        let inside = TIMED.replace(self.timed_before + nanos) - self.timed_before;
        if let Some((monitor, phase)) = &self.phase {
            monitor.count(|work| work.nanos[*phase as usize] += nanos.saturating_sub(inside));
        }
    }
}

/// A handle: its clones count for the same task.
#[derive(Clone)]
pub struct Monitor(Arc<Shared>);

struct Shared {
    progress: Arc<dyn Progress>,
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
    pub fn new(progress: Arc<dyn Progress>) -> Self {
        Self(Arc::new(Shared {
            progress,
            cancelled: AtomicBool::new(false),
            tally: Mutex::default(),
        }))
    }

    /// Fails if the calling thread should stop waiting.
    pub fn check_interrupt(&self) -> Result<()> {
        self.0.progress.check_interrupt()
    }

    pub fn count(&self, add: impl FnOnce(&mut Work)) {
        add(&mut lock(&self.0.tally).unreported);
    }

    pub fn time(&self, phase: Phase) -> Timer {
        Timer {
            phase: Some((self.clone(), phase)),
            start: Instant::now(),
            timed_before: TIMED.get(),
        }
    }

    /// From here on, bytes read count towards a final merge of `size` bytes.
    pub fn begin_final_merge(&self, size: u64) {
        lock(&self.0.tally).final_merge_size = size;
    }

    /// Reports progress, or fails if the task has been cancelled. Every long loop calls this.
    pub fn tick(&self) -> Result<()> {
        if self.is_cancelled() {
            return Err(Error::Closed);
        }
        let mut tally = lock(&self.0.tally);
        let mut work = mem::take(&mut tally.unreported);
        if tally.final_merge_size > 0 {
            tally.final_merge_read += work.bytes_read;
            work.merged = (tally.final_merge_read as f32 / tally.final_merge_size as f32).min(1.0);
        }
        drop(tally);
        self.0.progress.report(&work)
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Ordering::Relaxed)
    }

    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }
}
