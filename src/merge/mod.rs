//! Merges sorted sources into one. Of equal keys, the earlier source's come first.

mod checked;
mod code;
mod input;
mod java;
mod keys;
mod native;

use std::sync::Arc;

use checked::{CheckedMerge, GuessedMerge};
pub use input::INPUT_MEMORY;
use java::JavaMerge;
use keys::{Encoded, InKey, SortKeys};
use native::NativeMerge;

use crate::error::Result;
use crate::order::{Check, KeyOrder, Method, Winners};
use crate::stream::{Cursor, Source};
use crate::task::Monitor;

/// Makes a task's merges. A merge borrows nothing from it, and so may outlive the call that began it.
#[derive(Clone)]
pub struct Merges {
    pub order: Arc<KeyOrder>,
    pub chunk: usize,
    pub monitor: Monitor,
    /// The memory for keys on their way through the job's comparator.
    pub java_memory: usize,
}

impl Merges {
    pub fn merge<'a>(&self, sources: Vec<Box<dyn Source + 'a>>) -> Result<Box<dyn Source + 'a>> {
        self.merge_through(sources, Ok)
    }

    /// Like `merge`. The part that runs none of the job's code, if there is one, is read through what
    /// `relay` makes of it.
    pub fn merge_through<'a>(
        &self,
        mut sources: Vec<Box<dyn Source + 'a>>,
        relay: impl FnOnce(Box<dyn Source + 'a>) -> Result<Box<dyn Source + 'a>>,
    ) -> Result<Box<dyn Source + 'a>> {
        if sources.len() == 1 {
            return relay(sources.remove(0));
        }
        let method = self.order.method();
        // A code can name only so many inputs, and a large memory may take more runs than that.
        if sources.len() > code::TAGS && !matches!(method, Method::Java) {
            let later = self.merge(sources.split_off(sources.len() / 2))?;
            sources = vec![self.merge(sources)?, later];
        }
        let cursors = sources.into_iter().map(|source| Cursor::new(source, self.chunk));
        self.merge_by(&method, cursors.collect::<Result<_>>()?, self.java_memory, relay)
    }

    /// `java_memory` is what the merge may take if Java orders it.
    fn merge_by<'a>(
        &self,
        method: &Method,
        cursors: Vec<Cursor<'a>>,
        java_memory: usize,
        relay: impl FnOnce(Box<dyn Source + 'a>) -> Result<Box<dyn Source + 'a>>,
    ) -> Result<Box<dyn Source + 'a>> {
        match method {
            Method::Direct(direct) => {
                self.merge_natively(cursors, InKey::new(*direct), method, relay)
            }
            Method::Encoded(field) => {
                self.merge_natively(cursors, Encoded::new(field.clone()), method, relay)
            }
            Method::Java => {
                let winners = Winners::new(self.order.clone(), java_memory);
                Ok(Box::new(JavaMerge::new(cursors, winners, self.monitor.clone())))
            }
        }
    }

    fn merge_natively<'a>(
        &self,
        cursors: Vec<Cursor<'a>>,
        keys: impl SortKeys + 'a,
        method: &Method,
        relay: impl FnOnce(Box<dyn Source + 'a>) -> Result<Box<dyn Source + 'a>>,
    ) -> Result<Box<dyn Source + 'a>> {
        let merge = NativeMerge::new(cursors, &keys, self.monitor.clone());
        if !self.order.is_guess() {
            return relay(Box::new(merge));
        }
        let guessed = GuessedMerge::new(merge);
        let check = Check::new(&self.order, method.clone(), self.java_memory / 2);
        Ok(Box::new(CheckedMerge::new(
            guessed.clone(),
            relay(Box::new(guessed))?,
            check,
            self.clone(),
        )))
    }
}

/// How often a merge may copy what a chunk has beyond its usual size. That may be one large key, and
/// most orders keep each run's current key apart.
pub fn key_copies(keys_may_tie: bool) -> usize {
    if keys_may_tie { 3 } else { 0 }
}
