//! Shares the last step of a task with a thread that the host has lent, and that may so call it.

use std::mem;
use std::sync::{Condvar, Mutex, PoisonError};

use super::wait::INTERRUPT_POLL;
use crate::error::{Error, Result, catching};
use crate::monitor::{Monitor, lock};

type Errand<'a> = Box<dyn FnOnce() -> Result<()> + Send + 'a>;

#[derive(Default)]
pub struct Helper {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    offered: Option<Errand<'static>>,
    result: Option<Result<()>>,
    closed: bool,
}

impl Helper {
    /// For the lent thread: runs the errand, if one comes before `close`.
    pub fn serve(&self) {
        let is_idle = |state: &mut State| state.offered.is_none() && !state.closed;
        let waited = self.changed.wait_while(lock(&self.state), is_idle);
        let errand = waited.unwrap_or_else(PoisonError::into_inner).offered.take();
        if let Some(errand) = errand {
            let result = errand();
            lock(&self.state).result = Some(result);
            self.changed.notify_all();
        }
    }

    /// Runs both steps at once. If one fails, the other is cancelled.
    pub fn join(
        &self,
        monitor: &Monitor,
        here: impl FnOnce() -> Result<()>,
        beside: impl FnOnce() -> Result<()> + Send,
    ) -> Result<()> {
        let errand: Errand<'_> = Box::new(|| cancelling_on_error(monitor, beside));
        // SAFETY: nothing below unwinds, or returns before the errand has been run and dropped.
        let errand = unsafe { mem::transmute::<Errand<'_>, Errand<'static>>(errand) };
        lock(&self.state).offered = Some(errand);
        self.changed.notify_all();

        let mut own = cancelling_on_error(monitor, here);
        let not_taken = lock(&self.state).offered.take();
        let mut other = not_taken.map(|errand| errand());
        while other.is_none() {
            let is_running = |state: &mut State| state.result.is_none();
            let waited =
                self.changed.wait_timeout_while(lock(&self.state), INTERRUPT_POLL, is_running);
            other = waited.unwrap_or_else(PoisonError::into_inner).0.result.take();
            own = own
                .and_then(|()| cancelling_on_error(monitor, || monitor.host().check_interrupt()));
        }
        match (own, other) {
            (Ok(()) | Err(Error::Closed), Some(Err(cause))) => Err(cause),
            (own, _) => own,
        }
    }

    pub fn close(&self) {
        lock(&self.state).closed = true;
        self.changed.notify_all();
    }
}

fn cancelling_on_error(monitor: &Monitor, step: impl FnOnce() -> Result<()>) -> Result<()> {
    catching(step).inspect_err(|_| monitor.cancel())
}
