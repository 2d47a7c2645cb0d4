//! Gathers the records of a buffer in the order of their entries.

use super::{LOOK_AHEAD, RecordSizes, SortedRecords, Sorter, record_of, start_of};
use crate::buffer::StoreParts;
use crate::error::Result;
use crate::host::Phase;
use crate::memory::prefetch;
use crate::monitor::Monitor;
use crate::order::prefix::{self, Prefix};
use crate::stream::{Chunk, Source};

const CACHE_LINE: usize = 64;

/// Beyond this much of a record, the processor prefetches by itself.
const MAX_PREFETCH: usize = 4 * CACHE_LINE;

pub struct PlainRecords<'a> {
    bytes: &'a [u8],
    /// From the entry numbered `first_entry` on.
    entries: &'a mut [Prefix],
    first_entry: usize,
    partition_ends: &'a [u32],
    sorter: Box<dyn Sorter<'a> + 'a>,
    sorted_partitions: usize,
    middle: usize,
    sizes: RecordSizes,
    partition: usize,
    next: usize,
    prefetch_len: usize,
    monitor: &'a Monitor,
}

impl<'a> PlainRecords<'a> {
    pub(super) fn new(
        parts: StoreParts<'a>,
        sorter: Box<dyn Sorter<'a> + 'a>,
        sorted_partitions: usize,
        middle: usize,
        sizes: RecordSizes,
        monitor: &'a Monitor,
    ) -> Self {
        Self {
            prefetch_len: (parts.records_end / parts.entries.len().max(1)).min(MAX_PREFETCH),
            bytes: parts.records,
            entries: parts.entries,
            first_entry: 0,
            partition_ends: parts.partition_counts,
            sorter,
            sorted_partitions,
            middle,
            sizes,
            partition: 0,
            next: 0,
            monitor,
        }
    }

    pub(super) fn sort_all(&mut self) -> Result<()> {
        self.sort_partitions(self.partition_ends.len())
    }

    /// Where `partition` starts in `entries`.
    fn start_of(&self, partition: usize) -> usize {
        start_of(self.partition_ends, partition) - self.first_entry
    }

    fn sort_partitions(&mut self, count: usize) -> Result<()> {
        for partition in self.sorted_partitions..count {
            let range = self.start_of(partition)..self.start_of(partition + 1);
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
                let start = prefix::tag(later);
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

impl<'a> SortedRecords<'a> for PlainRecords<'a> {
    fn sizes(&self) -> RecordSizes {
        self.sizes
    }

    fn split_off_upper(&mut self) -> Result<Box<dyn SortedRecords<'a> + 'a>> {
        let first_entry = self.start_of(self.middle);
        Ok(Box::new(Self {
            entries: self.entries.split_off_mut(first_entry..).expect("entries for each partition"),
            first_entry,
            sorter: self.sorter.another()?,
            sorted_partitions: self.sorted_partitions.max(self.middle),
            partition: self.middle,
            ..*self
        }))
    }
}

impl Source for PlainRecords<'_> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let _timer = self.monitor.time(Phase::Sorting);
        while self.next < self.entries.len() && !chunk.is_full() {
            let end = self.start_of(self.partition + 1);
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
