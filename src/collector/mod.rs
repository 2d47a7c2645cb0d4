//! One map task's collector. A record's path reads from top to bottom.

mod budget;
mod filling;
mod final_merge;
mod first_batches;
mod halves;
mod handoff;
mod helper;
mod intake;
mod merge_parts;
mod round;
mod schedule;
mod shared_spill;
mod sorted;
mod stock;
mod task;

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub use budget::Budget;
use filling::Filling;
use handoff::Handoff;
use helper::Helper;
pub use intake::USUAL_BATCH;
use intake::{Delivery, Intake};
use merge_parts::merge_parts;
use task::Task;

use crate::config::Config;
use crate::error::{Error, Result, catching};
use crate::host::Host;
use crate::loan::Cover;
use crate::memory::ByteBuf;
use crate::monitor::lock;
use crate::spill::DetachedFile;

/// A collecting thread that has waited this long hears an interrupt, whatever it waits for.
const LONG_WAIT: Duration = Duration::from_secs(2);

pub struct Collector {
    task: Task,
    /// Gone after `flush`, `close` or an error.
    filling: Mutex<Option<Filling>>,
    storing_is_expensive: AtomicBool,
    intake: Intake,
    handoff: Handoff,
    helper: Helper,
    detached: Mutex<Vec<DetachedFile>>,
    /// For the large record that is on its way in.
    cover: Mutex<Cover>,
}

impl Collector {
    /// The host must also lend a thread each to `run_intake` and `run_spills`.
    pub fn new(config: Config, host: Arc<dyn Host>) -> Result<Self> {
        let task = Task::new(config, host)?;
        let filling = Mutex::new(Some(Filling::new(&task)?));
        let (storing_is_expensive, intake, handoff, helper, detached, cover) = Default::default();
        Ok(Self { task, filling, storing_is_expensive, intake, handoff, helper, detached, cover })
    }

    /// Takes a batch of records, in the format of `record::batch`, from one thread at a time. Any
    /// error but `Error::Interrupted` closes the collector.
    pub fn collect(&self, batch: &[u8]) -> Result<()> {
        self.closing_on_error(|| {
            let is_expensive = self.storing_is_expensive.load(Ordering::Relaxed);
            let mut stored = 0;
            if !is_expensive || batch.len() > self.task.budget.queued_batch {
                self.intake.wait_until_stored(self.interrupt_check())?;
                stored =
                    self.fill(|filling| filling.store_here(&self.task, &self.handoff, batch))?;
            }
            if stored < batch.len() {
                self.intake.push(batch, stored, self.interrupt_check())
            } else {
                Ok(())
            }
        })
    }

    /// Returns empty storage for `collect_large`, once the last large record has been stored. It fails
    /// as `collect` does.
    pub fn large_record(&self) -> Result<ByteBuf> {
        self.closing_on_error(|| self.intake.wait_until_stored(self.interrupt_check()))?;
        Ok(self.intake.take_large_spare())
    }

    /// Hears that the storage of the next large record is about to grow to `size`.
    pub fn expect_large(&self, size: usize) -> Result<()> {
        self.task.large_values.cover(size, &mut lock(&self.cover))
    }

    /// Takes one record without its framing: the key, and then the value. No interrupt rejects it.
    pub fn collect_large(&self, partition: u32, record: ByteBuf, key_len: usize) -> Result<()> {
        self.closing_on_error(|| {
            // The key is copied as it is framed, and again as it is spilled.
            self.expect_large(record.len() + 2 * key_len)?;
            let mut record = Some(record);
            self.fill(|filling| {
                if filling.keeps_to_mappers_thread(&self.task)
                    && let Some(mut record) = record.take()
                {
                    filling.store_large(
                        &self.task,
                        &self.handoff,
                        partition,
                        &mut record,
                        key_len,
                    )?;
                }
                Ok(())
            })?;
            if let Some(record) = record {
                self.intake.enqueue(Delivery::Large { partition, record, key_len })?;
            }
            // The mapper must find the heap that covers the record free again.
            if self.task.config.beside_heap.is_some() {
                self.intake.wait_until_stored(|| Ok(()))?;
                drop(self.intake.take_large_spare());
                *lock(&self.cover) = Cover::default();
            }
            Ok(())
        })
    }

    /// As in stock, an interrupt only ends a wait for a spill. Short waits for the intake thread are
    /// Spillway's own, and a thread whose flag happens to be set must get through them.
    fn interrupt_check(&self) -> impl Fn() -> Result<()> {
        let start = Instant::now();
        move || {
            if self.handoff.is_awaited() || start.elapsed() > LONG_WAIT {
                self.task.monitor.check_interrupt().map_err(|_| Error::Interrupted)?;
            }
            Ok(())
        }
    }

    /// Stores what is queued, and then helps with the merge. A failure comes out of the next `collect`
    /// or `flush`.
    pub fn run_intake(&self) {
        let (task, handoff) = (&self.task, &self.handoff);
        while let Some(mut delivery) = self.intake.next() {
            let store = |filling: &mut Filling| match &mut delivery {
                Delivery::Batch { bytes, start } => filling.store(task, handoff, bytes, *start),
                Delivery::Large { partition, record, key_len } => {
                    filling.store_large(task, handoff, *partition, record, *key_len)
                }
            };
            match catching(|| self.fill(store)) {
                Ok(()) => self.intake.stored(delivery),
                Err(failure) => self.intake.close(Some(failure)),
            }
        }
        self.helper.serve();
    }

    fn fill<T>(&self, step: impl FnOnce(&mut Filling) -> Result<T>) -> Result<T> {
        let mut slot = lock(&self.filling);
        let mut filling = slot.take().ok_or(Error::Closed)?;
        self.handoff.check()?;
        let result = step(&mut filling)?;
        self.storing_is_expensive.store(filling.is_expensive(&self.task), Ordering::Relaxed);
        *slot = Some(filling);
        Ok(result)
    }

    /// Spills each full round, until the collector is closed. A failure comes out of the next
    /// `collect` or `flush`.
    pub fn run_spills(&self) {
        let task = &self.task;
        while let Some(mut round) = self.handoff.next_full() {
            let spill = move || {
                let runs = round.spill(task, &self.handoff)?;
                // Under the host's combiner, the next round may need all of the memory.
                if task.has_host_combiner() || task.budget.loan > 0 {
                    return Ok((runs, None));
                }
                round.buffer.recycle(task.budget.later_buffer)?;
                Ok((runs, Some(round.buffer)))
            };
            match catching(spill) {
                Ok((runs, spare)) => self.handoff.spilled(runs, spare),
                Err(failure) => self.handoff.close(Some(failure)),
            }
        }
    }

    /// Writes `file.out` and its index, closes the collector, and returns the size of `file.out`.
    pub fn flush(&self) -> Result<u64> {
        let size = catching(|| {
            self.intake.wait_until_stored(|| self.task.monitor.check_interrupt())?;
            self.intake.close(None);
            self.handoff.check()?;
            let filling = lock(&self.filling).take().ok_or(Error::Closed)?;
            merge_parts(&self.task, filling, &self.handoff, &self.helper)
        });
        if size.is_ok() {
            *lock(&self.detached) = self.task.spills.deleter.take_detached();
        }
        self.close();
        size
    }

    /// The spills whose blocks a `flush` that succeeded has left to free. Dropping them may take seconds.
    pub fn take_detached(&self) -> Vec<DetachedFile> {
        mem::take(&mut lock(&self.detached))
    }

    /// Stops all work soon, and frees memory and spills. Any thread may call it, at any time.
    pub fn close(&self) {
        self.task.monitor.cancel();
        self.intake.close(None);
        self.handoff.close(None);
        self.helper.close();
        self.task.spills.loan.stop_keeping();
        *lock(&self.cover) = Cover::default();
        self.task.large_values.clear();
        self.task.spills.close();
        if let Ok(mut filling) = self.filling.try_lock() {
            *filling = None;
        }
    }

    fn closing_on_error<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        catching(work).inspect_err(|error| {
            if !matches!(error, Error::Interrupted) {
                self.close();
            }
        })
    }
}
