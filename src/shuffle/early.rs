//! The merges before the last one.

use std::mem;

use super::Shuffle;
use super::runs::{EarlyMerge, MapRun};
use crate::combine::HostCombine;
use crate::error::Result;
use crate::merge::{MergeLimits, Merger};
use crate::spill::{HeldRun, Run, Spill};
use crate::stream::drain;

/// A merge in memory holds its records twice for a while, so it takes no more than this part of the
/// runs, or else `LEAST_GROUP` of them.
const GROUP_PART: usize = 32;
const LEAST_GROUP: usize = 32;

impl Shuffle {
    /// Merges for as long as a merge is due. After a failure the shuffle must be closed.
    pub fn merge_early(&self) -> Result<()> {
        loop {
            let merge = self.with_runs(|runs| {
                let merge = runs.take_due_merge();
                runs.is_merging = merge.is_some();
                merge
            });
            self.changed.notify_all();
            match merge? {
                Some(EarlyMerge::Held(held, merge)) => self.merge_held(held, merge.combines)?,
                Some(EarlyMerge::Spilled(spilled)) => self.merge_spilled(spilled)?,
                None => return Ok(()),
            }
        }
    }

    /// Merges runs that are in memory to one on disk, and frees their memory.
    pub(super) fn merge_held(&self, mut held: Vec<MapRun>, combines: bool) -> Result<()> {
        self.infer_order()?;
        self.fit_in_memory(&mut held, self.budget.merge_limits(0))?;
        let mut merged = MapRun::merged(held, |runs| {
            if combines { self.combine_to_disk(runs) } else { self.merger.merge_to_disk(runs) }
        })?;
        for number in mem::take(&mut merged.large_values) {
            self.large_values.spill_held(number)?;
        }
        self.with_runs(|runs| {
            merged.reserved.drain(..).for_each(|(size, place)| runs.schedule.release(size, place));
            runs.spilled.push(merged);
        })
    }

    fn merge_spilled(&self, spilled: Vec<MapRun>) -> Result<()> {
        self.infer_order()?;
        let merged = MapRun::merged(spilled, |mut runs| {
            self.merger.narrow(&mut runs, self.budget.merge_limits(0))?;
            self.merger.merge_to_disk(runs)
        })?;
        self.with_runs(|runs| runs.spilled.push(merged))
    }

    /// Merges neighbours within the heap until one merge can take all of `held`. Stock merges any number
    /// of segments at once, so going to disk for this would write more than it does.
    pub(super) fn fit_in_memory(&self, held: &mut Vec<MapRun>, limits: MergeLimits) -> Result<()> {
        let (most, mut start) = (LEAST_GROUP.max(held.len() / GROUP_PART), 0);
        while let Some(group) = limits.early_merge(&self.reader_memory(held), start) {
            let parts = held.drain(group.start..group.end.min(group.start + most)).collect();
            held.insert(group.start, MapRun::merged(parts, |runs| self.merge_to_heap(runs))?);
            start = group.start + 1;
        }
        Ok(())
    }

    pub(super) fn reader_memory(&self, runs: &[MapRun]) -> Vec<usize> {
        runs.iter().map(|records| self.merger.reader_memory_of(&records.run)).collect()
    }

    /// The run goes to disk if the heap has no room.
    fn merge_to_heap(&self, runs: Vec<Run>) -> Result<Run> {
        let size = runs.iter().map(Run::raw_size).sum::<u64>() as usize;
        let chunk = self.budget.chunk_for_share(0.0);
        let Some(room) = self.merger.spills.loan.lease(HeldRun::room_for(size, 1, chunk))? else {
            return self.merger.merge_to_disk(runs);
        };
        let mut run = HeldRun::new(room);
        drain(&mut *self.merger.merge(self.merger.open(runs)?)?, &mut run, chunk)?;
        run.bytes.shrink().map(|()| Run::Held(run))
    }

    fn combine_to_disk(&self, runs: Vec<Run>) -> Result<Run> {
        let Merger { order, spills, monitor, .. } = &self.merger;
        let size = runs.iter().map(Run::stored_size).sum();
        let merged = self.merger.merge(self.merger.open(runs)?)?;
        let combine = HostCombine {
            combiner: &*self.host,
            merged_by: Some(order),
            large_values: &self.large_values,
            chunk: self.budget.chunk,
            monitor,
        };
        Spill::write(spills, size, |sink| combine.run(merged, sink))
    }
}
