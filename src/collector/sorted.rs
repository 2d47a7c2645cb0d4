//! Sorted records on their way to a spill or the output: from a buffer, through a merge and a combiner.

use super::task::Task;
use crate::buffer::{Buffer, Mode};
use crate::combine::{HostCombine, Sums};
use crate::config::Combine;
use crate::error::Result;
use crate::loan::HeldBytes;
use crate::order::KeyOrder;
use crate::sort::{SortPlan, SortedRecords, sort};
use crate::spill::{HeldRun, Run, Spill};
use crate::stream::{Cursor, Sink, Source, drain};

/// A buffer's records in order, before any combiner.
pub struct SortedBuffer<'a> {
    pub records: Box<dyn SortedRecords<'a> + 'a>,
    /// An upper estimate.
    pub size: u64,
    is_summed: bool,
}

impl<'a> SortedBuffer<'a> {
    pub fn of(task: &'a Task, buffer: &'a mut Buffer) -> Result<Self> {
        Self::planned(task, buffer, &task.sort_plan())
    }

    pub fn planned(task: &'a Task, buffer: &'a mut Buffer, plan: &SortPlan<'_>) -> Result<Self> {
        let (size, is_summed) = (buffer.spill_size(), matches!(buffer.mode(), Mode::Summed { .. }));
        if is_summed {
            task.monitor.count(|work| {
                work.combine_input += buffer.records() as u64;
                work.combine_output += buffer.entries() as u64;
            });
        }
        Ok(Self { records: sort(buffer, plan, &task.monitor)?, size, is_summed })
    }

    pub fn split_off_upper(&mut self) -> Result<Self> {
        Ok(Self { records: self.records.split_off_upper()?, ..*self })
    }
}

/// Native sums are applied to every stream, since nobody can see how often. The host's combiner runs
/// only where it is asked for.
pub struct SortedStream<'a> {
    task: &'a Task,
    source: Box<dyn Source + 'a>,
    /// An upper estimate, before any compression and without large values.
    pub size: u64,
    passes_host_combiner: bool,
}

impl<'a> SortedStream<'a> {
    pub fn new(task: &'a Task, source: Box<dyn Source + 'a>, size: u64) -> Self {
        Self { task, source, size, passes_host_combiner: false }
    }

    /// The records of `runs`, which were collected before those of `last`.
    pub fn merged(task: &'a Task, runs: Vec<Run>, last: Option<SortedBuffer<'a>>) -> Result<Self> {
        let mut size = runs.iter().map(Run::stored_size).sum();
        let mut sources = task.merger.open(runs)?;
        let mut is_summed = false;
        if let Some(last) = last {
            (size, is_summed) = (size + last.size, last.is_summed && sources.is_empty());
            sources.push(last.records);
        }
        let mut source = task.merger.merge(sources)?;
        if let (Combine::Sum { width }, false) = (task.config.combine, is_summed) {
            source =
                Box::new(Sums::new(Cursor::new(source, task.budget.chunk)?, width, &task.monitor));
        }
        Ok(Self::new(task, source, size))
    }

    /// Has the host's combiner run, if the job has one and `is_due`.
    pub fn combined(self, is_due: bool) -> Self {
        Self { passes_host_combiner: is_due && self.task.has_host_combiner(), ..self }
    }

    pub fn spill(self) -> Result<Run> {
        let task = self.task;
        Spill::write(&task.spills, self.size, |sink| self.drain(sink, Some(&task.order)))
    }

    /// Makes a run in `room`, which passes no combiner of the host's.
    pub fn hold(mut self, room: HeldBytes) -> Result<Run> {
        let mut run = HeldRun::new(room);
        drain(&mut *self.source, &mut run, self.task.budget.held_chunk)?;
        run.bytes.shrink().map(|()| Run::Held(run))
    }

    /// Moves all records into `sink`. `merged_by` is the order that will read them again, if any.
    pub fn drain(self, sink: &mut dyn Sink, merged_by: Option<&KeyOrder>) -> Result<()> {
        let Self { task, mut source, .. } = self;
        let (chunk, large_values, monitor) = (task.budget.chunk, &task.large_values, &task.monitor);
        if !self.passes_host_combiner {
            return drain(&mut *source, sink, chunk);
        }
        HostCombine { combiner: &*task.host, merged_by, large_values, chunk, monitor }
            .run(source, sink)
    }
}
