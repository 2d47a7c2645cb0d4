//! Passes full rounds to the spill thread, one at a time, and its runs and failure back.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::helper::Helper;
use super::round::Round;
use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::monitor::{Monitor, lock};
use crate::spill::Run;
use crate::wait::{Outcome, wait_while};

#[derive(Default)]
pub struct Handoff {
    state: Mutex<State>,
    changed: Condvar,
    helper: Helper,
}

#[derive(Default)]
struct State {
    full: Option<Round>,
    spilling: bool,
    is_awaited: bool,
    /// Whether a part of the running spill has been offered to `helper`.
    is_shared: bool,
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

    /// Whether the thread that stores records is waiting for a spill, as stock's mapper would be.
    pub fn is_awaited(&self) -> bool {
        lock(&self.state).is_awaited
    }

    /// Waits for the last spill, and meanwhile does the part of it that the spill thread has shared.
    pub fn wait_until_idle(&self, monitor: &Monitor) -> Result<()> {
        drop(self.wait(monitor, |state| state.spilling && !state.is_shared)?);
        self.helper.take_offer();
        self.idle(monitor).map(drop)
    }

    fn idle(&self, monitor: &Monitor) -> Result<MutexGuard<'_, State>> {
        self.wait(monitor, |state| state.spilling)
    }

    fn wait(
        &self,
        monitor: &Monitor,
        is_busy: fn(&State) -> bool,
    ) -> Result<MutexGuard<'_, State>> {
        let mut state = lock(&self.state);
        state.is_awaited = state.spilling;
        drop(state);
        wait_while(&self.state, &self.changed, || monitor.check_interrupt(), is_busy)
    }

    /// Waits for the last spill, and takes a buffer that has been spilled, if one was kept.
    pub fn take_spare(&self, monitor: &Monitor) -> Result<Option<Buffer>> {
        Ok(self.idle(monitor)?.spare.take())
    }

    /// Starts the next spill. The last one must have ended.
    pub fn hand_over(&self, full: Round) {
        let mut state = lock(&self.state);
        if state.outcome.is_open() {
            (state.full, state.spilling) = (Some(full), true);
        }
        self.changed.notify_all();
    }

    /// Waits for the last spill, and takes all runs in the order of their records.
    pub fn take_runs(&self, monitor: &Monitor) -> Result<Vec<Run>> {
        let mut state = self.idle(monitor)?;
        state.spare = None;
        Ok(std::mem::take(&mut state.runs))
    }

    /// For the spill thread: the next round to spill, or `None` after `close`.
    pub fn next_full(&self) -> Option<Round> {
        let waited = self
            .changed
            .wait_while(lock(&self.state), |state| state.full.is_none() && state.outcome.is_open());
        waited.unwrap_or_else(PoisonError::into_inner).full.take()
    }

    /// For the spill thread: runs both steps, unless a thread in `wait_until_idle` takes `beside`.
    pub fn share(
        &self,
        monitor: &Monitor,
        here: impl FnOnce() -> Result<()>,
        beside: impl FnOnce() -> Result<()> + Send,
    ) -> Result<()> {
        let announce_and_work = || {
            lock(&self.state).is_shared = true;
            self.changed.notify_all();
            here()
        };
        // A failure cancels nothing. The mapper might notice that first, and never hear of the cause.
        self.helper.join(monitor, || (), announce_and_work, beside)
    }

    pub fn spilled(&self, runs: Vec<Run>, spare: Option<Buffer>) {
        let mut state = lock(&self.state);
        if state.outcome.is_open() {
            state.runs.extend(runs);
            state.spare = spare.or(state.spare.take());
        }
        (state.spilling, state.is_awaited, state.is_shared) = (false, false, false);
        self.changed.notify_all();
    }

    /// Frees all buffers and runs held here. The next `check` returns `failure`.
    pub fn close(&self, failure: Option<Error>) {
        let mut state = lock(&self.state);
        *state = State { outcome: state.outcome.closed(failure), ..State::default() };
        self.changed.notify_all();
    }
}
