//! Takes records into rounds, and carries out what `schedule` decides when a buffer is full.

mod large;

use std::mem;
use std::sync::Arc;

use super::budget::MIN_BUFFER;
use super::part::RangeRuns;
use super::round::Round;
use super::schedule::{FullBuffer, SpillPoint, Step, next_step};
use super::{Context, LargeRecord, SpillPoints};
use crate::buffer::{Buffer, Mode, Policy};
use crate::error::Result;
use crate::task::{Job, Patience, Reservation};

pub struct Filling {
    pub context: Arc<Context>,
    pub buffer: Buffer,
    pub round: Round,
    /// The runs of the rounds that have ended, and their number.
    pub spilled: RangeRuns,
    pub rounds: usize,
    pub spill_points: Box<dyn SpillPoints>,
    spill_point: SpillPoint,
    policy: Policy,
    /// What the buffer may take once no spill needs the memory.
    limit: usize,
    /// The length of the next records, which `spill_points` has counted already.
    counted: usize,
    /// Whether a record has been refused, so that no later one may be added.
    is_full: bool,
    spill: Option<Spill>,
    /// The last spill's buffer, whose pages are resident already.
    spare: Option<Buffer>,
    /// Writes a large value, and returns its storage.
    large_value: Option<Job<LargeRecord>>,
    _overhead: Reservation,
}

/// A round on its way to disk.
struct Spill {
    job: Job<(RangeRuns, Option<Buffer>)>,
    /// In a task that borrows, this is the heap's.
    memory: usize,
}

impl Filling {
    pub fn new(context: &Arc<Context>, spill_points: Box<dyn SpillPoints>) -> Result<Self> {
        let mut filling = Self {
            context: context.clone(),
            buffer: context.new_buffer(context.budget.first_buffer)?,
            round: Round::new(context),
            spilled: RangeRuns::new(context),
            rounds: 0,
            spill_points,
            spill_point: SpillPoint::NotYet,
            policy: Policy::new(&context.settings),
            limit: 0,
            counted: 0,
            is_full: false,
            spill: None,
            spare: None,
            large_value: None,
            _overhead: context.reserve(context.budget.overhead)?,
        };
        filling.set_limit(context.budget.later_buffer).map(|()| filling)
    }

    /// Whether storing a record takes a lookup or a sort key, and not just a copy.
    pub fn is_expensive(&self) -> bool {
        self.buffer.mode() != Mode::Plain || self.context.order().stores_sort_keys()
    }

    /// How many threads may sort and merge. The framework runs the job's code on the mapper's thread alone
    /// until it first spills aside, and a job may count on that.
    pub fn lanes(&self) -> usize {
        if self.keeps_to_mappers_thread() { 1 } else { self.context.lanes() }
    }

    fn keeps_to_mappers_thread(&self) -> bool {
        let runs_jobs_code =
            self.context.settings.may_compare_in_java() || self.context.has_java_combiner();
        runs_jobs_code && !self.spill_points.has_spilled_aside()
    }

    /// Stores the records of `batch` from `at` on, as far as they fit, and moves `at` past them. It runs
    /// none of the job's code.
    pub fn add(&mut self, batch: &[u8], at: &mut usize) -> Result<()> {
        self.is_full |= self.spill.as_ref().is_some_and(|spill| spill.job.has_failed());
        while *at < batch.len() && !self.is_full {
            if self.counted == 0 {
                self.count(&batch[*at..], 0)?;
            }
            if self.spill_point != SpillPoint::Required {
                let order = self.context.order();
                if self.buffer.is_empty() {
                    self.buffer.set_mode(self.policy.choose(batch, order)?)?;
                }
                let taken = self.buffer.add(&batch[*at..][..self.counted], order)?;
                (*at, self.counted) = (*at + taken, self.counted - taken);
            }
            self.is_full = self.counted > 0;
        }
        Ok(())
    }

    /// Stores all records of `batch` from `at` on. If `patience` ends, `at` tells where to go on.
    pub fn store(&mut self, batch: &[u8], at: &mut usize, patience: Patience<'_>) -> Result<()> {
        loop {
            self.is_full = false;
            self.add(batch, at)?;
            if *at == batch.len() {
                return Ok(());
            }
            *at += self.make_room(&batch[*at..], patience)?;
        }
    }

    /// Shows `spill_points` the next records, each `extra` bytes longer than it looks.
    fn count(&mut self, rest: &[u8], extra: usize) -> Result<()> {
        let has_combiner = self.context.has_java_combiner();
        if self.spill_point != SpillPoint::NotYet
            && !has_combiner
            && !self.spill_points.counts_all()
            && !self.keeps_to_mappers_thread()
        {
            self.counted = rest.len();
            return Ok(());
        }
        let follows_spill;
        (self.counted, follows_spill) = self.spill_points.take(rest, extra)?;
        let is_oversized = has_combiner && self.spill_points.is_oversized();
        if self.is_round_empty() {
            self.round.is_oversized = is_oversized;
        } else if follows_spill {
            let must_end = is_oversized || self.round.is_oversized || self.round.has_overflowed();
            self.spill_point = if must_end { SpillPoint::Required } else { SpillPoint::Allowed };
            self.set_limit(self.usual_limit())?;
        }
        Ok(())
    }

    fn is_round_empty(&self) -> bool {
        self.buffer.is_empty() && self.round.runs.is_empty()
    }

    fn usual_limit(&self) -> usize {
        let budget = &self.context.budget;
        if self.rounds == 0 { budget.first_buffer } else { budget.later_buffer }
    }

    /// The native memory that the round's runs and large values leave to the buffer.
    fn free(&self) -> usize {
        let budget = &self.context.budget;
        if budget.loan > 0 {
            return budget.later_buffer;
        }
        let extra = if self.rounds == 0 { budget.first_round_extra } else { 0 };
        (budget.working + extra).saturating_sub(self.round.held).max(MIN_BUFFER)
    }

    fn spilling(&self) -> Option<usize> {
        self.spill.as_ref().map(|spill| spill.memory)
    }

    fn set_limit(&mut self, limit: usize) -> Result<()> {
        let (free, borrows) = (self.free(), self.context.budget.loan > 0);
        self.limit = if borrows { free } else { limit.clamp(MIN_BUFFER, free) };
        let spilling = self.spilling().filter(|_| !borrows).unwrap_or(0);
        self.buffer.allow(self.limit.min(free.saturating_sub(spilling)))
    }

    /// Waits for the last spill, and meanwhile helps with it.
    pub fn await_spill(&mut self, patience: Patience<'_>) -> Result<()> {
        self.spill.iter().try_for_each(|spill| spill.job.wait(patience))?;
        if let Some(spill) = self.spill.take() {
            let (runs, spare) = spill.job.result()?;
            self.spilled.append(runs);
            self.spare = spare;
        }
        self.set_limit(self.limit)
    }

    /// Deals with the first record of `rest`, which `add` has refused. Returns its length if that has
    /// stored it.
    fn make_room(&mut self, rest: &[u8], patience: Patience<'_>) -> Result<usize> {
        self.await_large_value()?;
        let has_failed = self.spill.as_ref().is_some_and(|spill| spill.job.has_failed());
        let step = next_step(&self.context.budget, &self.state());
        match if has_failed { Step::AwaitSpill } else { step } {
            Step::AwaitSpill => self.await_spill(patience)?,
            Step::GrowBuffer => self.set_limit(self.free())?,
            Step::StoreAlone => return self.store_alone(rest),
            step @ (Step::HoldBuffer | Step::SpillBuffer) => {
                self.policy.learn(&self.buffer);
                self.empty_buffer(step == Step::HoldBuffer)?;
                self.set_limit(if step == Step::HoldBuffer {
                    self.free() / 2
                } else {
                    self.free()
                })?;
            }
            Step::AllowSpill => {
                self.spill_point = SpillPoint::Allowed;
                self.set_limit(self.usual_limit())?;
            }
            Step::EndRound => self.end_round()?,
        }
        Ok(0)
    }

    fn state(&self) -> FullBuffer {
        let (buffer, free) = (&self.buffer, self.free());
        // The rest of the round is taken to need as much of the buffer for each record.
        let bytes = buffer.bytes_added();
        let growth =
            self.spill_points.room(buffer.records(), bytes) + self.counted as f64 / bytes as f64;
        FullBuffer {
            spill_point: self.spill_point,
            has_combiner: self.context.has_java_combiner(),
            may_compare_in_java: self.context.settings.may_compare_in_java(),
            used: if buffer.is_empty() { 0 } else { buffer.used() },
            as_run: buffer.spill_size() as usize,
            limit: self.limit,
            free,
            held: self.round.held,
            has_runs: !self.round.runs.is_empty(),
            spilling: self.spilling(),
            rest_of_round_fits: buffer.is_empty()
                || buffer.used() as f64 * (1.0 + growth) < buffer.usable(free) as f64,
        }
    }

    /// Sorts the buffer into runs of the round, in memory if it `may_hold` them and there is room.
    pub fn empty_buffer(&mut self, may_hold: bool) -> Result<()> {
        let lanes = self.lanes();
        self.round.take_buffer(&self.context, &mut self.buffer, may_hold, lanes)?;
        // Where the runs are native memory too, the buffer's pages must make way for them.
        self.buffer.recycle(if self.context.budget.loan == 0 { 0 } else { self.limit })
    }

    fn store_alone(&mut self, rest: &[u8]) -> Result<usize> {
        let (runs, len) = RangeRuns::of_first_record(&self.context, rest)?;
        self.counted -= len;
        if self.context.has_java_combiner() {
            self.round.runs.append(runs);
        } else {
            self.spilled.append(runs);
            (self.rounds, self.spill_point) = (self.rounds + 1, SpillPoint::Allowed);
            self.set_limit(self.usual_limit())?;
        }
        Ok(len)
    }

    fn end_round(&mut self) -> Result<()> {
        let (context, lanes) = (self.context.clone(), self.lanes());
        let Context { budget, store, .. } = &*context;
        self.policy.learn(&self.buffer);
        self.rounds += 1;
        self.spill_points.check_count(self.rounds + 1)?;

        let (buffer, memory) = if budget.loan > 0 {
            // Beside the heap there is no room for a second buffer.
            self.empty_buffer(true)?;
            (None, self.round.held)
        } else {
            // This is quick, and leaves their memory to the next round while the buffer is being sorted.
            self.spilled.append(self.round.spill_runs(&context, lanes)?);
            let next =
                self.spare.take().map_or_else(|| context.new_buffer(budget.later_buffer), Ok)?;
            let mut full = mem::replace(&mut self.buffer, next);
            full.allow(0)?;
            let needs_merges = self.round.runs.has_spilled();
            let memory = if needs_merges { budget.working } else { full.used() + self.round.held };
            (Some(full), memory)
        };
        let round = mem::replace(&mut self.round, Round::new(&context));
        let has_combiner = context.has_java_combiner();
        self.spill_point = if has_combiner { SpillPoint::NotYet } else { SpillPoint::Allowed };
        self.round.is_oversized = has_combiner && self.spill_points.is_oversized();

        let shared = context.clone();
        let spill = move || {
            let mut buffer = buffer;
            let runs = round.spill(&shared, buffer.as_mut(), lanes)?;
            // Under the job's combiner, the next round may need all of the memory.
            let mut spare = buffer.filter(|_| !has_combiner);
            spare.iter_mut().try_for_each(|spare| spare.recycle(shared.budget.later_buffer))?;
            Ok((runs, spare))
        };
        if self.keeps_to_mappers_thread() {
            self.spilled.append(spill()?.0);
        } else {
            self.spill = Some(Spill { job: store.task.workers.start(spill)?, memory });
        }
        self.set_limit(budget.later_buffer)
    }

    /// Waits for all work in the background, and frees what only later rounds would need.
    pub fn settle(&mut self) -> Result<()> {
        let monitor = self.context.store.task.monitor.clone();
        self.await_large_value()?;
        self.await_spill(&|| monitor.check_interrupt())?;
        self.spare = None;
        self.spill_points.check_count(self.rounds + 1)
    }
}
