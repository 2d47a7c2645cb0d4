//! How one of a task's threads waits for another, and hears of its failure.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::error::{Error, Result};
use crate::monitor::lock;

/// A condition variable cannot hear the host's interrupts, so a wait asks this often.
pub const INTERRUPT_POLL: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct Outcome {
    failure: Option<Error>,
    closed: bool,
}

impl Outcome {
    pub fn is_open(&self) -> bool {
        !self.closed
    }

    /// The outcome after closing, which keeps the first failure.
    pub fn closed(&mut self, failure: Option<Error>) -> Self {
        Self { failure: self.failure.take().or(failure), closed: true }
    }

    /// Once closed, returns the failure, and then `Error::Closed`.
    pub fn check(&mut self) -> Result<()> {
        if self.closed { Err(self.failure.take().unwrap_or(Error::Closed)) } else { Ok(()) }
    }
}

/// Fails on an interrupt, or once the state's outcome is closed.
pub fn wait_while<'a, S: AsMut<Outcome>>(
    state: &'a Mutex<S>,
    changed: &Condvar,
    check_interrupt: impl Fn() -> Result<()>,
    is_busy: impl Fn(&S) -> bool,
) -> Result<MutexGuard<'a, S>> {
    loop {
        if is_busy(&lock(state)) {
            check_interrupt()?;
        }
        let waited = changed.wait_timeout_while(lock(state), INTERRUPT_POLL, |state| {
            is_busy(state) && state.as_mut().is_open()
        });
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.as_mut().check()?;
        if !is_busy(&state) {
            return Ok(state);
        }
    }
}
