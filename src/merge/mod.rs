//! Merges sorted sources into one. Of equal keys, the earlier source's come first.

mod checked;
mod code;
mod hosted;
mod input;
mod keys;
mod native;
mod plan;
mod readers;

use std::sync::Arc;

use checked::{CheckedMerge, GuessedMerge};
use hosted::HostMerge;
pub use input::INPUT_MEMORY;
use keys::{Encoded, InKey, SortKeys};
use native::NativeMerge;
pub use plan::MergeLimits;

use crate::error::Result;
use crate::monitor::Monitor;
use crate::order::{Check, KeyOrder, Method, Winners};
use crate::spill::{Run, Spill, SpillStore};
use crate::stream::{Cursor, Source, drain};

/// A merge borrows nothing from its merger, so it may outlive the call that began it.
#[derive(Clone)]
pub struct Merger {
    pub order: Arc<KeyOrder>,
    /// Where early merges go.
    pub spills: Arc<SpillStore>,
    pub monitor: Monitor,
    /// The memory for keys on their way through the host's comparator.
    pub host_memory: usize,
    /// The native memory that is set aside for reading runs.
    pub readers_memory: usize,
}

impl Merger {
    fn chunk(&self) -> usize {
        self.spills.settings.chunk
    }

    pub fn merge<'a>(&self, sources: Vec<Box<dyn Source + 'a>>) -> Result<Box<dyn Source + 'a>> {
        self.merge_through(sources, |native| native)
    }

    /// Like `merge`. The part that runs none of the job's code, if there is one, is read through what
    /// `relay` makes of it.
    pub fn merge_through<'a>(
        &self,
        mut sources: Vec<Box<dyn Source + 'a>>,
        relay: impl FnOnce(Box<dyn Source + 'a>) -> Box<dyn Source + 'a>,
    ) -> Result<Box<dyn Source + 'a>> {
        if sources.len() == 1 {
            return Ok(relay(sources.remove(0)));
        }
        let method = self.order.method();
        // A code can name only so many inputs, and a reducer may hold more tiny segments than that.
        if sources.len() > code::TAGS && !matches!(method, Method::Host) {
            let later = self.merge(sources.split_off(sources.len() / 2))?;
            sources = vec![self.merge(sources)?, later];
        }
        let cursors = sources.into_iter().map(|source| Cursor::new(source, self.chunk()));
        Ok(self.merge_by(&method, cursors.collect::<Result<_>>()?, self.host_memory, relay))
    }

    /// `host_memory` is what the merge may take if the host orders it.
    fn merge_by<'a>(
        &self,
        method: &Method,
        cursors: Vec<Cursor<'a>>,
        host_memory: usize,
        relay: impl FnOnce(Box<dyn Source + 'a>) -> Box<dyn Source + 'a>,
    ) -> Box<dyn Source + 'a> {
        match method {
            Method::Direct(direct) => {
                self.merge_natively(cursors, InKey::new(*direct), method, relay)
            }
            Method::Encoded(field) => {
                self.merge_natively(cursors, Encoded::new(field.clone()), method, relay)
            }
            Method::Host => {
                let winners = Winners::new(self.order.clone(), host_memory);
                Box::new(HostMerge::new(cursors, winners, self.monitor.clone()))
            }
        }
    }

    fn merge_natively<'a>(
        &self,
        cursors: Vec<Cursor<'a>>,
        keys: impl SortKeys + 'a,
        method: &Method,
        relay: impl FnOnce(Box<dyn Source + 'a>) -> Box<dyn Source + 'a>,
    ) -> Box<dyn Source + 'a> {
        let merge = NativeMerge::new(cursors, &keys, self.monitor.clone());
        if !self.order.is_guess() {
            return relay(Box::new(merge));
        }
        let guessed = GuessedMerge::new(merge);
        let check = Check::new(&self.order, method.clone(), self.host_memory / 2);
        Box::new(CheckedMerge::new(guessed.clone(), relay(Box::new(guessed)), check, self.clone()))
    }

    /// What a merge needs for `run`.
    pub fn reader_memory_of(&self, run: &Run) -> usize {
        let excess = run.largest_chunk().saturating_sub(self.chunk());
        run.reader_memory() + INPUT_MEMORY + key_copies(self.order.keys_may_tie()) * excess
    }

    pub fn reader_memory(&self, runs: &[Run]) -> Vec<usize> {
        runs.iter().map(|run| self.reader_memory_of(run)).collect()
    }

    /// Merges neighbours on disk until one merge within `limits` can take all of `runs`.
    pub fn narrow(&self, runs: &mut Vec<Run>, limits: MergeLimits) -> Result<()> {
        let mut start = 0;
        while let Some(group) = limits.early_merge(&self.reader_memory(runs), start) {
            let run = self.merge_to_disk(runs.drain(group.clone()).collect())?;
            runs.insert(group.start, run);
            start = group.start + 1;
        }
        Ok(())
    }

    pub fn merge_to_disk(&self, runs: Vec<Run>) -> Result<Run> {
        let size = runs.iter().map(Run::stored_size).sum();
        let mut merged = self.merge(self.open(runs)?)?;
        Spill::write(&self.spills, size, |sink| drain(&mut *merged, sink, self.chunk()))
    }
}

/// How often a merge may copy what a chunk has beyond its usual size. That may be one large key, and
/// most orders keep each run's current key apart.
pub fn key_copies(keys_may_tie: bool) -> usize {
    if keys_may_tie { 3 } else { 0 }
}
