//! A round: the records that make one spill, and that pass the job's combiner together. Its latest records
//! are in a buffer, and this is the rest of it.

use std::mem;

use super::Context;
use super::part::{self, RangeRuns};
use crate::buffer::Buffer;
use crate::error::Result;
use crate::spill::Run;
use crate::stream::drain;
use crate::task::Combine;

pub struct Round {
    /// Earlier records that the buffer had no room for. The job's combiner has not seen them.
    pub runs: RangeRuns,
    /// The numbers of the large values that are in memory.
    large_values: Vec<u64>,
    /// The memory of those runs and values.
    pub held: usize,
    /// Whether it is one record that the framework would spill alone, and so not combine.
    pub is_oversized: bool,
}

impl Round {
    pub fn new(context: &Context) -> Self {
        Self {
            runs: RangeRuns::new(context),
            large_values: Vec::new(),
            held: 0,
            is_oversized: false,
        }
    }

    /// Whether it has records outside its buffer.
    pub fn has_overflowed(&self) -> bool {
        self.held > 0 || !self.runs.is_empty()
    }

    /// Notes that `LargeValues` holds `size` bytes for it.
    pub fn add_large_value(&mut self, number: u64, size: usize) {
        self.large_values.push(number);
        self.held += size;
    }

    /// Takes the records of `buffer` as runs: in memory if it `may_hold` them and there is room.
    pub fn take_buffer(
        &mut self,
        context: &Context,
        buffer: &mut Buffer,
        may_hold: bool,
        lanes: usize,
    ) -> Result<()> {
        let parts = RangeRuns::new(context).into_parts(context, Some(buffer))?;
        let runs = match may_hold.then(|| part::rooms(context, &parts)).transpose()?.flatten() {
            Some(rooms) => part::hold(context, parts, rooms, lanes)?,
            None => part::spill(context, parts, false, lanes)?,
        };
        self.held += runs.held_size();
        self.runs.append(runs);
        Ok(())
    }

    /// Writes its runs as they are, unless a combiner must see them. Merging them would only add a pass.
    pub fn spill_runs(&mut self, context: &Context, lanes: usize) -> Result<RangeRuns> {
        if context.settings.combine != Combine::None {
            return Ok(RangeRuns::new(context));
        }
        let (store, size) = (&context.store, self.runs.held_size());
        if size == 0 {
            return Ok(mem::replace(&mut self.runs, RangeRuns::new(context)));
        }
        let spill = store.spills.begin(size as u64)?;
        let write = |run: Run| {
            let size = run.raw_size();
            match run {
                Run::Held(mut held) => {
                    spill.write(size, false, |sink| drain(&mut held, sink, context.budget.chunk))
                }
                spilled => Ok(spilled),
            }
        };
        self.held -= size;
        let runs = mem::replace(&mut self.runs, RangeRuns::new(context));
        let each = |runs: Vec<Run>| runs.into_iter().map(write).collect();
        store.task.workers.for_each(runs.0, lanes, each).map(RangeRuns)
    }

    /// Writes all its records, with those of `buffer`, as the job's combiner leaves them.
    pub fn spill(
        mut self,
        context: &Context,
        mut buffer: Option<&mut Buffer>,
        lanes: usize,
    ) -> Result<RangeRuns> {
        let mut spilled = RangeRuns::new(context);
        if self.runs.has_spilled() {
            spilled = self.spill_runs(context, lanes)?;
        }
        if self.runs.has_spilled() {
            if let Some(buffer) = buffer.take() {
                self.take_buffer(context, buffer, false, lanes)?;
                buffer.recycle(0)?;
            }
            self.runs.merge_to_fit(context, self.held)?;
        }
        let parts = self.runs.into_parts(context, buffer)?;
        spilled.append(part::spill(context, parts, !self.is_oversized, lanes)?);
        let large_values = &context.store.large_values;
        self.large_values.into_iter().try_for_each(|number| large_values.spill_held(number))?;
        Ok(spilled)
    }
}
