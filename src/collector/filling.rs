//! Takes records into rounds, and carries out what `schedule` decides when a buffer is full.

use std::mem;

use super::budget::MIN_BUFFER;
use super::first_batches::FirstBatches;
use super::handoff::Handoff;
use super::round::{Round, spill_alone};
use super::schedule::{self, FullBuffer, SpillPoint, Step};
use super::stock::StockSpills;
use super::task::Task;
use crate::buffer::{Mode, Policy};
use crate::error::{Error, Result};
use crate::loan::HeldBytes;
use crate::memory::ByteBuf;

pub struct Filling {
    pub round: Round,
    pub stock: StockSpills,
    /// How many rounds have ended.
    pub rounds: usize,
    pub first_batches: FirstBatches,
    policy: Policy,
    spill_point: SpillPoint,
    /// What the buffer may take once no spill needs the memory.
    limit: usize,
    /// The memory of the round that may still be spilling. In a task that borrows, it is the heap's.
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
            spill_point: SpillPoint::NotYet,
            limit: 0,
            spilling: 0,
            counted: 0,
        };
        filling.set_limit(task, task.budget.later_buffer)?;
        Ok(filling)
    }

    /// Whether storing is worth another thread: it takes a lookup or a sort key, and not just a copy.
    pub fn is_expensive(&self, task: &Task) -> bool {
        !self.keeps_to_mappers_thread(task)
            && (self.round.buffer.mode() != Mode::Plain || task.order.stores_sort_keys())
    }

    /// Stock runs the job's comparator on the mapper's thread alone until it first spills, and a job may
    /// count on that. The job's combiner runs no sooner than stock's anyway.
    pub fn keeps_to_mappers_thread(&self, task: &Task) -> bool {
        task.may_compare_in_host() && !self.stock.has_spilled_aside
    }

    /// For the mapper's thread: stores the first records of `batch`, as far as that needs no wait for
    /// another thread, and returns their end.
    pub fn store_here(&mut self, task: &Task, handoff: &Handoff, batch: &[u8]) -> Result<usize> {
        if !task.order.awaits_sample() {
            self.store_first_batches(task, handoff)?;
        }
        let mut at = self.add(task, batch, 0)?;
        while at < batch.len() && self.keeps_to_mappers_thread(task) {
            at += self.make_room(task, handoff, &batch[at..])?;
            at = self.add(task, batch, at)?;
        }
        Ok(at)
    }

    /// Stores the records of `batch` from `at` on, as far as that needs no spill, and returns their end.
    fn add(&mut self, task: &Task, batch: &[u8], mut at: usize) -> Result<usize> {
        if task.order.awaits_sample() {
            return self.first_batches.push(task, &batch[at..]).map(|()| batch.len());
        }
        while at < batch.len() {
            if self.counted == 0 {
                self.count(task, &batch[at..], 0)?;
            }
            if self.spill_point == SpillPoint::Required {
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
        if task.order.awaits_sample() {
            self.first_batches.infer_order(task, record.get(..key_len))?;
        }
        self.store_first_batches(task, handoff)?;
        let (mut batch, size) = (ByteBuf::default(), record.len());
        batch.extend(&partition.to_le_bytes())?;
        let Some(number) = task.large_values.frame(record, key_len, &mut batch)? else {
            *record = ByteBuf::default();
            return self.store(task, handoff, &batch, 0);
        };
        self.count(task, &batch, size.saturating_sub(batch.len()))?;
        // Stock does not write a value before its combiner has seen it, so it needs a round that may hold it.
        if task.has_host_combiner()
            && self.spill_point == SpillPoint::Allowed
            && !self.round.is_empty()
        {
            self.spill_point = SpillPoint::Required;
        }
        self.store(task, handoff, &batch, 0)?;
        match self.take_large_value(task, handoff, record, key_len)? {
            Some(value) => {
                task.large_values.hold(number, value)?;
                self.round.add_large_value(number, size);
                self.set_limit(task, self.limit)
            }
            None => task.large_values.spill(number, &mut record[key_len..]),
        }
    }

    /// The value of `record`, if it should wait in memory.
    fn take_large_value(
        &mut self,
        task: &Task,
        handoff: &Handoff,
        record: &mut ByteBuf,
        key_len: usize,
    ) -> Result<Option<HeldBytes>> {
        let budget = &task.budget;
        let (used, memory) = match budget.loan {
            0 => (self.round.buffer.used() + self.round.held, budget.working),
            loan => (self.round.held + record.len(), loan),
        };
        if self.spill_point != SpillPoint::NotYet || used > memory {
            return Ok(None);
        }
        if used + record.len() + self.spilling > memory {
            self.await_spill(task, handoff)?;
        }
        if budget.loan == 0 {
            return Ok(Some(HeldBytes::of(mem::take(record), key_len)));
        }
        let mut room = task.spills.loan.lease(record.len() - key_len)?;
        room.iter_mut().try_for_each(|room| room.push(&record[key_len..]))?;
        Ok(room)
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
        if self.spill_point != SpillPoint::NotYet
            && !task.has_host_combiner()
            && task.config.spill_limit.is_none()
            && !self.keeps_to_mappers_thread(task)
        {
            self.counted = rest.len();
            return Ok(());
        }
        let follows_spill;
        (self.counted, follows_spill) = self.stock.take(rest, extra)?;
        let is_oversized = task.has_host_combiner() && self.stock.is_oversized();
        if self.round.is_empty() {
            self.round.is_oversized = is_oversized;
        } else if follows_spill {
            let must_end = is_oversized || self.round.is_oversized || self.round.has_overflowed();
            self.spill_point = if must_end { SpillPoint::Required } else { SpillPoint::Allowed };
            self.set_limit(task, self.usual_limit(task))?;
        }
        Ok(())
    }

    fn usual_limit(&self, task: &Task) -> usize {
        if self.rounds == 0 { task.budget.first_buffer } else { task.budget.later_buffer }
    }

    /// The native memory that the round's runs and large values leave.
    fn free(&self, task: &Task) -> usize {
        if task.budget.loan > 0 {
            return task.budget.later_buffer;
        }
        let extra = if self.rounds == 0 { task.budget.first_round_extra } else { 0 };
        (task.budget.working + extra).saturating_sub(self.round.held).max(MIN_BUFFER)
    }

    fn set_limit(&mut self, task: &Task, limit: usize) -> Result<()> {
        if task.budget.loan > 0 {
            self.limit = self.free(task);
            return self.round.buffer.allow(self.limit);
        }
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
        let (buffer, free) = (&self.round.buffer, self.free(task));
        let state = FullBuffer {
            spill_point: self.spill_point,
            has_combiner: task.has_host_combiner(),
            may_compare_in_host: task.may_compare_in_host(),
            used: if buffer.is_empty() { 0 } else { buffer.used() },
            as_run: buffer.spill_size() as usize,
            limit: self.limit,
            free,
            held: self.round.held,
            has_runs: !self.round.runs.is_empty(),
            spilling: self.spilling,
            rest_of_round_fits: self.rest_of_round_fits(free),
        };
        match schedule::next_step(&task.budget, &state) {
            Step::AwaitSpill => self.await_spill(task, handoff)?,
            Step::GrowBuffer => self.set_limit(task, free)?,
            Step::StoreAlone => return self.store_alone(task, handoff, rest),
            Step::HoldBuffer => match task.room_for_run(buffer)? {
                Some(room) => self.empty_buffer(task, handoff, Some(room))?,
                None if state.must_last_for_combiner() => self.empty_buffer(task, handoff, None)?,
                None => self.end_round(task, handoff)?,
            },
            Step::SpillBuffer => self.empty_buffer(task, handoff, None)?,
            Step::AllowSpill => {
                self.spill_point = SpillPoint::Allowed;
                self.set_limit(task, self.usual_limit(task))?;
            }
            Step::EndRound => self.end_round(task, handoff)?,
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

    /// Lets a round go on whose buffer is full, with a run in `room`, or else on disk.
    fn empty_buffer(
        &mut self,
        task: &Task,
        handoff: &Handoff,
        room: Option<HeldBytes>,
    ) -> Result<()> {
        self.policy.learn(&self.round.buffer);
        if task.budget.loan == 0 || room.is_none() {
            self.await_spill(task, handoff)?;
        }
        if let Some(room) = room {
            self.round.hold_buffer(task, room)?;
            self.set_limit(task, self.free(task) / 2)
        } else {
            self.round.spill_buffer(task)?;
            self.set_limit(task, self.free(task))
        }
    }

    fn store_alone(&mut self, task: &Task, handoff: &Handoff, rest: &[u8]) -> Result<usize> {
        self.await_spill(task, handoff)?;
        let (run, len) = spill_alone(task, rest)?;
        self.counted -= len;
        if task.has_host_combiner() {
            self.round.runs.push(run);
        } else {
            handoff.spilled(vec![run], None);
            (self.rounds, self.spill_point) = (self.rounds + 1, SpillPoint::Allowed);
            self.set_limit(task, self.usual_limit(task))?;
        }
        Ok(len)
    }

    fn end_round(&mut self, task: &Task, handoff: &Handoff) -> Result<()> {
        self.policy.learn(&self.round.buffer);
        self.rounds += 1;
        self.check_spill_limit(task)?;
        let mut full = if task.budget.loan == 0 {
            self.swap_round(task, handoff)?
        } else {
            self.take_runs(task, handoff)?
        };
        let has_combiner = task.has_host_combiner();
        self.spill_point = if has_combiner { SpillPoint::NotYet } else { SpillPoint::Allowed };
        self.round.is_oversized = has_combiner && self.stock.is_oversized();
        // Beside the heap there is no room for a second buffer.
        let spills_here =
            self.keeps_to_mappers_thread(task) || (task.budget.loan > 0 && !full.buffer.is_empty());
        full.buffer.allow(0)?;
        if spills_here {
            handoff.spilled(full.spill(task, handoff)?, None);
            self.spilling = 0;
        } else {
            self.spilling =
                if task.budget.loan == 0 { full.memory(task) } else { full.held.max(1) };
            handoff.hand_over(full);
        }
        self.set_limit(task, task.budget.later_buffer)
    }

    /// Starts a round in another buffer, and returns the full one.
    fn swap_round(&mut self, task: &Task, handoff: &Handoff) -> Result<Round> {
        self.round.sort_ahead(task, || handoff.is_spilling())?;
        let spare = handoff.take_spare(&task.monitor)?;
        // This is quick, and leaves their memory to the next round while the buffer is being sorted.
        handoff.spilled(self.round.spill_runs(task)?, None);
        let mut buffer = spare.map_or_else(|| task.new_buffer(task.budget.later_buffer), Ok)?;
        let free = task.budget.working.saturating_sub(self.round.memory(task));
        buffer.allow(free.min(task.budget.later_buffer))?;
        Ok(mem::replace(&mut self.round, Round::new(buffer)))
    }

    /// The same in a task that borrows. If the heap takes the buffer's records too, the buffer stays.
    fn take_runs(&mut self, task: &Task, handoff: &Handoff) -> Result<Round> {
        self.await_spill(task, handoff)?;
        if !self.round.buffer.is_empty()
            && let Some(room) = task.room_for_run(&self.round.buffer)?
        {
            self.round.hold_buffer(task, room)?;
        }
        let next = Round::new(task.new_buffer(task.budget.later_buffer)?);
        let mut full = mem::replace(&mut self.round, next);
        if full.buffer.is_empty() {
            mem::swap(&mut full.buffer, &mut self.round.buffer);
        }
        Ok(full)
    }
}
