//! Queues records for the intake thread, where storing them would hold the mapper up. All that must
//! wait for a spill happens there too, so a mapper's thread waits only before it hands records over.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Condvar, Mutex, PoisonError};

use crate::error::{Error, Result};
use crate::memory::ByteBuf;
use crate::monitor::lock;
use crate::wait::{Outcome, wait_while};

/// How many batches the intake thread may lag after.
const DEPTH: usize = 4;

/// Batches are smaller than this unless they hold a large record.
pub const USUAL_BATCH: usize = 1 << 20;

pub enum Delivery {
    /// The records from `start` on.
    Batch { bytes: ByteBuf, start: usize },
    /// One key and its value, without framing.
    Large { partition: u32, record: ByteBuf, key_len: usize },
}

#[derive(Default)]
pub struct Intake {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Delivery>,
    /// The queued batches, and the one being stored.
    unstored: usize,
    spare: Vec<ByteBuf>,
    large_spare: ByteBuf,
    outcome: Outcome,
}

impl AsMut<Outcome> for State {
    fn as_mut(&mut self) -> &mut Outcome {
        &mut self.outcome
    }
}

impl Intake {
    /// Queues a copy of `batch`, to be stored from `start` on. Fails if an earlier one has failed, or
    /// after `close`.
    pub fn push(
        &self,
        batch: &[u8],
        start: usize,
        check_interrupt: impl Fn() -> Result<()>,
    ) -> Result<()> {
        let is_full = |state: &State| state.unstored >= DEPTH;
        let spare = wait_while(&self.state, &self.changed, check_interrupt, is_full)?.spare.pop();
        let mut bytes = spare.unwrap_or_default();
        bytes.extend(batch)?;
        self.enqueue(Delivery::Batch { bytes, start })
    }

    /// Queues `delivery` without waiting for room.
    pub fn enqueue(&self, delivery: Delivery) -> Result<()> {
        let mut state = lock(&self.state);
        state.outcome.check()?;
        state.queue.push_back(delivery);
        state.unstored += 1;
        drop(state);
        self.changed.notify_all();
        Ok(())
    }

    pub fn wait_until_stored(&self, check_interrupt: impl Fn() -> Result<()>) -> Result<()> {
        wait_while(&self.state, &self.changed, check_interrupt, |state| state.unstored > 0)
            .map(drop)
    }

    /// The storage of the last large record, whose pages are resident already.
    pub fn take_large_spare(&self) -> ByteBuf {
        mem::take(&mut lock(&self.state).large_spare)
    }

    /// For the intake thread: the next batch to store, or `None` after `close`.
    pub fn next(&self) -> Option<Delivery> {
        let waited = self.changed.wait_while(lock(&self.state), |state| {
            state.queue.is_empty() && state.outcome.is_open()
        });
        waited.unwrap_or_else(PoisonError::into_inner).queue.pop_front()
    }

    pub fn stored(&self, delivery: Delivery) {
        let mut state = lock(&self.state);
        if state.outcome.is_open() {
            state.unstored -= 1;
            match delivery {
                Delivery::Batch { mut bytes, .. } => {
                    bytes.reset(USUAL_BATCH);
                    state.spare.push(bytes);
                }
                Delivery::Large { mut record, .. } => {
                    record.clear();
                    state.large_spare = record;
                }
            }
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
