//! Merges a few chunks ahead of the reducer, on a thread that the host lends.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::read_ahead::ReadAhead;
use crate::error::{Error, Result, catching};
use crate::monitor::lock;
use crate::stream::{Chunk, Source};
use crate::wait::{Outcome, wait_while};

pub const CHUNK: usize = 128 << 10;
const DEPTH: usize = 8;

/// Waking a thread costs about as much as a chunk, so each sleeps through this many.
const WORTH_WAKING: usize = DEPTH / 2;

/// The lent thread returns after waiting this long, so that the host can see if the reducer is gone.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct MergeAhead {
    source: Mutex<Option<Box<dyn Source>>>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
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
    /// Takes `source` over, and returns one that gives its chunks.
    pub fn relay(
        self: &Arc<Self>,
        source: Box<dyn Source>,
        read_ahead: ReadAhead,
    ) -> Box<dyn Source> {
        *lock(&self.source) = Some(source);
        Box::new(Relay { ahead: self.clone(), read_ahead })
    }

    fn merge_into(&self, chunk: &mut Chunk) -> Result<()> {
        chunk.clear();
        lock(&self.source).as_mut().map_or(Ok(()), |source| source.fill(chunk))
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
            if let Err(failure) = catching(|| self.merge_into(&mut chunk)) {
                self.close(Some(failure));
                return false;
            }
            let is_last = chunk.is_empty();
            let mut state = lock(&self.state);
            state.merged.push_back(chunk);
            let wakes = is_last || state.is_full() || state.merged.len() == WORTH_WAKING;
            drop(state);
            if wakes {
                self.changed.notify_all();
            }
            if is_last {
                return false;
            }
        }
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

/// The reducer's end.
struct Relay {
    ahead: Arc<MergeAhead>,
    read_ahead: ReadAhead,
}

impl Source for Relay {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let MergeAhead { state, changed, .. } = &*self.ahead;
        let is_behind = |state: &State| state.merged.is_empty();
        while is_behind(&lock(state)) && self.read_ahead.read_next()? {}
        let mut state = wait_while(state, changed, || Ok(()), is_behind)?;
        let Some(next) = state.merged.pop_front_if(|next| !next.is_empty()) else { return Ok(()) };
        state.spare.push(mem::replace(chunk, next));
        let wakes = state.merged.len() <= DEPTH - WORTH_WAKING;
        drop(state);
        if wakes {
            changed.notify_all();
        }
        Ok(())
    }
}
