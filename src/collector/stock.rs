//! Follows where stock's collector would spill the same records. Those points decide how often a
//! job's combiner runs and how much disk a task needs, so Spillway spills at them or later.

use super::Budget;
use crate::error::Result;
use crate::record::Record;
use crate::record::batch::PARTITION_SIZE;

/// What stock's buffer keeps beside each key and value.
const RECORD_OVERHEAD: usize = 16;

pub struct StockSpills {
    buffer: usize,
    soft_limit: usize,
    /// The spills before the one that is filling.
    complete: usize,
    used: usize,
    /// Whether it has spilled on a thread of its own. It writes an oversized record on the mapper's.
    pub has_spilled_aside: bool,
}

impl StockSpills {
    pub fn new(budget: &Budget) -> Self {
        Self {
            buffer: budget.stock_buffer,
            soft_limit: budget.stock_spill,
            complete: 0,
            used: 0,
            has_spilled_aside: false,
        }
    }

    /// What stock's buffer needs for `records` that take about `bytes` in a batch.
    pub fn size_of(records: usize, bytes: usize) -> usize {
        bytes + (RECORD_OVERHEAD - PARTITION_SIZE - 2) * records
    }

    /// How many spills stock would have if the task ended now.
    pub fn count(&self) -> usize {
        self.complete + usize::from(self.used > 0)
    }

    /// How much more the spill that is filling takes.
    pub fn room(&self) -> usize {
        self.soft_limit.saturating_sub(self.used)
    }

    /// Whether the last record is too large for stock's buffer, and so passes no combiner.
    pub fn is_oversized(&self) -> bool {
        !self.fits(0)
    }

    /// Counts the first records of `batch`, as far as they go to one spill. Each is `extra` bytes
    /// longer than it looks. Returns their length, and whether a spill ends before them.
    pub fn take(&mut self, batch: &[u8], extra: usize) -> Result<(usize, bool)> {
        let (mut at, before) = (0, self.complete);
        while at < batch.len() {
            let record = Record::read(batch, at + PARTITION_SIZE)?;
            let size = RECORD_OVERHEAD + record.end - record.key + extra;
            if self.used > 0 && (self.used + RECORD_OVERHEAD >= self.soft_limit || !self.fits(size))
            {
                if at > 0 {
                    break;
                }
                self.has_spilled_aside |= !self.is_oversized();
                (self.complete, self.used) = (self.complete + 1, 0);
            }
            (self.used, at) = (self.used + size, record.end);
        }
        Ok((at, self.complete > before))
    }

    fn fits(&self, size: usize) -> bool {
        self.used + size + 2 * RECORD_OVERHEAD < self.buffer
    }
}
