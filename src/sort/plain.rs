//! Gathers the records of a buffer in the order of their entries.

use super::{LOOK_AHEAD, Sorter, record_of};
use crate::buffer::StoreParts;
use crate::error::Result;
use crate::format::{Chunk, Source};
use crate::memory::prefetch;
use crate::monitor::Monitor;
use crate::order::piece::{self, Piece};

const CACHE_LINE: usize = 64;

/// Beyond this much of a record, the processor prefetches by itself.
const MAX_PREFETCH: usize = 4 * CACHE_LINE;

pub struct PlainRecords<'a> {
    bytes: &'a [u8],
    entries: &'a mut [Piece],
    partition_ends: &'a [u32],
    sorter: Box<dyn Sorter + 'a>,
    sorted_partitions: usize,
    partition: usize,
    next: usize,
    prefetch_len: usize,
    monitor: &'a Monitor,
}

impl<'a> PlainRecords<'a> {
    pub(super) fn new(
        parts: StoreParts<'a>,
        sorter: Box<dyn Sorter + 'a>,
        eager: bool,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let mut records = Self {
            prefetch_len: (parts.records_end / parts.entries.len().max(1)).min(MAX_PREFETCH),
            bytes: parts.records,
            entries: parts.entries,
            partition_ends: parts.partition_counts,
            sorter,
            sorted_partitions: 0,
            partition: 0,
            next: 0,
            monitor,
        };
        if eager {
            records.sort_partitions(records.partition_ends.len())?;
        }
        Ok(records)
    }

    fn sort_partitions(&mut self, count: usize) -> Result<()> {
        for partition in self.sorted_partitions..count {
            let start = partition.checked_sub(1).map_or(0, |before| self.partition_ends[before]);
            let range = start as usize..self.partition_ends[partition] as usize;
            self.sorter.sort(self.bytes, &mut self.entries[range])?;
            self.sorted_partitions += 1;
        }
        Ok(())
    }

    fn gather(&mut self, end: usize, chunk: &mut Chunk) -> Result<()> {
        let (bytes, entries, limit) = (self.bytes, &*self.entries, chunk.limit());
        let mut index = self.next;
        while index < end && chunk.data.len() < limit {
            if let Some(&later) = entries.get(index + 2 * LOOK_AHEAD) {
                let start = piece::tag(later);
                for offset in (0..self.prefetch_len).step_by(CACHE_LINE) {
                    prefetch(bytes, start + offset);
                }
                prefetch(bytes, start + self.prefetch_len);
            }
            let record = record_of(bytes, entries[index]);
            chunk.data.extend_prefix(&bytes[record.start..], record.len())?;
            index += 1;
        }
        chunk.mark(self.partition as u32, (index - self.next) as u64);
        self.next = index;
        Ok(())
    }
}

impl Source for PlainRecords<'_> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        while self.next < self.entries.len() && !chunk.is_full() {
            let end = self.partition_ends[self.partition] as usize;
            if self.next == end {
                self.partition += 1;
            } else {
                self.sort_partitions(self.partition + 1)?;
                self.gather(end, chunk)?;
            }
        }
        self.monitor.tick()
    }
}
