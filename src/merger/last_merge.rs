//! Brings the runs down to what one merge can take, and begins that merge.

use std::cmp::Reverse;
use std::mem;

use super::segments::MapRun;
use super::{Merger, Place};
use crate::error::Result;
use crate::memory::trim_allocator;
use crate::order::{Sample, WORTH_A_GUESS};
use crate::spill::{Expander, Run};
use crate::stream::{Source, WORTH_SHARING, read_ahead};
use crate::task::{Holding, lock};

/// The size of the chunks that the reader gets.
pub const CHUNK: usize = 128 << 10;

impl Merger {
    /// Once all segments are committed, waits a while for the early merges, and returns whether they are over.
    pub fn await_early_merges(&self) -> Result<bool> {
        self.with_segments(|segments| segments.is_complete = true)?;
        self.wait_briefly(|segments| segments.is_merging)
    }

    /// Starts the last merge, once all segments are committed, and returns the size of its records.
    pub fn begin_merge(&self) -> Result<u64> {
        while !self.await_early_merges()? {}
        let (mut held, mut spilled) = self.with_segments(|segments| {
            let runs = (mem::take(&mut segments.held), mem::take(&mut segments.spilled));
            segments.failure.take().map_or(Ok(runs), Err)
        })??;
        self.show_keys(&mut held)?;
        self.show_keys(&mut spilled)?;
        let size: u64 = held.iter().chain(&spilled).map(|records| records.run.raw_size()).sum();
        self.with_segments(|segments| {
            segments.spilled = spilled;
            if size < WORTH_A_GUESS as u64 {
                segments.sample = Sample::default();
            }
        })?;
        self.infer_order()?;
        let runs = self.last_runs(held)?;
        // The reader is about to get its heap back.
        self.task().account.stop_keeping();
        trim_allocator();

        let large_values = &self.store.large_values;
        let size = runs.iter().map(Run::raw_size).sum::<u64>() + large_values.raw_size();
        let stored = runs.iter().map(Run::stored_size).sum::<u64>() + large_values.stored_size();
        self.task().monitor.tick()?;
        self.task().monitor.begin_final_merge(stored);
        // Large records do not queue up: that would multiply their memory.
        let are_small = runs.iter().all(|run| run.largest_chunk() <= 4 * CHUNK);
        let merged = if are_small && size >= WORTH_SHARING {
            self.merge_ahead(runs)?
        } else {
            self.store.merge(runs)?
        };
        let mut slot = lock(&self.merged);
        self.task().monitor.tick()?;
        *slot = Some(Box::new(Expander::new(merged, large_values)));
        Ok(size)
    }

    /// A worker merges ahead of the reader. Reading, checking and decompressing the runs is much of the
    /// work, so a reader that would wait does that, for as many runs as have the memory for a second chunk.
    fn merge_ahead(&self, runs: Vec<Run>) -> Result<Box<dyn Source>> {
        let (workers, readers) = (&self.task().workers, self.store.reader_memory(&runs));
        let limits = self.budget.merge_limits(self.task().account.reserved(Holding::Native));
        let ahead = (self.budget.merged_ahead / CHUNK).max(2);
        let mut room = limits.memory.saturating_sub(readers.iter().sum::<usize>() + ahead * CHUNK);
        let mut sources = Vec::new();
        for (source, memory) in self.store.open(runs)?.into_iter().zip(readers) {
            sources.push(if memory <= room {
                room -= memory;
                read_ahead(source, workers, 1, self.budget.chunk)?
            } else {
                source
            });
        }
        self.store.merges.merge_through(sources, |native| read_ahead(native, workers, ahead, CHUNK))
    }

    fn last_runs(&self, held: Vec<MapRun>) -> Result<Vec<Run>> {
        let mut kept = self.free_heap(held)?;
        let mut limits = self.budget.merge_limits(self.task().account.reserved(Holding::Native));
        let mut spilled = self.with_segments(|segments| mem::take(&mut segments.spilled))?;
        let memory_of = |runs: &[MapRun]| self.reader_memory(runs).iter().sum::<usize>();
        let for_spilled = memory_of(&spilled).min(limits.memory / 2);
        limits.memory -= for_spilled;
        self.fit_in_memory(&mut kept, limits)?;
        limits.memory = (limits.memory + for_spilled).saturating_sub(memory_of(&kept));

        let mut runs = Vec::new();
        if limits.fit(spilled.len(), memory_of(&spilled)) {
            kept.append(&mut spilled);
        } else {
            spilled.sort_by_key(|records| records.run.stored_size());
            runs.extend(spilled.into_iter().map(|records| records.run));
            self.store.merge_to_fit(&mut runs, limits)?;
        }
        kept.sort_by_key(|records| records.first_map);
        runs.extend(kept.into_iter().map(|records| records.run));
        Ok(runs)
    }

    /// Merges to disk what may not stay in the heap, the smallest first, and returns the runs that stay in
    /// memory.
    fn free_heap(&self, held: Vec<MapRun>) -> Result<Vec<MapRun>> {
        let mut room = self.with_segments(|segments| segments.schedule.kept_in_heap())?;
        let (mut in_heap, mut kept): (Vec<_>, _) =
            held.into_iter().partition(|records| records.place == Place::Heap);
        if in_heap.iter().map(|records| records.size).sum::<u64>() > room {
            in_heap.sort_by_key(|records| Reverse(records.size));
            let stays = |records: &&MapRun| {
                room.checked_sub(records.size).map(|rest| room = rest).is_some()
            };
            let leaving = in_heap.split_off(in_heap.iter().take_while(stays).count());
            self.merge_held(leaving, false)?;
        }
        kept.append(&mut in_heap);
        Ok(kept)
    }
}
