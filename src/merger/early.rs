//! The merges before the last one.

use std::mem;

use super::segments::{EarlyMerge, MapRun};
use super::{Merger, Place};
use crate::combine::JavaCombine;
use crate::error::{Result, catching};
use crate::runs::{MergeLimits, RunStore};
use crate::spill::{HeldRun, Run};
use crate::stream::drain;
use crate::task::Holding;

/// A merge in memory holds its records twice for a while, so it takes no more than this part of the
/// runs, or else `LEAST_GROUP` of them.
const GROUP_PART: usize = 32;
const LEAST_GROUP: usize = 32;

impl Merger {
    /// Merges for as long as a merge is due.
    pub(super) fn merge_early(&self) -> Result<()> {
        while let Some(merge) = self.with_segments(|segments| segments.take_due_merge())? {
            let merged = catching(|| match merge {
                EarlyMerge::Held(held, merge) => self.merge_held(held, merge.combines),
                EarlyMerge::Spilled(spilled) => self.merge_spilled(spilled),
            });
            if let Err(failure) = merged {
                let reported = self.java.report_failure(&failure);
                self.fail(failure);
                return reported;
            }
            self.task().workers.signal();
        }
        Ok(())
    }

    /// Merges runs that are in memory to one on disk.
    pub(super) fn merge_held(&self, mut held: Vec<MapRun>, combines: bool) -> Result<()> {
        self.settle_order(&mut held)?;
        self.fit_in_memory(&mut held, self.budget.merge_limits(0))?;
        let mut merged = MapRun::merged(held, Place::Disk, |runs| {
            if combines { self.combine_to_disk(runs) } else { self.store.merge_to_disk(runs) }
        })?;
        let left = self.store.large_values.left_in_heap();
        for number in mem::take(&mut merged.large_values).into_iter().chain(left) {
            self.store.large_values.spill_held(number)?;
        }
        self.with_segments(|segments| segments.spilled.push(merged))
    }

    fn merge_spilled(&self, mut spilled: Vec<MapRun>) -> Result<()> {
        self.settle_order(&mut spilled)?;
        let merged = MapRun::merged(spilled, Place::Disk, |mut runs| {
            self.store.merge_to_fit(&mut runs, self.budget.merge_limits(0))?;
            self.store.merge_to_disk(runs)
        })?;
        self.with_segments(|segments| segments.spilled.push(merged))
    }

    /// Merges neighbours within the heap until one merge can take all of `held`. The framework merges any
    /// number of segments at once, so going to disk for this would write more than it does.
    pub(super) fn fit_in_memory(&self, held: &mut Vec<MapRun>, limits: MergeLimits) -> Result<()> {
        let (most, mut start) = (LEAST_GROUP.max(held.len() / GROUP_PART), 0);
        while let Some(group) = limits.early_merge(&self.reader_memory(held), start) {
            let parts = held.drain(group.start..group.end.min(group.start + most)).collect();
            held.insert(
                group.start,
                MapRun::merged(parts, Place::Heap, |runs| self.merge_to_heap(runs))?,
            );
            start = group.start + 1;
        }
        Ok(())
    }

    pub(super) fn reader_memory(&self, runs: &[MapRun]) -> Vec<usize> {
        self.store.reader_memory(runs.iter().map(|records| &records.run))
    }

    /// The run goes to disk if the heap has no room, or if its folded keys would take far more there.
    fn merge_to_heap(&self, mut runs: Vec<Run>) -> Result<Run> {
        runs.iter_mut().try_for_each(|run| self.examine(run))?;
        let raw_size: u64 = runs.iter().map(Run::raw_size).sum();
        if raw_size > 2 * runs.iter().map(Run::stored_size).sum::<u64>() {
            return self.store.merge_to_disk(runs);
        }
        let chunk = self.budget.chunk_for_share(0.0);
        let size = HeldRun::room_for(raw_size as usize, 1, chunk);
        let Some(room) = self.task().account.room(Holding::Heap, size)? else {
            return self.store.merge_to_disk(runs);
        };
        let mut run = HeldRun::new(room);
        drain(&mut *self.store.merge(runs)?, &mut run, chunk)?;
        run.bytes.shrink().map(|()| Run::Held(run))
    }

    fn combine_to_disk(&self, runs: Vec<Run>) -> Result<Run> {
        let RunStore { task, merges, spills, large_values } = &self.store;
        let size = runs.iter().map(Run::stored_size).sum();
        let merged = self.store.merge(runs)?;
        let combine = JavaCombine {
            combiner: &*self.java,
            merged_by: Some(&merges.order),
            large_values,
            chunk: self.budget.chunk,
            monitor: &task.monitor,
        };
        spills.begin(size)?.write(size, true, |sink| combine.run(merged, sink))
    }
}
