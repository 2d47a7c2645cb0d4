//! Records end to end, each behind its partition. Under an encoded order, each is followed by its sort
//! key. The sort's entries go behind the last record.

use std::ops::Range;

use super::staging::Staging;
use crate::error::Result;
use crate::format::batch::{self, PARTITION_SIZE};
use crate::format::{Record, vint};
use crate::host::Host;
use crate::memory::{Region, zeroed};
use crate::order::piece::Piece;
use crate::order::{Direct, KeyOrder};

pub(super) const ENTRY_SIZE: usize = size_of::<Piece>();

/// Covers the entries' alignment, and reads and writes of a fixed size near the end.
pub(super) const SLACK: usize = 64;

/// Where a stored record's sort key is.
#[derive(Clone, Copy)]
pub enum SortKeys {
    InKey(Direct),
    BehindRecord,
}

impl SortKeys {
    #[inline(always)]
    pub fn locate(self, bytes: &[u8], record: Record) -> Range<usize> {
        match self {
            Self::InKey(direct) => direct.sort_key(bytes, record),
            Self::BehindRecord => {
                let (len, start) = vint::read_length(bytes, record.end).expect("a stored sort key");
                start..start + len
            }
        }
    }
}

pub struct Store {
    region: Region,
    len: usize,
    count: usize,
    partition_counts: Vec<u32>,
    has_sort_keys: bool,
    sort_key: Vec<u8>,
    staging: Staging,
}

/// A store's memory, divided for sorting.
pub struct StoreParts<'a> {
    pub records: &'a mut [u8],
    /// Where the last record ends; `records` goes on a little.
    pub records_end: usize,
    pub has_sort_keys: bool,
    pub partition_counts: &'a mut [u32],
    pub entries: &'a mut [Piece],
    pub spare: &'a mut [u8],
}

impl Store {
    pub(super) fn new(capacity: usize, partitions: u32, has_sort_keys: bool) -> Result<Self> {
        let (region, partition_counts) = (Region::new(capacity)?, zeroed(partitions as usize)?);
        let (sort_key, staging) = Default::default();
        Ok(Self { region, len: 0, count: 0, partition_counts, has_sort_keys, sort_key, staging })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn overhang(&self) -> usize {
        self.region.overhang()
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    pub(super) fn partitions(&self) -> usize {
        self.partition_counts.len()
    }

    #[inline(always)]
    pub(super) fn bytes(&mut self) -> &mut [u8] {
        &mut self.region
    }

    pub(super) fn clear(&mut self, capacity: usize) {
        self.region.truncate(capacity);
        self.partition_counts.fill(0);
        (self.len, self.count) = (0, 0);
    }

    pub(super) fn remap(&mut self) -> Result<()> {
        self.region = Region::new(self.region.len())?;
        Ok(())
    }

    /// Adds whole records within `allowance`, and returns how many bytes of `batch` it took.
    pub(super) fn add(
        &mut self,
        batch: &[u8],
        allowance: usize,
        order: &KeyOrder,
        host: &dyn Host,
    ) -> Result<usize> {
        let mut room = allowance.saturating_sub(SLACK + self.len + ENTRY_SIZE * self.count);
        let (mut taken, mut count) = (0, 0);
        while taken < batch.len() {
            let (partition, record) = batch::read(batch, taken, self.partitions())?;
            let size = record.end - taken;
            let sort_key_size = self.prepare_sort_key(record.key_in(batch), order, host)?;
            let Some(rest) = room.checked_sub(size + sort_key_size + ENTRY_SIZE) else { break };
            self.staging.push(
                partition,
                taken,
                size,
                self.has_sort_keys.then_some(&self.sort_key),
            )?;
            self.partition_counts[partition as usize] += 1;
            (room, taken, count) = (rest, record.end, count + 1);
        }
        self.len += self.staging.drain(batch, self.partitions(), &mut self.region[self.len..]);
        self.count += count;
        Ok(taken)
    }

    /// Builds the sort key of the next record, and returns the room that it needs.
    #[inline(always)]
    pub(super) fn prepare_sort_key(
        &mut self,
        key: &[u8],
        order: &KeyOrder,
        host: &dyn Host,
    ) -> Result<usize> {
        if !self.has_sort_keys {
            return Ok(0);
        }
        order.admit(key, &mut self.sort_key, host)?;
        Ok(self.sort_key.len() + if self.sort_key.len() < 0x80 { 1 } else { vint::MAX_LENGTH_SIZE })
    }

    /// Adds `key`, whose sort key has been prepared, with a value of zeros.
    pub(super) fn push_key(&mut self, partition: u32, key: &[u8], value_len: usize) -> Record {
        let start = self.len + PARTITION_SIZE;
        self.region[self.len..start].copy_from_slice(&partition.to_le_bytes());
        let record = Record::write_key(&mut self.region, start, key, key.len(), value_len);
        self.region[record.value..record.end].fill(0);
        self.end_record(record.end);
        self.partition_counts[partition as usize] += 1;
        self.count += 1;
        record
    }

    #[inline(always)]
    fn end_record(&mut self, end: usize) {
        self.len = end;
        if self.has_sort_keys {
            let start = vint::write_length(&mut self.region, end, self.sort_key.len());
            self.len = start + self.sort_key.len();
            self.region[start..self.len].copy_from_slice(&self.sort_key);
        }
    }

    pub fn parts(&mut self) -> StoreParts<'_> {
        let entries_start = (self.len + SLACK / 2).next_multiple_of(ENTRY_SIZE);
        let (records, rest) = self.region.split_at_mut(entries_start);
        let (entries, spare) = rest.split_at_mut(ENTRY_SIZE * self.count);
        StoreParts {
            records,
            records_end: self.len,
            has_sort_keys: self.has_sort_keys,
            partition_counts: &mut self.partition_counts,
            entries: bytemuck::cast_slice_mut(entries),
            spare,
        }
    }
}
