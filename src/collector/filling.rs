//! Takes records into rounds, and decides where each round ends.
//!
//! The first round, and under the host's combiner every round, must last until stock would spill.
//! A buffer may need more memory for those records than stock's. So it first gets half of what is
//! free. If the rest of the round then looks as if it will fit, the buffer grows. Otherwise its records
//! move to a run in the other half, where they need less than in stock's buffer, and it starts again.

use std::mem;

use super::budget::MIN_BUFFER;
use super::first_batches::FirstBatches;
use super::handoff::Handoff;
use super::round::{Round, spill_alone};
use super::stock::StockSpills;
use super::task::Task;
use crate::buffer::{Mode, Policy};
use crate::error::{Error, Result};
use crate::memory::ByteBuf;

pub struct Filling {
    pub round: Round,
    pub stock: StockSpills,
    /// How many rounds have ended.
    pub rounds: usize,
    pub first_batches: FirstBatches,
    policy: Policy,
    /// Whether the round must go on, because stock has not spilled since it began.
    must_last: bool,
    /// Whether the round must end before the next record.
    must_end: bool,
    /// What the buffer may take once no spill needs the memory.
    limit: usize,
    /// The memory of the round that may still be spilling.
    spilling: usize,
    /// The length of the next records, which `stock` has counted already.
    counted: usize,
}

impl Filling {
    pub fn new(task: &Task) -> Result<Self> {
        let mut filling = Self {
            round: Round::new(task.new_buffer(task.budget.first_buffer)?),
            stock: StockSpills::new(&task.budget),
            rounds: 0,
            first_batches: FirstBatches::default(),
            policy: Policy::new(&task.config),
            must_last: true,
            must_end: false,
            limit: 0,
            spilling: 0,
            counted: 0,
        };
        filling.set_limit(task, task.budget.later_buffer)?;
        Ok(filling)
    }

    /// Whether storing a record takes a lookup or a sort key, and not just a copy.
    pub fn is_expensive(&self, task: &Task) -> bool {
        self.round.buffer.mode() != Mode::Plain || task.order.stores_sort_keys()
    }

    /// Stores the records of `batch` from `at` on, as far as that needs no spill, and returns their end.
    pub fn add(&mut self, task: &Task, batch: &[u8], mut at: usize) -> Result<usize> {
        if task.order.awaits_sample() {
            return self.first_batches.push(task, &batch[at..]).map(|()| batch.len());
        }
        if !self.first_batches.is_empty() {
            return Ok(at);
        }
        while at < batch.len() {
            if self.counted == 0 {
                self.count(task, &batch[at..], 0)?;
            }
            if self.must_end {
                break;
            }
            let buffer = &mut self.round.buffer;
            if buffer.is_empty() {
                buffer.set_mode(self.policy.choose(batch, &task.order)?)?;
            }
            let taken = buffer.add(&batch[at..at + self.counted], &task.order)?;
            (at, self.counted) = (at + taken, self.counted - taken);
            if self.counted > 0 {
                break;
            }
        }
        Ok(at)
    }

    /// Stores all records of `batch` from `at` on.
    pub fn store(
        &mut self,
        task: &Task,
        handoff: &Handoff,
        batch: &[u8],
        mut at: usize,
    ) -> Result<()> {
        self.store_first_batches(task, handoff)?;
        loop {
            at = self.add(task, batch, at)?;
            if at == batch.len() {
                return Ok(());
            }
            at += self.make_room(task, handoff, &batch[at..])?;
        }
    }

    /// Stores the batches that have waited for the order, which must be settled now.
    pub fn store_first_batches(&mut self, task: &Task, handoff: &Handoff) -> Result<()> {
        let mut batches = mem::take(&mut self.first_batches);
        if !batches.is_empty() {
            // The first buffer was made without room for sort keys.
            self.round.buffer = task.new_buffer(task.budget.first_buffer)?;
            self.set_limit(task, self.limit)?;
        }
        while let Some(batch) = batches.pop() {
            self.store(task, handoff, &batch, 0)?;
        }
        Ok(())
    }

    /// Stores `record`, which is a key and its value, and may keep its bytes.
    pub fn store_large(
        &mut self,
        task: &Task,
        handoff: &Handoff,
        partition: u32,
        record: &mut ByteBuf,
        key_len: usize,
    ) -> Result<()> {
        self.store_first_batches(task, handoff)?;
        let (mut batch, size) = (ByteBuf::default(), record.len());
        batch.extend(&partition.to_le_bytes())?;
        let Some(number) = task.large_values.frame(record, key_len, &mut batch)? else {
            *record = ByteBuf::default();
            return self.store(task, handoff, &batch, 0);
        };
        self.count(task, &batch, size.saturating_sub(batch.len()))?;
        // Stock does not write a value before its combiner has seen it, so it needs a round that may hold it.
        self.must_end |= task.has_host_combiner() && !self.must_last && !self.round.is_empty();
        self.store(task, handoff, &batch, 0)?;

        let used = self.round.buffer.used() + self.round.held;
        if !self.must_last || used > task.budget.working {
            return task.large_values.spill(number, &mut record[key_len..]);
        }
        if used + size + self.spilling > task.budget.working {
            self.await_spill(task, handoff)?;
        }
        task.large_values.hold(number, mem::take(record), key_len)?;
        self.round.add_large_value(number, size);
        self.set_limit(task, self.limit)
    }

    /// Fails where stock's count of spills would pass the job's limit, and ours does too.
    pub fn check_spill_limit(&self, task: &Task) -> Result<()> {
        let count = self.stock.count().min(self.rounds + 1);
        match task.config.spill_limit {
            Some(limit) if count > limit => Err(Error::TooManySpills { limit, count }),
            _ => Ok(()),
        }
    }

    /// Shows `stock` the next records, each `extra` bytes longer than it looks.
    fn count(&mut self, task: &Task, rest: &[u8], extra: usize) -> Result<()> {
        if !self.must_last && !task.has_host_combiner() && task.config.spill_limit.is_none() {
            self.counted = rest.len();
            return Ok(());
        }
        let follows_spill;
        (self.counted, follows_spill) = self.stock.take(rest, extra)?;
        let is_oversized = task.has_host_combiner() && self.stock.is_oversized();
        if self.round.is_empty() {
            self.round.is_oversized = is_oversized;
        } else if follows_spill {
            self.must_last = false;
            self.must_end = is_oversized || self.round.is_oversized || self.round.has_overflowed();
            self.set_limit(task, self.usual_limit(task))?;
        }
        Ok(())
    }

    fn usual_limit(&self, task: &Task) -> usize {
        if self.rounds == 0 { task.budget.first_buffer } else { task.budget.later_buffer }
    }

    /// The memory that the round's runs and large values leave.
    fn free(&self, task: &Task) -> usize {
        let extra = if self.rounds == 0 { task.budget.first_round_extra } else { 0 };
        (task.budget.working + extra).saturating_sub(self.round.held).max(MIN_BUFFER)
    }

    fn set_limit(&mut self, task: &Task, limit: usize) -> Result<()> {
        self.limit = limit.clamp(MIN_BUFFER, self.free(task));
        self.round.buffer.allow(self.limit.min(self.free(task).saturating_sub(self.spilling)))
    }

    fn await_spill(&mut self, task: &Task, handoff: &Handoff) -> Result<()> {
        handoff.wait_until_idle(&task.monitor)?;
        self.spilling = 0;
        self.set_limit(task, self.limit)
    }

    /// Deals with the first record of `rest`, which `add` has refused. Returns its length if that has
    /// stored it.
    fn make_room(&mut self, task: &Task, handoff: &Handoff, rest: &[u8]) -> Result<usize> {
        let free = self.free(task);
        if self.must_end {
            self.end_round(task, handoff)?;
        } else if self.limit + self.spilling > free {
            self.await_spill(task, handoff)?;
        } else if self.must_last && self.limit < free && self.rest_of_round_fits(free) {
            self.set_limit(task, free)?;
        } else if self.round.buffer.is_empty() {
            return self.store_alone(task, handoff, rest);
        } else if self.must_last {
            self.empty_buffer(task, handoff)?;
        } else {
            self.end_round(task, handoff)?;
        }
        Ok(0)
    }

    /// Whether the buffer can last until stock spills, if records go on taking as much of it.
    fn rest_of_round_fits(&self, memory: usize) -> bool {
        let buffer = &self.round.buffer;
        let (bytes, used) = (buffer.bytes_added(), buffer.used() as f64);
        let in_stock = StockSpills::size_of(buffer.records(), bytes);
        let growth =
            self.stock.room() as f64 / in_stock as f64 + self.counted as f64 / bytes as f64;
        buffer.is_empty() || used * (1.0 + growth) < buffer.usable(memory) as f64
    }

    /// Lets a round go on whose buffer is full.
    fn empty_buffer(&mut self, task: &Task, handoff: &Handoff) -> Result<()> {
        let (budget, buffer, free) = (&task.budget, &self.round.buffer, self.free(task));
        let fits_memory = budget.stock_spill <= budget.working
            && buffer.used() + buffer.spill_size() as usize <= free.max(2 * MIN_BUFFER);
        if !fits_memory && !task.has_host_combiner() {
            // The round cannot stay off the disk, and no combiner cares where it ends.
            self.must_last = false;
            return self.set_limit(task, self.usual_limit(task));
        }
        self.policy.learn(buffer);
        self.await_spill(task, handoff)?;
        if fits_memory {
            self.round.hold_buffer(task)?;
            self.set_limit(task, self.free(task) / 2)
        } else {
            self.round.spill_buffer(task)?;
            self.set_limit(task, free)
        }
    }

    fn store_alone(&mut self, task: &Task, handoff: &Handoff, rest: &[u8]) -> Result<usize> {
        if !task.has_host_combiner() && !self.round.is_empty() {
            return self.end_round(task, handoff).map(|()| 0);
        }
        self.await_spill(task, handoff)?;
        let (run, len) = spill_alone(task, rest)?;
        self.counted -= len;
        if task.has_host_combiner() {
            self.round.runs.push(run);
        } else {
            handoff.spilled(vec![run], None);
            (self.rounds, self.must_last) = (self.rounds + 1, false);
            self.set_limit(task, self.usual_limit(task))?;
        }
        Ok(len)
    }

    fn end_round(&mut self, task: &Task, handoff: &Handoff) -> Result<()> {
        self.policy.learn(&self.round.buffer);
        self.rounds += 1;
        self.check_spill_limit(task)?;
        self.round.sort_ahead(task, || handoff.is_spilling())?;
        let spare = handoff.take_spare(&task.monitor)?;
        // This is quick, and leaves their memory to the next round while the buffer is being sorted.
        handoff.spilled(self.round.spill_runs(task)?, None);
        let buffer = spare.map_or_else(|| task.new_buffer(task.budget.later_buffer), Ok)?;
        let mut full = mem::replace(&mut self.round, Round::new(buffer));
        self.spilling = full.memory(task);
        (self.must_last, self.must_end) = (task.has_host_combiner(), false);
        self.round.is_oversized = task.has_host_combiner() && self.stock.is_oversized();
        self.set_limit(task, task.budget.later_buffer)?;
        full.buffer.allow(0)?;
        handoff.hand_over(full);
        Ok(())
    }
}
