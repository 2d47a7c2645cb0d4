//! Gathers the records of a buffer in the order of their entries.

use super::{LOOK_AHEAD, RecordSizes, SortPlan, SortedRange, Sorter, record_of, sorter, start_of};
use crate::buffer::StoreParts;
use crate::error::Result;
use crate::memory::prefetch;
use crate::order::Method;
use crate::order::prefix::{self, Prefix};
use crate::stream::{Chunk, Source};
use crate::task::Phase;

const CACHE_LINE: usize = 64;

/// Beyond this much of a record, the processor prefetches by itself.
const MAX_PREFETCH: usize = 4 * CACHE_LINE;

struct PlainRecords<'a> {
    bytes: &'a [u8],
    /// From the entry numbered `first_entry` on.
    entries: &'a mut [Prefix],
    first_entry: usize,
    /// Up to the end of the range.
    partition_ends: &'a [u32],
    method: Method,
    plan: SortPlan<'a>,
    /// It has its scratch only while the range is being sorted.
    sorter: Option<Box<dyn Sorter + 'a>>,
    sorted_partitions: usize,
    partition: usize,
    next: usize,
    prefetch_len: usize,
}

pub fn sort<'a>(
    parts: StoreParts<'a>,
    method: &Method,
    plan: SortPlan<'a>,
    sizes: Vec<RecordSizes>,
) -> Vec<SortedRange<'a>> {
    let prefetch_len = (parts.records_end / parts.entries.len().max(1)).min(MAX_PREFETCH);
    let (bytes, ends, mut entries) = (&*parts.records, &*parts.partition_counts, parts.entries);
    let range = |(range, sizes)| {
        let partitions = plan.ranges.partitions(range);
        let (first_entry, end) = (start_of(ends, partitions.start), start_of(ends, partitions.end));
        let records = PlainRecords {
            bytes,
            entries: entries.split_off_mut(..end - first_entry).expect("entries for each range"),
            first_entry,
            partition_ends: &ends[..partitions.end],
            method: method.clone(),
            plan,
            sorter: None,
            sorted_partitions: partitions.start,
            partition: partitions.start,
            next: 0,
            prefetch_len,
        };
        SortedRange { records: Box::new(records), sizes }
    };
    sizes.into_iter().enumerate().map(range).collect()
}

impl PlainRecords<'_> {
    /// Where `partition` starts in `entries`.
    fn start_of(&self, partition: usize) -> usize {
        start_of(self.partition_ends, partition) - self.first_entry
    }

    /// Each partition is sorted when its turn comes, so that its entries are still in the cache when they
    /// are gathered. But Java has the memory for a sort or a merge, and so sorts all before a merge begins.
    fn sort_next(&mut self) -> Result<()> {
        let is_in_java = matches!(self.plan.order.method(), Method::Java);
        let end = if is_in_java { self.partition_ends.len() } else { self.partition + 1 };
        let mut sorter = match self.sorter.take() {
            Some(sorter) => sorter,
            None => {
                let lengths = (self.partition..self.partition_ends.len())
                    .map(|partition| self.start_of(partition + 1) - self.start_of(partition));
                sorter(&self.method, lengths.max().unwrap_or(0), self.plan)?
            }
        };
        for partition in self.partition..end {
            let range = self.start_of(partition)..self.start_of(partition + 1);
            sorter.sort(self.bytes, &mut self.entries[range])?;
        }
        self.sorted_partitions = end;
        self.sorter = Some(sorter).filter(|_| self.start_of(end) < self.entries.len());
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

impl Source for PlainRecords<'_> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let _timer = self.plan.monitor.time(Phase::Sorting);
        while self.next < self.entries.len() && !chunk.is_full() {
            let end = self.start_of(self.partition + 1);
            if self.next == end {
                self.partition += 1;
            } else if self.sorted_partitions <= self.partition {
                self.sort_next()?;
            } else {
                self.gather(end, chunk)?;
            }
        }
        self.plan.monitor.tick()
    }
}
