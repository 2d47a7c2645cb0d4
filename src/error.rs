//! The one error type. `bridge::guard` maps it to Java exceptions.

use std::any::Any;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {source}", path.display())]
    File { action: &'static str, path: PathBuf, source: io::Error },
    #[error("the spill {} is damaged: {reason}", path.display())]
    DamagedSpill { path: PathBuf, reason: &'static str },
    /// The map's side is to blame, so the segment should be fetched again.
    #[error("the map output is corrupt: {0}")]
    CorruptSegment(String),
    #[error("cannot allocate {bytes} bytes of native memory: {source}")]
    Memory { bytes: usize, source: io::Error },
    #[error("cannot {action}: {source}")]
    System { action: &'static str, source: io::Error },
    #[error("internal error: malformed {0}")]
    Malformed(&'static str),
    #[error("internal error: panic: {0}")]
    Panic(String),
    /// The job has passed a limit that it has set itself.
    #[error("{0}")]
    Limit(String),
    /// The calling thread gave up waiting. Its records were not taken, and the task may go on.
    #[error("interrupted")]
    Interrupted,
    #[error("the task's native side is closed")]
    Closed,
    /// Raised by Java's own code, and handed back to it unchanged.
    #[error("{0}")]
    Java(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn system(action: &'static str) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::System { action, source }
    }

    fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        Self::Panic(text.unwrap_or("no message").to_owned())
    }
}

/// Runs `work`, turning a panic into an error.
pub fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(Error::from_panic(&*panic)))
}
