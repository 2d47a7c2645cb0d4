//! The batches that wait, unstored, until the task knows its order: a record's sort key is built as it
//! is stored.

use std::collections::VecDeque;

use super::task::Task;
use crate::error::Result;
use crate::memory::ByteBuf;
use crate::order::{Sample, WORTH_A_GUESS};
use crate::record::batch::PARTITION_SIZE;

/// They take no more than about this part of the memory.
const MEMORY_PART: usize = 8;

#[derive(Default)]
pub struct FirstBatches {
    batches: VecDeque<ByteBuf>,
    size: usize,
}

impl FirstBatches {
    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// Keeps a copy of `batch`, and settles the order once there are enough records to repay a guess.
    pub fn push(&mut self, task: &Task, batch: &[u8]) -> Result<()> {
        let mut copy = ByteBuf::default();
        copy.extend(batch)?;
        self.batches.push_back(copy);
        self.size += batch.len();
        if self.size < WORTH_A_GUESS.min(task.config.memory / MEMORY_PART) {
            return Ok(());
        }
        self.infer_order(task, None)
    }

    /// `next_key` is that of a record which is too large to wait.
    pub fn infer_order(&self, task: &Task, next_key: Option<&[u8]>) -> Result<()> {
        let mut sample = Sample::new(Sample::KEYS, self.size);
        self.batches.iter().try_for_each(|batch| sample.scan(batch, PARTITION_SIZE))?;
        next_key.into_iter().try_for_each(|key| sample.offer(key))?;
        task.order.infer(&sample)
    }

    pub fn pop(&mut self) -> Option<ByteBuf> {
        self.batches.pop_front()
    }
}
