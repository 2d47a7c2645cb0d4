//! Sets of sorted runs, which both sides hold: the memory that merging them takes, and their merge down
//! to a number that fits.

mod plan;

use std::sync::Arc;

pub use plan::MergeLimits;

use crate::error::Result;
use crate::merge::{INPUT_MEMORY, Merges, key_copies};
use crate::order::KeyOrder;
use crate::spill::{LargeValues, Run, SpillSettings, SpillStore};
use crate::stream::{Chunk, Source, drain};
use crate::task::{Holding, Java, Reservation, Task};

/// The merged chunk, and the key that a merge keeps while it reads on.
const COPIES_BEYOND_READERS: usize = 2;

/// Where a task keeps its runs, and how it merges them.
pub struct RunStore {
    pub task: Task,
    pub merges: Merges,
    pub spills: Arc<SpillStore>,
    pub large_values: Arc<LargeValues>,
}

struct Reader {
    source: Box<dyn Source>,
    _memory: Arc<Reservation>,
}

impl RunStore {
    /// `java_memory` is for keys on their way through the job's comparator.
    pub fn new(
        task: Task,
        order: KeyOrder,
        settings: SpillSettings,
        java_memory: usize,
        java: &Arc<dyn Java>,
    ) -> Result<Self> {
        let (order, monitor, chunk) = (Arc::new(order), task.monitor.clone(), settings.chunk);
        let spills = SpillStore::new(settings, java.clone(), task.clone())?;
        let large_values = Arc::new(LargeValues::new(spills.clone()));
        Ok(Self {
            task,
            merges: Merges { order, monitor, chunk, java_memory },
            spills,
            large_values,
        })
    }

    /// What a merge needs for `run`.
    pub fn reader_memory_of(&self, run: &Run) -> usize {
        let excess = run.largest_chunk().saturating_sub(self.merges.chunk);
        run.reader_memory() + INPUT_MEMORY + key_copies(self.merges.order.keys_may_tie()) * excess
    }

    pub fn reader_memory<'a>(&self, runs: impl IntoIterator<Item = &'a Run>) -> Vec<usize> {
        runs.into_iter().map(|run| self.reader_memory_of(run)).collect()
    }

    /// The sources of one merge. Their memory stays reserved until the last of them is dropped.
    pub fn open<'a>(&self, runs: Vec<Run>) -> Result<Vec<Box<dyn Source + 'a>>> {
        let largest_chunk = runs.iter().map(Run::largest_chunk).max().unwrap_or(0);
        let size =
            self.reader_memory(&runs).iter().sum::<usize>() + COPIES_BEYOND_READERS * largest_chunk;
        let memory = Arc::new(self.task.account.reserve(Holding::Work, size)?);
        let open = |run: Run| {
            let source = run.into_source(&self.large_values)?;
            Ok(Box::new(Reader { source, _memory: memory.clone() }) as _)
        };
        runs.into_iter().map(open).collect()
    }

    /// Of equal keys, the earlier run's come first.
    pub fn merge<'a>(&self, runs: Vec<Run>) -> Result<Box<dyn Source + 'a>> {
        self.merges.merge(self.open(runs)?)
    }

    /// Merges neighbours on disk until one merge within `limits` can take all of `runs`.
    pub fn merge_to_fit(&self, runs: &mut Vec<Run>, limits: MergeLimits) -> Result<()> {
        let mut start = 0;
        while let Some(group) = limits.early_merge(&self.reader_memory(&*runs), start) {
            let run = self.merge_to_disk(runs.drain(group.clone()).collect())?;
            runs.insert(group.start, run);
            start = group.start + 1;
        }
        Ok(())
    }

    pub fn merge_to_disk(&self, runs: Vec<Run>) -> Result<Run> {
        let size = runs.iter().map(Run::stored_size).sum();
        let mut merged = self.merge(runs)?;
        let spill = self.spills.begin(size)?;
        spill.write(size, true, |sink| drain(&mut *merged, sink, self.merges.chunk))
    }

    /// Stops all work soon. The runs go with whoever holds them.
    pub fn close(&self) {
        self.task.close();
        self.large_values.clear();
    }
}

impl Source for Reader {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        self.source.fill(chunk)
    }
}
