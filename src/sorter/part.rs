//! The records of one range of partitions, on their way from runs and a buffer through a merge and a
//! combiner. Any thread may take a range, and needs nothing of the others.

use std::mem;

use super::Context;
use crate::buffer::{Buffer, Mode};
use crate::combine::{JavaCombine, Sums};
use crate::error::Result;
use crate::order::KeyOrder;
use crate::record::batch;
use crate::sort::{RecordSizes, SortedRange, sort};
use crate::spill::{HeldRun, Run};
use crate::stream::{Chunk, Cursor, Sink, Source, drain};
use crate::task::{Combine, HeldBytes, Holding};

/// For each range, its runs in the order in which their records were collected.
pub struct RangeRuns(pub Vec<Vec<Run>>);

pub struct Part<'a> {
    context: &'a Context,
    runs: Vec<Run>,
    /// Collected after those of the runs.
    buffered: Option<SortedRange<'a>>,
    is_summed: bool,
}

impl RangeRuns {
    pub fn new(context: &Context) -> Self {
        Self((0..context.ranges.count()).map(|_| Vec::new()).collect())
    }

    /// Writes the first record of `batch`, whose key no buffer can take, as a run of its own. Returns the
    /// record's length in the batch too.
    pub fn of_first_record(context: &Context, batch: &[u8]) -> Result<(Self, usize)> {
        let (partition, record) = batch::read(batch, 0, context.settings.partitions as usize)?;
        if context.order().screens_keys() {
            context.order().admit(batch, record, &mut Vec::new())?;
        }
        let records = Box::new(OneRecord { partition, bytes: &batch[record.start..record.end] });
        let sizes = RecordSizes { all: record.len() as u64, largest: record.len() };
        let mut parts = Self::new(context).into_parts(context, None)?;
        let part = &mut parts[context.ranges.of(partition as usize)];
        (part.buffered, part.is_summed) = (Some(SortedRange { records, sizes }), true);
        Ok((spill(context, parts, false, 1)?, record.end))
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }

    pub fn has_spilled(&self) -> bool {
        self.0.iter().flatten().any(|run| matches!(run, Run::Spilled(_)))
    }

    pub fn held_size(&self) -> usize {
        let held = self.0.iter().flatten().filter(|run| matches!(run, Run::Held(_)));
        held.map(Run::stored_size).sum::<u64>() as usize
    }

    pub fn append(&mut self, later: Self) {
        self.0.iter_mut().zip(later.0).for_each(|(runs, later)| runs.extend(later));
    }

    /// Brings each range down to what one merge can take beside `held` bytes of records.
    pub fn merge_to_fit(&mut self, context: &Context, held: usize) -> Result<()> {
        let limits = context.budget.widest_merge(held);
        self.0.iter_mut().try_for_each(|runs| context.store.merge_to_fit(runs, limits))
    }

    /// Begins to sort `buffer`, and returns a part for each range.
    pub fn into_parts<'a>(
        self,
        context: &'a Context,
        buffer: Option<&'a mut Buffer>,
    ) -> Result<Vec<Part<'a>>> {
        let (mut ranges, mut is_summed) = (Vec::new().into_iter(), false);
        if let Some(buffer) = buffer.filter(|buffer| !buffer.is_empty()) {
            is_summed = matches!(buffer.mode(), Mode::Summed { .. });
            if is_summed {
                context.store.task.monitor.count(|work| {
                    work.combine_input += buffer.records() as u64;
                    work.combine_output += buffer.entries() as u64;
                });
            }
            ranges = sort(buffer, context.sort_plan())?.into_iter();
        }
        let part = |runs: Vec<Run>| Part {
            context,
            buffered: ranges.next().filter(|range| range.sizes.all > 0),
            is_summed: is_summed && runs.is_empty(),
            runs,
        };
        Ok(self.0.into_iter().map(part).collect())
    }
}

impl<'a> Part<'a> {
    /// The size of its records before any combiner, with stubs for their large values.
    pub fn raw_size(&self) -> u64 {
        self.runs.iter().map(Run::raw_size).sum::<u64>() + self.buffered_size()
    }

    pub fn stored_size(&self) -> u64 {
        self.runs.iter().map(Run::stored_size).sum()
    }

    pub fn buffered_size(&self) -> u64 {
        self.buffered.as_ref().map_or(0, |range| range.sizes.all)
    }

    /// Whether no record is much larger than a chunk.
    pub fn has_small_records(&self) -> bool {
        let buffered = self.buffered.iter().map(|range| range.sizes.largest);
        let mut largest = self.runs.iter().map(Run::largest_chunk).chain(buffered);
        largest.all(|size| size <= 2 * self.context.budget.chunk)
    }

    /// Native sums are applied to every stream, since nobody can see how often.
    fn open(self) -> Result<Box<dyn Source + 'a>> {
        let Context { store, settings, budget, .. } = self.context;
        let mut sources = store.open(self.runs)?;
        sources.extend(self.buffered.map(|range| range.records));
        let merged = store.merges.merge(sources)?;
        Ok(match settings.combine {
            Combine::Sum { width } if !self.is_summed => {
                Box::new(Sums::new(Cursor::new(merged, budget.chunk)?, width, &store.task.monitor))
            }
            _ => merged,
        })
    }

    /// Moves all records into `sink`, through the job's combiner if it has one and that `is_due`.
    /// `merged_by` is the order that will read them again, if any.
    pub fn drain(
        self,
        sink: &mut dyn Sink,
        is_due: bool,
        merged_by: Option<&KeyOrder>,
    ) -> Result<()> {
        let context = self.context;
        if self.raw_size() == 0 {
            return Ok(());
        }
        let (mut source, chunk) = (self.open()?, context.budget.chunk);
        if !is_due || !context.has_java_combiner() {
            return drain(&mut *source, sink, chunk);
        }
        let (large_values, monitor) = (&context.store.large_values, &context.store.task.monitor);
        JavaCombine { combiner: &*context.java, merged_by, large_values, chunk, monitor }
            .run(source, sink)
    }
}

/// Writes `parts` as one spill, on up to `lanes` threads.
pub fn spill(
    context: &Context,
    parts: Vec<Part<'_>>,
    combines: bool,
    lanes: usize,
) -> Result<RangeRuns> {
    let size_of = |part: &Part<'_>| part.stored_size() + part.buffered_size();
    let total: u64 = parts.iter().map(size_of).sum();
    if total == 0 {
        return Ok(RangeRuns::new(context));
    }
    // Each thread would hold its own copies of a large record.
    let lanes = if parts.iter().all(Part::has_small_records) { lanes } else { 1 };
    let spill = context.store.spills.begin(total)?;
    let write = |part: Part<'_>| match size_of(&part) {
        0 => Ok(Vec::new()),
        size => {
            let is_alone = lanes == 1 || 2 * size > total;
            let produce = |sink: &mut dyn Sink| part.drain(sink, combines, Some(context.order()));
            spill.write(size, is_alone, produce).map(|run| vec![run])
        }
    };
    context.store.task.workers.for_each(parts, lanes, write).map(RangeRuns)
}

/// The memory for each of `parts` as a run, unless the task borrows and the heap has too little.
pub fn rooms(context: &Context, parts: &[Part<'_>]) -> Result<Option<Vec<HeldBytes>>> {
    let holding = if context.budget.loan == 0 { Holding::Native } else { Holding::Heap };
    let room = |(range, part): (usize, &Part<'_>)| {
        let size = part.raw_size() as usize;
        let partitions = context.ranges.partitions(range).len().min(size);
        let size = HeldRun::room_for(size, partitions, context.budget.held_chunk);
        context.store.task.account.room(holding, size)
    };
    parts.iter().enumerate().map(room).collect()
}

/// Makes runs in memory, which pass no combiner of the job's.
pub fn hold(
    context: &Context,
    parts: Vec<Part<'_>>,
    rooms: Vec<HeldBytes>,
    lanes: usize,
) -> Result<RangeRuns> {
    let hold = |(part, room): (Part<'_>, HeldBytes)| {
        if part.raw_size() == 0 {
            return Ok(Vec::new());
        }
        let mut run = HeldRun::new(room);
        drain(&mut *part.open()?, &mut run, context.budget.held_chunk)?;
        run.bytes.shrink().map(|()| vec![Run::Held(run)])
    };
    let parts = parts.into_iter().zip(rooms).collect();
    context.store.task.workers.for_each(parts, lanes, hold).map(RangeRuns)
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
