//! The same work for each of some items, on several threads.

use std::mem;
use std::sync::Mutex;

use super::Workers;
use crate::error::{Error, Result, catching};
use crate::task::lock;

type Lane<'a> = Box<dyn FnOnce() -> Result<()> + Send + 'a>;

impl Workers {
    /// Returns the results in the order of the items. Up to `lanes` threads, the caller's among them, each
    /// take the next item until none is left or one has failed.
    pub fn for_each<I: Send, T: Send>(
        &self,
        items: Vec<I>,
        lanes: usize,
        work: impl Fn(I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let other_lanes = lanes.min(self.threads()).min(items.len()).saturating_sub(1);
        let (left, results) = (Mutex::new(items.into_iter().enumerate()), Mutex::new(Vec::new()));
        let lane = || {
            loop {
                let Some((number, item)) = lock(&left).next() else { return Ok(()) };
                let result = catching(|| work(item));
                if result.is_err() {
                    lock(&left).by_ref().for_each(drop);
                }
                lock(&results).push((number, result));
            }
        };

        let mut jobs = Vec::with_capacity(other_lanes);
        let outcome = catching(|| {
            for _ in 0..other_lanes {
                // SAFETY: on every path, each job is withdrawn or outlasted before `lane` goes out of scope.
                let lane = unsafe { mem::transmute::<Lane<'_>, Lane<'static>>(Box::new(&lane)) };
                jobs.push(self.job(lane, false)?);
            }
            lane()
        });
        jobs.iter().for_each(|job| job.withdraw_or_outlast());
        outcome?;

        let mut results = mem::take(&mut *lock(&results));
        // A thread that only found the task closed must not hide the cause.
        results.sort_by_key(|(number, result)| (matches!(result, Err(Error::Closed)), *number));
        results.into_iter().map(|(_, result)| result).collect()
    }
}
