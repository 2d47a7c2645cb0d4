//! The one way to run work on another thread: a small pool, whose threads Java starts.
//!
//! There are three calls: `start` or `offer` a job and wait for it, `for_each` item, and a `Pipe`. A thread
//! that would wait takes offered work instead. With no workers, everything runs on the caller.

mod for_each;
mod job;
mod pipe;

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

pub use job::Job;
pub use pipe::Pipe;

use super::monitor::Timer;
use super::{Threads, lock};
use crate::error::{Error, Result};

/// A condition variable cannot hear Java's interrupts, so a wait asks this often.
const POLL: Duration = Duration::from_millis(20);

/// Fails if the calling thread should give up its wait.
pub type Patience<'a> = &'a dyn Fn() -> Result<()>;

/// Work in a queue. Its owner may have done or withdrawn it since, and then it does nothing.
trait Queued: Send + Sync {
    fn run(&self);
}

#[derive(Clone)]
pub struct Workers(Arc<Pool>);

struct Pool {
    size: usize,
    threads: Arc<dyn Threads>,
    state: Mutex<State>,
    /// Workers sleep on the first, and threads that wait for a result on the second.
    has_work: Condvar,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Long jobs, which only a worker takes.
    started: VecDeque<Arc<dyn Queued>>,
    /// Short ones, which any thread may take.
    offered: VecDeque<Arc<dyn Queued>>,
    workers: usize,
    idle: usize,
    waiting: usize,
    /// Counts what waiting threads may want to know of, so that none sleeps through it.
    events: u64,
    is_closed: bool,
}

/// What a new thread runs.
pub struct Worker(Workers);

impl Worker {
    /// Returns once the pool is closed.
    pub fn run(self) {
        let pool = &*self.0.0;
        let mut state = lock(&pool.state);
        while !state.is_closed {
            if let Some(work) = state.started.pop_front().or_else(|| state.offered.pop_front()) {
                drop(state);
                work.run();
                drop(work);
                state = lock(&pool.state);
            } else {
                state.idle += 1;
                state = pool.has_work.wait(state).unwrap_or_else(PoisonError::into_inner);
                state.idle -= 1;
            }
        }
    }
}

impl Workers {
    /// Up to `size` threads start as work comes, so a small task starts none.
    pub fn new(size: usize, threads: Arc<dyn Threads>) -> Self {
        let (state, has_work, changed) = Default::default();
        Self(Arc::new(Pool { size, threads, state, has_work, changed }))
    }

    /// How many threads can work at once, with the caller's.
    pub fn threads(&self) -> usize {
        self.0.size + 1
    }

    /// Waits until `is_done`, and meanwhile does offered work. `is_done` is asked again whenever a job
    /// ends, and every few milliseconds.
    pub fn wait_until(
        &self,
        mut is_done: impl FnMut() -> bool,
        patience: Patience<'_>,
    ) -> Result<()> {
        let _timer = Timer::waiting();
        loop {
            let events = lock(&self.0.state).events;
            if is_done() {
                return Ok(());
            }
            patience()?;
            let mut state = lock(&self.0.state);
            if state.is_closed {
                return Err(Error::Closed);
            } else if let Some(work) = state.offered.pop_front() {
                drop(state);
                work.run();
            } else {
                drop(state);
                self.sleep(events);
            }
        }
    }

    /// Tells the threads in `wait_until` to look again.
    pub fn signal(&self) {
        let mut state = lock(&self.0.state);
        state.events += 1;
        let is_awaited = state.waiting > 0;
        drop(state);
        if is_awaited {
            self.0.changed.notify_all();
        }
    }

    /// Ends all waits, and each worker after its current job.
    pub fn close(&self) {
        let mut state = lock(&self.0.state);
        state.is_closed = true;
        let abandoned = (std::mem::take(&mut state.started), std::mem::take(&mut state.offered));
        drop(state);
        drop(abandoned);
        self.0.has_work.notify_all();
        self.signal();
    }

    /// Waits for work that borrows from the caller, which nothing may cut short.
    fn outlast(&self, is_running: impl Fn() -> bool) {
        loop {
            let events = lock(&self.0.state).events;
            if !is_running() {
                return;
            }
            self.sleep(events);
        }
    }

    /// Returns at once if there have been more than `events`.
    fn sleep(&self, events: u64) {
        let mut state = lock(&self.0.state);
        if state.events == events {
            state.waiting += 1;
            let woken = self.0.changed.wait_timeout(state, POLL);
            woken.unwrap_or_else(PoisonError::into_inner).0.waiting -= 1;
        }
    }

    fn enqueue(&self, work: Arc<dyn Queued>, is_long: bool) -> Result<()> {
        let mut state = lock(&self.0.state);
        if state.is_closed {
            return Err(Error::Closed);
        }
        // Withdrawn work would pile up while the workers are busy.
        state.offered.retain(|work| Arc::strong_count(work) > 1);
        if is_long { &mut state.started } else { &mut state.offered }.push_back(work);
        let has_idle = state.idle > 0;
        let is_short_handed = state.started.len() + state.offered.len() > state.idle;
        let needs_thread = is_short_handed && state.workers < self.0.size;
        state.workers += usize::from(needs_thread);
        drop(state);
        if has_idle {
            self.0.has_work.notify_one();
        } else if !is_long {
            self.signal();
        }
        if needs_thread { self.0.threads.start(Worker(self.clone())) } else { Ok(()) }
    }
}
