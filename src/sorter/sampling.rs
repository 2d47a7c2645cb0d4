//! The records that wait, unstored, until the task knows its order: a record's sort key is built as it
//! is stored.

use std::collections::VecDeque;

use super::{Context, Delivery};
use crate::error::{Error, Result};
use crate::memory::ByteBuf;
use crate::order::{Sample, WORTH_A_GUESS};
use crate::record::Record;
use crate::record::batch::PARTITION_SIZE;
use crate::task::Reservation;

/// Batches take no more than about this part of the memory, and with large records this part of a buffer.
const MEMORY_PART: usize = 8;
const BUFFER_PART: usize = 2;

pub struct Sampling {
    waiting: VecDeque<Delivery>,
    /// The keys of the large records, as a batch without values.
    large_keys: ByteBuf,
    batch_bytes: usize,
    large_bytes: usize,
    is_enough: bool,
    memory: Reservation,
}

impl Sampling {
    pub fn new(context: &Context) -> Result<Self> {
        let (waiting, large_keys, batch_bytes, large_bytes, is_enough) = Default::default();
        Ok(Self {
            waiting,
            large_keys,
            batch_bytes,
            large_bytes,
            is_enough,
            memory: context.reserve(0)?,
        })
    }

    /// Returns whether there are enough records to repay a guess, or too many to wait any longer.
    pub fn push(&mut self, context: &Context, delivery: Delivery) -> Result<bool> {
        match &delivery {
            Delivery::Batch(batch) => self.batch_bytes += batch.bytes.len(),
            Delivery::Large { partition, record, key_len } => {
                let key = record.bytes.get(..*key_len).ok_or(Error::Malformed("key length"))?;
                if key.len() <= Sample::LONGEST_KEY {
                    self.large_keys.extend(&partition.to_le_bytes())?;
                    Record::write_header(&mut self.large_keys, key.len(), 0)?;
                    self.large_keys.extend(key)?;
                }
                self.large_bytes += record.bytes.len();
            }
        }
        self.waiting.push_back(delivery);
        self.memory.resize(self.batch_bytes)?;
        self.is_enough = self.batch_bytes
            >= WORTH_A_GUESS.min(context.settings.memory / MEMORY_PART)
            || self.batch_bytes + self.large_bytes >= context.budget.first_buffer / BUFFER_PART
                && self.large_bytes > 0;
        Ok(self.is_enough)
    }

    /// Has Java guess the order, unless the task is too small for that, and returns the records.
    pub fn settle_order(self, context: &Context) -> Result<VecDeque<Delivery>> {
        let mut sample = Sample::default();
        if self.is_enough {
            sample = Sample::new(Sample::KEYS, self.large_keys.len() + self.batch_bytes);
            sample.scan(&self.large_keys, PARTITION_SIZE)?;
            for delivery in &self.waiting {
                if let Delivery::Batch(batch) = delivery {
                    sample.scan(&batch.bytes, PARTITION_SIZE)?;
                }
            }
        }
        context.order().infer(&sample).map(|()| self.waiting)
    }
}
