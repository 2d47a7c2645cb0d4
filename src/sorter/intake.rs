//! Brings records from the mapper's thread to the buffer. Where storing them is more than a copy, a worker
//! does that behind the mapper. Whatever the buffer refuses comes back to the mapper's thread, which alone
//! makes room, and so alone decides and waits.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Context, Filling};
use crate::error::{Error, Result};
use crate::memory::ByteBuf;
use crate::task::{Patience, Pipe, Reservation};

/// How many batches a worker may lag behind.
const DEPTH: usize = 4;

pub enum Delivery {
    Batch(Batch),
    Large { partition: u32, record: LargeRecord, key_len: usize },
}

#[derive(Default)]
pub struct Batch {
    pub bytes: ByteBuf,
    /// The length of the records that have been stored.
    stored: usize,
}

/// One key and its value, without framing.
pub struct LargeRecord {
    pub(super) bytes: ByteBuf,
    pub(super) memory: Reservation,
}

pub struct Intake {
    context: Arc<Context>,
    pipe: Pipe<'static, Filling, Batch>,
    /// What the mapper's thread must store. The pipe is empty while there is any.
    backlog: VecDeque<Delivery>,
    spare: Vec<Batch>,
    is_expensive: bool,
}

impl Delivery {
    pub fn batch(records: &[u8]) -> Result<Self> {
        Batch::default().with(records, 0).map(Self::Batch)
    }
}

impl Batch {
    fn with(mut self, records: &[u8], stored: usize) -> Result<Self> {
        self.bytes.clear();
        self.bytes.extend(records).map(|()| Self { stored, ..self })
    }
}

impl LargeRecord {
    pub(super) fn new(context: &Context) -> Result<Self> {
        Ok(Self { bytes: ByteBuf::default(), memory: context.reserve(0)? })
    }

    /// Its bytes, to which the caller will append `len` more.
    pub fn grow(&mut self, len: usize) -> Result<&mut ByteBuf> {
        self.memory.resize((self.bytes.len() + len).max(self.bytes.padded().len()))?;
        Ok(&mut self.bytes)
    }
}

impl Intake {
    pub fn new(filling: Filling, backlog: VecDeque<Delivery>) -> Self {
        let context = filling.context.clone();
        let pipe =
            Pipe::new(&context.store.task.workers, DEPTH, filling, |filling, batch: &mut Batch| {
                filling.add(&batch.bytes, &mut batch.stored)
            });
        Self { context, pipe, backlog, spare: Vec::new(), is_expensive: false }
    }

    pub fn collect(&mut self, records: &[u8]) -> Result<()> {
        let may_pipe = records.len() <= self.context.budget.piped_batch;
        self.catch_up_unless_interrupted(if may_pipe && self.is_expensive {
            DEPTH - 1
        } else {
            0
        })?;
        if may_pipe && self.is_expensive {
            let batch = self.spare.pop().unwrap_or_default().with(records, 0)?;
            return self.pipe.send(batch);
        }
        let mut stored = 0;
        self.with_filling(|filling| filling.add(records, &mut stored))?;
        if stored < records.len() {
            self.backlog.push_back(Delivery::Batch(Batch::default().with(records, stored)?));
        }
        Ok(())
    }

    pub fn large_record(&mut self) -> Result<LargeRecord> {
        self.catch_up_unless_interrupted(0)?;
        self.with_filling(Filling::large_record)
    }

    pub fn collect_large(&mut self, delivery: Delivery) -> Result<()> {
        self.catch_up(0, &|| Ok(()))?;
        self.backlog.push_back(delivery);
        self.catch_up(0, &|| Ok(()))
    }

    /// Stores all that is left.
    pub fn finish(mut self) -> Result<Filling> {
        let monitor = self.context.store.task.monitor.clone();
        self.catch_up(0, &|| monitor.check_interrupt())?;
        self.pipe.take_stage()
    }

    /// An interrupt only ends a wait for a spill, and comes before the next records have been taken.
    fn catch_up_unless_interrupted(&mut self, lag: usize) -> Result<()> {
        let monitor = self.context.store.task.monitor.clone();
        self.catch_up(lag, &|| monitor.check_interrupt().map_err(|_| Error::Interrupted))
    }

    /// Returns once all is stored but for `lag` batches in the pipe.
    fn catch_up(&mut self, lag: usize, patience: Patience<'_>) -> Result<()> {
        loop {
            let must_wait = self.pipe.pending() > lag || !self.backlog.is_empty();
            match if must_wait { self.pipe.receive()? } else { self.pipe.try_receive()? } {
                Some(batch) if batch.stored == batch.bytes.len() => self.spare.push(batch),
                Some(batch) => self.backlog.push_back(Delivery::Batch(batch)),
                None => break,
            }
        }
        while let Some(delivery) = self.backlog.pop_front() {
            match delivery {
                Delivery::Batch(mut batch) => {
                    let Batch { bytes, stored } = &mut batch;
                    if let Err(error) =
                        self.with_filling(|filling| filling.store(bytes, stored, patience))
                    {
                        self.backlog.push_front(Delivery::Batch(batch));
                        return Err(error);
                    }
                }
                Delivery::Large { partition, record, key_len } => {
                    self.with_filling(|filling| filling.store_large(partition, record, key_len))?;
                }
            }
        }
        Ok(())
    }

    fn with_filling<T>(&mut self, step: impl FnOnce(&mut Filling) -> Result<T>) -> Result<T> {
        self.pipe.with_stage(|filling| {
            let result = step(filling);
            self.is_expensive = filling.is_expensive();
            result
        })
    }
}
