//! A round: the records that make one spill, and that pass the job's combiner together.

use std::mem;

use super::handoff::Handoff;
use super::shared_spill;
use super::sorted::{SortedBuffer, SortedStream};
use super::task::Task;
use crate::buffer::Buffer;
use crate::config::Combine;
use crate::error::Result;
use crate::loan::HeldBytes;
use crate::record::batch;
use crate::sort::{HeadStart, SortPlan};
use crate::spill::Run;
use crate::stream::{Chunk, Source};

pub struct Round {
    pub buffer: Buffer,
    /// Earlier records that the buffer had no room for. The host's combiner has not seen them, and
    /// without one they are all in memory.
    pub runs: Vec<Run>,
    /// The numbers of the large values that are in memory.
    large_values: Vec<u64>,
    /// The memory of those runs and values.
    pub held: usize,
    /// Whether it is one record that is too large for stock's buffer, which stock does not combine.
    pub is_oversized: bool,
    head_start: Option<HeadStart>,
}

impl Round {
    pub fn new(buffer: Buffer) -> Self {
        Self {
            buffer,
            runs: Vec::new(),
            large_values: Vec::new(),
            held: 0,
            is_oversized: false,
            head_start: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.buffer.is_empty() && self.runs.is_empty()
    }

    /// Whether it has records outside its buffer.
    pub fn has_overflowed(&self) -> bool {
        self.held > 0 || !self.runs.is_empty()
    }

    fn has_spilled_runs(&self) -> bool {
        self.runs.iter().any(|run| matches!(run, Run::Spilled(_)))
    }

    /// The native memory that it needs until it is spilled.
    pub fn memory(&self, task: &Task) -> usize {
        let held = if task.budget.loan == 0 { self.held } else { 0 };
        if self.has_spilled_runs() { task.budget.working } else { self.buffer.used() + held }
    }

    /// Notes that `LargeValues` holds `size` bytes for it.
    pub fn add_large_value(&mut self, number: u64, size: usize) {
        self.large_values.push(number);
        self.held += size;
    }

    /// Empties the buffer into a run in memory.
    pub fn hold_buffer(&mut self, task: &Task, room: HeldBytes) -> Result<()> {
        let sorted = SortedBuffer::of(task, &mut self.buffer)?;
        let run = SortedStream::merged(task, Vec::new(), Some(sorted))?.hold(room)?;
        self.held += run.stored_size() as usize;
        self.runs.push(run);
        self.empty_buffer(task)
    }

    /// Where the runs are native memory too, the buffer's pages must make way for them.
    fn empty_buffer(&mut self, task: &Task) -> Result<()> {
        self.buffer.recycle(if task.budget.loan == 0 { 0 } else { task.budget.later_buffer })
    }

    /// Empties the buffer into a run on disk.
    pub fn spill_buffer(&mut self, task: &Task) -> Result<()> {
        let sorted = SortedBuffer::of(task, &mut self.buffer)?;
        self.runs.push(SortedStream::merged(task, Vec::new(), Some(sorted))?.spill()?);
        self.empty_buffer(task)
    }

    /// Brings its runs down to what one merge can take beside the buffer.
    pub fn narrow(&mut self, task: &Task) -> Result<()> {
        if !self.has_spilled_runs() {
            return Ok(());
        }
        if !self.buffer.is_empty() {
            self.spill_buffer(task)?;
        }
        task.merger.narrow(&mut self.runs, task.budget.widest_merge(self.held))
    }

    /// Begins the work of `spill`, which must follow, for as long as `has_time`.
    pub fn sort_ahead(&mut self, task: &Task, has_time: impl Fn() -> bool) -> Result<()> {
        // The host has the memory for one sort beside a combiner's, and runs may need a merge first.
        if !task.has_host_combiner() && self.runs.is_empty() {
            self.head_start =
                HeadStart::take(&mut self.buffer, &task.sort_plan(), &task.monitor, has_time)?;
        }
        Ok(())
    }

    /// Writes its runs as they are, unless a combiner must see them. Merging them would only add a pass.
    /// Those of a task that borrows are too small for that.
    pub fn spill_runs(&mut self, task: &Task) -> Result<Vec<Run>> {
        if task.config.combine != Combine::None || task.budget.loan > 0 {
            return Ok(Vec::new());
        }
        let spill = |run: Run| {
            self.held -= run.stored_size() as usize;
            task.merger.merge_to_disk(vec![run])
        };
        mem::take(&mut self.runs).into_iter().map(spill).collect()
    }

    /// Writes all its records, as the job's combiner leaves them.
    pub fn spill(&mut self, task: &Task, handoff: &Handoff) -> Result<Vec<Run>> {
        self.narrow(task)?;
        let mut spills = self.spill_runs(task)?;
        if !self.is_empty() {
            let plan = SortPlan { head_start: self.head_start.take(), ..task.sort_plan() };
            let memory = self.buffer.used();
            let last = SortedBuffer::planned(task, &mut self.buffer, &plan)?;
            spills.push(if self.runs.is_empty() && shared_spill::pays(task, &last, memory) {
                shared_spill::write(task, last, handoff)?
            } else {
                let stream = SortedStream::merged(task, mem::take(&mut self.runs), Some(last))?;
                stream.combined(!self.is_oversized).spill()?
            });
        }
        self.large_values.drain(..).try_for_each(|number| task.large_values.spill_held(number))?;
        Ok(spills)
    }
}

/// Writes the first record of `batch`, whose key no buffer can take, as a run of its own. Returns the
/// run and the record's length in the batch.
pub fn spill_alone(task: &Task, batch: &[u8]) -> Result<(Run, usize)> {
    let (partition, record) = batch::read(batch, 0, task.config.partitions as usize)?;
    if task.order.screens_keys() {
        task.order.admit(batch, record, &mut Vec::new())?;
    }
    let source = Box::new(OneRecord { partition, bytes: &batch[record.start..record.end] });
    Ok((SortedStream::new(task, source, record.len() as u64).spill()?, record.end))
}

struct OneRecord<'a> {
    partition: u32,
    bytes: &'a [u8],
}

impl Source for OneRecord<'_> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        if !self.bytes.is_empty() {
            chunk.data.extend(mem::take(&mut self.bytes))?;
            chunk.mark(self.partition, 1);
        }
        Ok(())
    }
}
