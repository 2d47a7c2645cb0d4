//! Shows that several threads share one step of a task.

use std::collections::HashSet;
use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use spillway::testing::Result;

use super::java::{Call, FileKind};
use super::job::Job;

/// Once a thread has asked for the path of `file`, holds the task until `wanted` threads have reported.
/// Then calls `step` in each report, telling it whether the thread is the one that asked. The result
/// tells how many threads have reported since.
pub fn meet_after(
    job: &mut Job,
    file: FileKind,
    wanted: usize,
    step: impl Fn(bool) -> Result<()> + Send + Sync + 'static,
) -> Box<dyn Fn() -> usize> {
    let meeting = Arc::new((Mutex::new(HashSet::new()), Condvar::new()));
    let (asker, seen) = (OnceLock::new(), meeting.clone());
    job.java_mut().hook = Arc::new(move |call| {
        let this = thread::current().id();
        if call == Call::Allocate(file) {
            asker.get_or_init(|| this);
        }
        let Some(&asker) = asker.get().filter(|_| call == Call::Report) else { return Ok(()) };
        let mut threads = meeting.0.lock().unwrap();
        if threads.insert(this) {
            meeting.1.notify_all();
            let patience = Duration::from_secs(10);
            threads = meeting
                .1
                .wait_timeout_while(threads, patience, |all| all.len() < wanted)
                .unwrap()
                .0;
        }
        drop(threads);
        step(this == asker)
    });
    Box::new(move || seen.0.lock().unwrap().len())
}
