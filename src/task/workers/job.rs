//! A job, and the wait for its result.

use std::mem;
use std::sync::{Arc, Mutex};

use super::{Patience, Queued, Workers};
use crate::error::{Error, Result, catching};
use crate::task::lock;

type Work<T> = Box<dyn FnOnce() -> Result<T> + Send>;

/// Dropping it withdraws a job that has not begun, and abandons one that has.
pub struct Job<T> {
    slot: Arc<Slot<T>>,
    is_long: bool,
}

struct Slot<T> {
    workers: Workers,
    stage: Mutex<Stage<T>>,
}

enum Stage<T> {
    Queued(Work<T>),
    Running,
    Done(Result<T>),
    Gone,
}

impl Workers {
    /// Has a worker do long `work`, beside whatever the caller does next.
    pub fn start<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<Job<T>> {
        self.job(Box::new(work), true)
    }

    /// Leaves short `work` to the first thread that is free, which may be the one that waits for it.
    pub fn offer<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<Job<T>> {
        self.job(Box::new(work), false)
    }

    pub(super) fn job<T: Send + 'static>(&self, work: Work<T>, is_long: bool) -> Result<Job<T>> {
        let slot = Arc::new(Slot { workers: self.clone(), stage: Mutex::new(Stage::Queued(work)) });
        let job = Job { slot: slot.clone(), is_long };
        if self.0.size == 0 {
            slot.run();
            return Ok(job);
        }
        match self.enqueue(slot, is_long) {
            Ok(()) => Ok(job),
            Err(failure) => {
                job.withdraw_or_outlast();
                Err(failure)
            }
        }
    }
}

impl<T: Send> Queued for Slot<T> {
    fn run(&self) {
        let mut stage = lock(&self.stage);
        let work = match mem::replace(&mut *stage, Stage::Running) {
            Stage::Queued(work) => work,
            other => return *stage = other,
        };
        drop(stage);
        let result = catching(work);
        *lock(&self.stage) = Stage::Done(result);
        self.workers.signal();
    }
}

impl<T: Send> Job<T> {
    fn is_done(&self) -> bool {
        matches!(*lock(&self.slot.stage), Stage::Done(_))
    }

    pub fn has_failed(&self) -> bool {
        matches!(*lock(&self.slot.stage), Stage::Done(Err(_)))
    }

    /// After this, `result` does not wait. If `patience` ends first, the job goes on.
    pub fn wait(&self, patience: Patience<'_>) -> Result<()> {
        if !self.is_long {
            self.slot.run();
        }
        self.slot.workers.wait_until(|| self.is_done(), patience)
    }

    pub fn result(self) -> Result<T> {
        self.wait(&|| Ok(()))?;
        match mem::replace(&mut *lock(&self.slot.stage), Stage::Gone) {
            Stage::Done(result) => result,
            _ => Err(Error::Closed),
        }
    }

    /// Returns once the job's closure has been dropped.
    pub(super) fn withdraw_or_outlast(&self) {
        self.slot.withdraw();
        self.slot.workers.outlast(|| matches!(*lock(&self.slot.stage), Stage::Running));
    }
}

impl<T> Slot<T> {
    fn withdraw(&self) {
        let mut stage = lock(&self.stage);
        if !matches!(*stage, Stage::Running) {
            let withdrawn = mem::replace(&mut *stage, Stage::Gone);
            drop(stage);
            drop(withdrawn);
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.slot.withdraw();
    }
}
