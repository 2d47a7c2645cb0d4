//! Shares a step of a task with a thread that the host has lent, and that may so call it.

use std::mem;
use std::sync::{Condvar, Mutex, PoisonError};

use crate::error::{Error, Result, catching};
use crate::monitor::{Monitor, lock};
use crate::wait::INTERRUPT_POLL;

type Closure<'a> = Box<dyn FnOnce() -> Result<()> + Send + 'a>;

#[derive(Default)]
pub struct Helper {
    state: Mutex<State>,
    changed: Condvar,
    /// Held through a `join`, so that its closure and result cannot be taken for another's.
    joining: Mutex<()>,
}

#[derive(Default)]
struct State {
    offered: Option<Closure<'static>>,
    result: Option<Result<()>>,
    closed: bool,
}

impl Helper {
    /// For the lent thread: runs the closure, if one comes before `close`.
    pub fn serve(&self) {
        let is_idle = |state: &mut State| state.offered.is_none() && !state.closed;
        drop(self.changed.wait_while(lock(&self.state), is_idle));
        self.take_offer();
    }

    /// Runs the closure, if one is waiting for a thread.
    pub fn take_offer(&self) {
        let closure = lock(&self.state).offered.take();
        if let Some(closure) = closure {
            let result = closure();
            lock(&self.state).result = Some(result);
            self.changed.notify_all();
        }
    }

    /// Runs both steps, at once if a thread takes `beside`. `cancel` is called as soon as one fails.
    pub fn join(
        &self,
        monitor: &Monitor,
        cancel: impl Fn() + Sync,
        here: impl FnOnce() -> Result<()>,
        beside: impl FnOnce() -> Result<()> + Send,
    ) -> Result<()> {
        let _alone = lock(&self.joining);
        let closure: Closure<'_> = Box::new(|| cancelling_on_error(&cancel, beside));
        // SAFETY: nothing below unwinds, or returns before the closure has been dropped.
        let closure = unsafe { mem::transmute::<Closure<'_>, Closure<'static>>(closure) };
        lock(&self.state).offered = Some(closure);
        self.changed.notify_all();

        let mut own = cancelling_on_error(&cancel, here);
        let not_taken = lock(&self.state).offered.take();
        let mut other = not_taken.map(|closure| if own.is_ok() { closure() } else { Ok(()) });
        while other.is_none() {
            let is_running = |state: &mut State| state.result.is_none();
            let waited =
                self.changed.wait_timeout_while(lock(&self.state), INTERRUPT_POLL, is_running);
            other = waited.unwrap_or_else(PoisonError::into_inner).0.result.take();
            own = own.and_then(|()| cancelling_on_error(&cancel, || monitor.check_interrupt()));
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

fn cancelling_on_error(cancel: &impl Fn(), step: impl FnOnce() -> Result<()>) -> Result<()> {
    catching(step).inspect_err(|_| cancel())
}
