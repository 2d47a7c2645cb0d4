//! Records end to end, each after its partition. Under an encoded order, each is followed by its sort
//! key. The sort's entries go after the last record.

use std::ops::Range;
use std::sync::Arc;

use super::staging::Staging;
use crate::error::Result;
use crate::memory::{Region, zeroed};
use crate::order::prefix::Prefix;
use crate::order::{Direct, Field, Method};
use crate::record::batch::{self, PARTITION_SIZE};
use crate::record::{Record, vint};

pub(super) const ENTRY_SIZE: usize = size_of::<Prefix>();

/// Covers the entries' alignment, and reads and writes of a fixed size near the end.
pub(super) const SLACK: usize = 64;

/// Where a stored record's sort key is.
#[derive(Clone, Copy)]
pub enum SortKeyPlace {
    InKey(Direct),
    AfterRecord,
}

impl SortKeyPlace {
    #[inline(always)]
    pub fn locate(self, bytes: &[u8], record: Record) -> Range<usize> {
        match self {
            Self::InKey(direct) => direct.sort_key(bytes, record),
            Self::AfterRecord => {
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
    /// What builds the sort keys, if the records have any.
    field: Option<Arc<Field>>,
    /// Whether a key has not fitted `field`.
    has_misfit: bool,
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
    pub entries: &'a mut [Prefix],
    pub spare: &'a mut [u8],
}

impl Store {
    pub(super) fn new(capacity: usize, partitions: u32) -> Result<Self> {
        let (region, partition_counts) =
            (Region::growing_to(capacity)?, zeroed(partitions as usize)?);
        let (field, has_misfit, sort_key, staging) = Default::default();
        Ok(Self {
            region,
            len: 0,
            count: 0,
            partition_counts,
            field,
            has_misfit,
            sort_key,
            staging,
        })
    }

    /// Decides whether the records of an empty store get sort keys, and which.
    pub(super) fn fill_under(&mut self, method: &Method) {
        self.field = if let Method::Encoded(field) = method { Some(field.clone()) } else { None };
        self.has_misfit = false;
    }

    pub(super) fn has_misfit(&self) -> bool {
        self.has_misfit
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

    /// The memory of the records and their entries.
    pub(super) fn used(&self) -> usize {
        SLACK + self.len + ENTRY_SIZE * self.count
    }

    pub(super) fn usable(&self, memory: usize) -> usize {
        self.region.usable(memory)
    }

    /// Gives back what is mapped beyond `memory` and the records.
    pub(super) fn trim(&mut self, memory: usize) -> Result<()> {
        self.region.resize(memory.max(self.used()).min(self.region.len()))
    }

    pub(super) fn clear(&mut self) {
        self.partition_counts.fill(0);
        (self.len, self.count) = (0, 0);
    }

    /// Gives back all pages of an empty store.
    pub(super) fn remap(&mut self, capacity: usize) -> Result<()> {
        self.region = Region::growing_to(capacity)?;
        Ok(())
    }

    /// Adds whole records within `allowance`, and returns how many bytes of `batch` it took.
    pub(super) fn add(&mut self, batch: &[u8], allowance: usize) -> Result<usize> {
        if self.region.len() < allowance {
            self.region.resize(allowance)?;
        }
        let mut room = allowance.saturating_sub(self.used());
        let (mut taken, mut count) = (0, 0);
        while taken < batch.len() {
            let (partition, record) = batch::read(batch, taken, self.partitions())?;
            let size = record.end - taken;
            let mut sort_key = None;
            if let Some(field) = &self.field {
                let (place, fits) = self.staging.add_sort_key(batch, record, field)?;
                self.has_misfit |= !fits;
                sort_key = Some(place);
            }
            let sort_key_size = sort_key.as_ref().map_or(0, |place| with_length(place.len()));
            let Some(rest) = room.checked_sub(size + sort_key_size + ENTRY_SIZE) else { break };
            self.staging.push(partition, taken..record.end, sort_key.unwrap_or_default());
            self.partition_counts[partition as usize] += 1;
            (room, taken, count) = (rest, record.end, count + 1);
        }
        let (partitions, to) = (self.partitions(), &mut self.region[self.len..]);
        self.len += self.staging.drain(batch, partitions, self.field.is_some(), to)?;
        self.count += count;
        Ok(taken)
    }

    /// Builds the sort key of the next record, and returns the room that it needs.
    #[inline(always)]
    pub(super) fn prepare_sort_key(&mut self, batch: &[u8], record: Record) -> Result<usize> {
        let Some(field) = &self.field else { return Ok(0) };
        self.sort_key.clear();
        self.has_misfit |= !field.encode_record(batch, record, &mut self.sort_key)?;
        Ok(with_length(self.sort_key.len()))
    }

    /// Adds `key`, whose sort key has been prepared, with a value of zeros.
    pub(super) fn push_key(
        &mut self,
        partition: u32,
        key: &[u8],
        value_len: usize,
    ) -> Result<Record> {
        let size = PARTITION_SIZE + Record::MAX_HEADER + key.len() + value_len;
        self.region
            .reserve(self.len + size + vint::MAX_LENGTH_SIZE + self.sort_key.len() + SLACK)?;
        let start = self.len + PARTITION_SIZE;
        self.region[self.len..start].copy_from_slice(&partition.to_le_bytes());
        let record = Record::write_key(&mut self.region, start, key, key.len(), value_len);
        self.region[record.value..record.end].fill(0);
        self.end_record(record.end);
        self.partition_counts[partition as usize] += 1;
        self.count += 1;
        Ok(record)
    }

    #[inline(always)]
    fn end_record(&mut self, end: usize) {
        self.len = end;
        if self.field.is_some() {
            let start = vint::write_length(&mut self.region, end, self.sort_key.len());
            self.len = start + self.sort_key.len();
            self.region[start..self.len].copy_from_slice(&self.sort_key);
        }
    }

    /// Divides the memory, and leaves `spare` bytes after the entries.
    pub fn parts(&mut self, spare: usize) -> Result<StoreParts<'_>> {
        if self.region.len() < self.used() + spare {
            self.region.resize(self.used() + spare)?;
        }
        let entries_start = (self.len + SLACK / 2).next_multiple_of(ENTRY_SIZE);
        let (records, rest) = self.region.split_at_mut(entries_start);
        let (entries, spare) = rest.split_at_mut(ENTRY_SIZE * self.count);
        Ok(StoreParts {
            records,
            records_end: self.len,
            has_sort_keys: self.field.is_some(),
            partition_counts: &mut self.partition_counts,
            entries: bytemuck::cast_slice_mut(entries),
            spare,
        })
    }
}

/// The most that a sort key of `len` bytes takes after its record.
#[inline(always)]
fn with_length(len: usize) -> usize {
    len + if len < 0x80 { 1 } else { vint::MAX_LENGTH_SIZE }
}
