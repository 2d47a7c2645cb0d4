//! Follows where stock's collector would spill the same records.

use super::Config;
use crate::error::{Error, Result};
use crate::record::Record;
use crate::record::batch::PARTITION_SIZE;
use crate::sorter::SpillPoints;

/// What stock's buffer keeps beside each key and value.
const RECORD_OVERHEAD: usize = 16;

pub struct StockSpills {
    buffer: usize,
    soft_limit: usize,
    most_spills: Option<usize>,
    min_spills_for_combine: usize,
    spills_aside: bool,
    /// The spills before the one that is filling.
    complete: usize,
    used: usize,
    has_spilled_aside: bool,
}

impl StockSpills {
    pub fn new(config: &Config) -> Self {
        let sizes = config.sizes();
        Self {
            buffer: sizes.buffer,
            soft_limit: sizes.share_of(sizes.buffer),
            most_spills: config.spill_limit,
            min_spills_for_combine: config.min_spills_for_combine,
            spills_aside: config.spills_aside,
            complete: 0,
            used: 0,
            has_spilled_aside: false,
        }
    }

    /// How many spills stock would have if the task ended now.
    fn count(&self) -> usize {
        self.complete + usize::from(self.used > 0)
    }

    fn fits(&self, size: usize) -> bool {
        self.used + size + 2 * RECORD_OVERHEAD < self.buffer
    }
}

impl SpillPoints for StockSpills {
    fn take(&mut self, batch: &[u8], extra: usize) -> Result<(usize, bool)> {
        let (mut at, before) = (0, self.complete);
        while at < batch.len() {
            let record = Record::read(batch, at + PARTITION_SIZE)?;
            let size = RECORD_OVERHEAD + record.end - record.key + extra;
            if self.used > 0 && (self.used + RECORD_OVERHEAD >= self.soft_limit || !self.fits(size))
            {
                if at > 0 {
                    break;
                }
                // Stock writes an oversized record on the mapper's thread.
                self.has_spilled_aside |= self.spills_aside && !self.is_oversized();
                (self.complete, self.used) = (self.complete + 1, 0);
            }
            (self.used, at) = (self.used + size, record.end);
        }
        Ok((at, self.complete > before))
    }

    fn counts_all(&self) -> bool {
        self.most_spills.is_some()
    }

    fn is_oversized(&self) -> bool {
        !self.fits(0)
    }

    fn has_spilled_aside(&self) -> bool {
        self.has_spilled_aside
    }

    fn room(&self, records: usize, bytes: usize) -> f64 {
        // In a batch, a usual record has two bytes of lengths after its partition.
        let size = bytes + (RECORD_OVERHEAD - PARTITION_SIZE - 2) * records;
        self.soft_limit.saturating_sub(self.used) as f64 / size as f64
    }

    fn check_count(&self, spills: usize) -> Result<()> {
        let count = self.count().min(spills);
        match self.most_spills {
            // The text is stock's, which people search for.
            Some(limit) if count > limit => Err(Error::Limit(format!(
                "Too many spill files got created, control it with \
                 mapreduce.task.spill.files.count.limit, current value: {limit}, current spill count: {count}"
            ))),
            _ => Ok(()),
        }
    }

    fn combines_in_merge(&self) -> bool {
        self.count() >= self.min_spills_for_combine.max(2)
    }
}
