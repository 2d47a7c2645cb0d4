//! Items that pass one stage in order, on whichever thread is free. The owner bounds their number.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::mem;
use std::sync::{Arc, Mutex};

use super::{Queued, Workers};
use crate::error::{Error, Result, catching};
use crate::task::lock;

/// A step must not run the job's code, since any thread may take it.
type Step<S, T> = fn(&mut S, &mut T) -> Result<()>;

/// It must be dropped, and not leaked, before what its stage borrows.
pub struct Pipe<'a, S: Send + 'a, T: Send + 'static> {
    shared: Arc<Shared<S, T>>,
    len: usize,
    borrows: PhantomData<&'a ()>,
}

struct Shared<S, T> {
    workers: Workers,
    step: Step<S, T>,
    /// Waking a thread costs about as much as an item, so each side sleeps through this many.
    batch: usize,
    state: Mutex<State<S, T>>,
}

struct State<S, T> {
    /// Gone while a thread is running it, and after a failure.
    stage: Option<S>,
    sent: VecDeque<T>,
    done: VecDeque<Result<T>>,
    is_offered: bool,
    is_running: bool,
}

impl<'a, S: Send + 'a, T: Send + 'static> Pipe<'a, S, T> {
    /// The owner will have up to `depth` items in it.
    pub fn new(workers: &Workers, depth: usize, stage: S, step: Step<S, T>) -> Self {
        let (sent, done) = Default::default();
        let state = State { stage: Some(stage), sent, done, is_offered: false, is_running: false };
        let (workers, batch) = (workers.clone(), depth.div_ceil(2));
        let shared = Arc::new(Shared { workers, step, batch, state: Mutex::new(state) });
        Self { shared, len: 0, borrows: PhantomData }
    }

    /// How many items have been sent and not received.
    pub fn pending(&self) -> usize {
        self.len
    }

    pub fn send(&mut self, item: T) -> Result<()> {
        lock(&self.shared.state).sent.push_back(item);
        self.len += 1;
        self.offer()
    }

    /// The oldest item, if it has passed the stage.
    pub fn try_receive(&mut self) -> Result<Option<T>> {
        let item = lock(&self.shared.state).done.pop_front();
        self.len -= usize::from(item.is_some());
        item.transpose()
    }

    /// The oldest item, once it has passed the stage, or `None` if the pipe is empty.
    pub fn receive(&mut self) -> Result<Option<T>> {
        let shared = &*self.shared;
        if self.len > 0 && lock(&shared.state).done.is_empty() {
            let has_passed = || {
                shared.pass(|state| state.done.is_empty());
                !lock(&shared.state).done.is_empty()
            };
            shared.workers.wait_until(has_passed, &|| Ok(()))?;
            self.offer()?;
        }
        self.try_receive()
    }

    /// Lends the stage of an empty pipe to its owner.
    pub fn with_stage<R>(&mut self, visit: impl FnOnce(&mut S) -> Result<R>) -> Result<R> {
        let mut stage = self.take_stage()?;
        let result = visit(&mut stage);
        lock(&self.shared.state).stage = Some(stage);
        result
    }

    /// Takes the stage out of an empty pipe.
    pub fn take_stage(&mut self) -> Result<S> {
        lock(&self.shared.state).stage.take().ok_or(Error::Closed)
    }

    fn offer(&self) -> Result<()> {
        let (shared, mut state) = (&self.shared, lock(&self.shared.state));
        let is_due = state.sent.len() >= shared.batch || state.done.len() < shared.batch;
        let is_served = state.sent.is_empty() || state.is_offered || state.is_running;
        if !is_due || is_served || shared.workers.threads() == 1 {
            return Ok(());
        }
        state.is_offered = true;
        drop(state);
        // SAFETY: `drop` takes the stage away, after which the queue's copy borrows nothing.
        let work =
            unsafe { mem::transmute::<Arc<dyn Queued + 'a>, Arc<dyn Queued>>(shared.clone()) };
        shared.workers.enqueue(work, false)
    }
}

impl<S, T> Shared<S, T> {
    /// Passes items through the stage for as long as `goes_on`, unless another thread is doing so.
    fn pass(&self, goes_on: impl Fn(&State<S, T>) -> bool) {
        let mut state = lock(&self.state);
        while !state.is_running && goes_on(&state) {
            let Some(mut item) = state.sent.pop_front() else { return };
            let mut stage = state.stage.take();
            state.is_running = true;
            drop(state);
            let stepped = catching(|| (self.step)(stage.as_mut().ok_or(Error::Closed)?, &mut item));
            let stage = stage.filter(|_| stepped.is_ok());
            state = lock(&self.state);
            (state.stage, state.is_running) = (stage, false);
            state.done.push_back(stepped.map(|()| item));
            if state.done.len() == self.batch || state.sent.is_empty() {
                self.workers.signal();
            }
        }
    }
}

impl<S: Send, T: Send> Queued for Shared<S, T> {
    fn run(&self) {
        lock(&self.state).is_offered = false;
        self.pass(|_| true);
    }
}

impl<S: Send, T: Send + 'static> Drop for Pipe<'_, S, T> {
    fn drop(&mut self) {
        let shared = &*self.shared;
        let unsent = mem::take(&mut lock(&shared.state).sent);
        shared.workers.outlast(|| lock(&shared.state).is_running);
        let mut state = lock(&shared.state);
        let rest = (unsent, state.stage.take(), mem::take(&mut state.done));
        drop(state);
        drop(rest);
    }
}
