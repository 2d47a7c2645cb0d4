//! Passes full buffers to the spill thread, one at a time, and its runs and failure back.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::wait::{Outcome, wait_while};
use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::format::Run;
use crate::host::Host;
use crate::monitor::lock;

#[derive(Default)]
pub struct Handoff {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    full: Option<Buffer>,
    spilling: bool,
    spare: Option<Buffer>,
    runs: Vec<Run>,
    outcome: Outcome,
}

impl AsMut<Outcome> for State {
    fn as_mut(&mut self) -> &mut Outcome {
        &mut self.outcome
    }
}

impl Handoff {
    /// Fails if a spill has failed, or after `close`.
    pub fn check(&self) -> Result<()> {
        lock(&self.state).outcome.check()
    }

    pub fn is_spilling(&self) -> bool {
        lock(&self.state).spilling
    }

    pub fn wait_until_idle(&self, host: &dyn Host) -> Result<()> {
        self.idle(host).map(drop)
    }

    fn idle(&self, host: &dyn Host) -> Result<MutexGuard<'_, State>> {
        wait_while(&self.state, &self.changed, host, |state| state.spilling)
    }

    /// Hands over `full` once the last spill has ended, and returns the buffer of the one before.
    pub fn exchange(&self, full: Buffer, host: &dyn Host) -> Result<Option<Buffer>> {
        let mut state = self.idle(host)?;
        (state.full, state.spilling) = (Some(full), true);
        self.changed.notify_all();
        Ok(state.spare.take())
    }

    /// Waits for the last spill, and takes all runs in the order of their records.
    pub fn take_runs(&self, host: &dyn Host) -> Result<Vec<Run>> {
        let mut state = self.idle(host)?;
        state.spare = None;
        Ok(std::mem::take(&mut state.runs))
    }

    /// For the spill thread: the next buffer to spill, or `None` after `close`.
    pub fn next_full(&self) -> Option<Buffer> {
        let waited = self
            .changed
            .wait_while(lock(&self.state), |state| state.full.is_none() && state.outcome.is_open());
        waited.unwrap_or_else(PoisonError::into_inner).full.take()
    }

    pub fn spilled(&self, run: Run, spare: Option<Buffer>) {
        let mut state = lock(&self.state);
        if state.outcome.is_open() {
            state.runs.push(run);
            state.spare = spare.or(state.spare.take());
        }
        state.spilling = false;
        self.changed.notify_all();
    }

    /// Frees all buffers and runs held here. The next `check` returns `failure`.
    pub fn close(&self, failure: Option<Error>) {
        let mut state = lock(&self.state);
        *state = State { outcome: state.outcome.closed(failure), ..State::default() };
        self.changed.notify_all();
    }
}
