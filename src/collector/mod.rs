//! One map task's collector. A record's path reads from top to bottom.

mod budget;
mod final_merge;
mod handoff;
mod helper;
mod intake;
mod job;
mod merge_parts;
mod wait;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use handoff::Handoff;
use helper::Helper;
use intake::Intake;
use job::{Job, Stream};
use merge_parts::merge_parts;

use crate::buffer::{Buffer, Mode, Policy};
use crate::config::Config;
use crate::error::{Error, Result, catching};
use crate::format::{Chunk, Run, Source, batch};
use crate::host::Host;
use crate::monitor::lock;

pub struct Collector {
    job: Job,
    /// Gone after `flush`, `close` or an error.
    filling: Mutex<Option<Filling>>,
    /// Whether storing a record takes a lookup or a sort key, and not just a copy.
    storing_is_dear: AtomicBool,
    intake: Intake,
    handoff: Handoff,
    helper: Helper,
}

struct Filling {
    buffer: Buffer,
    policy: Policy,
    has_spilled: bool,
}

impl Collector {
    /// The host must also lend a thread each to `run_intake` and `run_spills`.
    pub fn new(config: Config, host: Arc<dyn Host>) -> Result<Self> {
        let job = Job::new(config, host)?;
        let buffer = job.new_buffer(job.budget.first_buffer)?;
        let filling = Filling { buffer, policy: Policy::new(&job.config), has_spilled: false };
        let (storing_is_dear, intake, handoff, helper) = Default::default();
        Ok(Self {
            job,
            filling: Mutex::new(Some(filling)),
            storing_is_dear,
            intake,
            handoff,
            helper,
        })
    }

    /// Takes a batch of records, in the format of `format::batch`, from one thread at a time. Any
    /// error closes the collector.
    pub fn collect(&self, batch: &[u8]) -> Result<()> {
        let host = self.job.host();
        self.closing_on_error(|| {
            if self.storing_is_dear.load(Ordering::Relaxed) && batch.len() <= self.job.budget.chunk
            {
                self.intake.push(batch, host)
            } else {
                self.intake.wait_until_stored(host)?;
                self.store(batch)
            }
        })
    }

    /// Stores each queued batch, and then helps with the merge. A failure comes out of the next
    /// `collect` or `flush`.
    pub fn run_intake(&self) {
        while let Some(batch) = self.intake.next() {
            match catching(|| self.store(&batch)) {
                Ok(()) => self.intake.stored(batch),
                Err(failure) => self.intake.close(Some(failure)),
            }
        }
        self.helper.serve();
    }

    fn store(&self, batch: &[u8]) -> Result<()> {
        let (order, mut slot) = (&self.job.order, lock(&self.filling));
        let mut filling = slot.take().ok_or(Error::Closed)?;
        self.handoff.check()?;
        let mut rest = batch;
        while !rest.is_empty() {
            if filling.buffer.is_empty() {
                let mode = filling.policy.choose(batch, order.method())?;
                filling.buffer.set_mode(mode)?;
                let is_dear = mode != Mode::Plain || order.stores_sort_keys();
                self.storing_is_dear.store(is_dear, Ordering::Relaxed);
            }
            rest = &rest[filling.buffer.add(rest, order, self.job.host())?..];
            if !rest.is_empty() {
                filling = self.make_room(filling, &mut rest)?;
            }
        }
        *slot = Some(filling);
        Ok(())
    }

    /// Deals with a record at the start of `rest` that the buffer has refused.
    fn make_room(&self, mut filling: Filling, rest: &mut &[u8]) -> Result<Filling> {
        let (job, buffer) = (&self.job, &mut filling.buffer);
        if buffer.is_held_back() {
            self.handoff.wait_until_idle(job.host())?;
            buffer.allow(buffer.capacity());
            return Ok(filling);
        }
        filling.has_spilled = true;
        if buffer.is_empty() {
            self.handoff.wait_until_idle(job.host())?;
            self.handoff.spilled(self.spill_oversized(rest)?, None);
            return Ok(filling);
        }
        filling.policy.learn(buffer);
        let free = job.budget.working - buffer.capacity();
        let spare = self.handoff.exchange(filling.buffer, job.host())?;
        filling.buffer = spare.map_or_else(|| job.new_buffer(job.budget.later_buffer), Ok)?;
        filling.buffer.allow(free);
        Ok(filling)
    }

    /// Writes the first record of `rest` as a run of its own. As in stock, no combiner sees it.
    fn spill_oversized(&self, rest: &mut &[u8]) -> Result<Run> {
        let (partition, record) = batch::read(rest, 0, self.job.config.partitions as usize)?;
        if self.job.order.stores_sort_keys() {
            self.job.order.admit(record.key_in(rest), &mut Vec::new(), self.job.host())?;
        }
        let source = Box::new(OneRecord { partition, bytes: &rest[record.start..record.end] });
        *rest = &rest[record.end..];
        self.job.write_run(Stream { source, size: record.len() as u64, needs_host_combiner: false })
    }

    /// Spills each full buffer, until the collector is closed. A failure comes out of the next
    /// `collect` or `flush`.
    pub fn run_spills(&self) {
        while let Some(mut buffer) = self.handoff.next_full() {
            match catching(|| sort_and_spill(&self.job, &mut buffer)) {
                Ok(run) => {
                    buffer.recycle(self.job.budget.later_buffer);
                    self.handoff.spilled(run, Some(buffer));
                }
                Err(failure) => self.handoff.close(Some(failure)),
            }
        }
    }

    /// Writes `file.out` and its index, closes the collector, and returns the size of `file.out`.
    pub fn flush(&self) -> Result<u64> {
        let size = self.closing_on_error(|| {
            self.intake.wait_until_stored(self.job.host())?;
            self.intake.close(None);
            self.handoff.check()?;
            let filling = lock(&self.filling).take();
            let Filling { buffer, has_spilled, .. } = filling.ok_or(Error::Closed)?;
            merge_parts(&self.job, buffer, has_spilled.then_some(&self.handoff), &self.helper)
        })?;
        self.close();
        Ok(size)
    }

    /// Stops all work soon, and frees memory and spills. Any thread may call it, at any time.
    pub fn close(&self) {
        self.job.monitor.cancel();
        self.intake.close(None);
        self.handoff.close(None);
        self.helper.close();
        if let Ok(mut filling) = self.filling.try_lock() {
            *filling = None;
        }
    }

    fn closing_on_error<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        catching(work).inspect_err(|_| self.close())
    }
}

fn sort_and_spill(job: &Job, buffer: &mut Buffer) -> Result<Run> {
    job.write_run(job.stream(job.sort(buffer, false)?)?)
}

struct OneRecord<'a> {
    partition: u32,
    bytes: &'a [u8],
}

impl Source for OneRecord<'_> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        if !self.bytes.is_empty() {
            chunk.data.extend(std::mem::take(&mut self.bytes))?;
            chunk.mark(self.partition, 1);
        }
        Ok(())
    }
}
