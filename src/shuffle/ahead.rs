//! Hands the merged records to the reducer. If the host lends a thread, that merges a few chunks ahead.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::error::{Error, Result, catching};
use crate::monitor::lock;
use crate::stream::{Chunk, Source};
use crate::wait::{Outcome, wait_while};

const CHUNK: usize = 128 << 10;
const DEPTH: usize = 8;

/// The lent thread returns after waiting this long, so that the host can see if the reducer is gone.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct MergeAhead {
    source: Mutex<Option<Box<dyn Source>>>,
    /// What the reducer is reading.
    current: Mutex<Chunk>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    has_thread: bool,
    /// The last one is empty.
    merged: VecDeque<Chunk>,
    spare: Vec<Chunk>,
    outcome: Outcome,
}

impl AsMut<Outcome> for State {
    fn as_mut(&mut self) -> &mut Outcome {
        &mut self.outcome
    }
}

impl State {
    /// A chunk that a large key has stretched waits alone.
    fn is_full(&self) -> bool {
        self.merged.len() >= DEPTH || self.merged.back().is_some_and(Chunk::is_stretched)
    }
}

impl MergeAhead {
    pub fn new() -> Self {
        let (source, state, changed) = Default::default();
        Self { source, current: Mutex::new(Chunk::new(CHUNK)), state, changed }
    }

    pub fn begin(&self, source: Box<dyn Source>, has_thread: bool) {
        *lock(&self.source) = Some(source);
        lock(&self.state).has_thread = has_thread;
    }

    fn fill(&self, chunk: &mut Chunk) -> Result<()> {
        chunk.clear();
        lock(&self.source).as_mut().ok_or(Error::Closed)?.fill(chunk)
    }

    /// For the lent thread: merges for a while, and returns whether there is more to merge.
    pub fn work(&self) -> bool {
        loop {
            let is_blocked = |state: &mut State| state.is_full() && state.outcome.is_open();
            let waited = self.changed.wait_timeout_while(lock(&self.state), PATIENCE, is_blocked);
            let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            if state.is_full() || !state.outcome.is_open() {
                return state.outcome.is_open();
            }
            let mut chunk = state.spare.pop().unwrap_or_else(|| Chunk::new(CHUNK));
            drop(state);
            if let Err(failure) = catching(|| self.fill(&mut chunk)) {
                self.close(Some(failure));
                return false;
            }
            let is_last = chunk.is_empty();
            lock(&self.state).merged.push_back(chunk);
            self.changed.notify_all();
            if is_last {
                return false;
            }
        }
    }

    /// Shows `read` the next bytes, which stay where they are until the next call. They are empty after
    /// the last record, and then there must be no further call.
    pub fn next<T>(&self, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let mut current = lock(&self.current);
        let is_behind = |state: &State| state.has_thread && state.merged.is_empty();
        let mut state = wait_while(&self.state, &self.changed, || Ok(()), is_behind)?;
        let Some(next) = state.merged.pop_front() else {
            drop(state);
            self.fill(&mut current)?;
            return read(&current.data);
        };
        state.spare.push(mem::replace(&mut current, next));
        // Waking the other thread costs about as much as a chunk, so it sleeps through several.
        let wakes = state.merged.len() <= DEPTH / 2;
        drop(state);
        if wakes {
            self.changed.notify_all();
        }
        read(&current.data)
    }

    /// Frees the merge and its files. The next call from the reducer returns `failure`.
    pub fn close(&self, failure: Option<Error>) {
        let mut state = lock(&self.state);
        *state = State { outcome: state.outcome.closed(failure), ..State::default() };
        drop(state);
        self.changed.notify_all();
        *lock(&self.source) = None;
    }
}
