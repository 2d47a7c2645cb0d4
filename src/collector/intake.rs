//! Queues batches for the intake thread, where storing them would hold the mapper up.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

use super::wait::{Outcome, wait_while};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::memory::Block;
use crate::monitor::lock;

/// How many batches the intake thread may lag behind.
const DEPTH: usize = 4;

#[derive(Default)]
pub struct Intake {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Block>,
    /// The queued batches, and the one being stored.
    unstored: usize,
    spare: Vec<Block>,
    outcome: Outcome,
}

impl AsMut<Outcome> for State {
    fn as_mut(&mut self) -> &mut Outcome {
        &mut self.outcome
    }
}

impl Intake {
    /// Queues a copy of `batch`. Fails if an earlier one has failed, or after `close`.
    pub fn push(&self, batch: &[u8], host: &dyn Host) -> Result<()> {
        let is_full = |state: &State| state.unstored >= DEPTH;
        let spare = wait_while(&self.state, &self.changed, host, is_full)?.spare.pop();
        let mut copy = spare.unwrap_or_default();
        copy.clear();
        copy.extend(batch)?;
        let mut state = lock(&self.state);
        state.outcome.check()?;
        state.queue.push_back(copy);
        state.unstored += 1;
        drop(state);
        self.changed.notify_all();
        Ok(())
    }

    pub fn wait_until_stored(&self, host: &dyn Host) -> Result<()> {
        wait_while(&self.state, &self.changed, host, |state| state.unstored > 0).map(drop)
    }

    /// For the intake thread: the next batch to store, or `None` after `close`.
    pub fn next(&self) -> Option<Block> {
        let waited = self.changed.wait_while(lock(&self.state), |state| {
            state.queue.is_empty() && state.outcome.is_open()
        });
        waited.unwrap_or_else(PoisonError::into_inner).queue.pop_front()
    }

    pub fn stored(&self, batch: Block) {
        let mut state = lock(&self.state);
        if state.outcome.is_open() {
            state.unstored -= 1;
            state.spare.push(batch);
        }
        // Waking the mapper costs about as much as a batch, so it sleeps through two.
        let wakes = state.unstored <= DEPTH / 2;
        drop(state);
        if wakes {
            self.changed.notify_all();
        }
    }

    /// Frees all batches. The next call from the mapper returns `failure`.
    pub fn close(&self, failure: Option<Error>) {
        let mut state = lock(&self.state);
        *state = State { outcome: state.outcome.closed(failure), ..State::default() };
        self.changed.notify_all();
    }
}
