//! Sorts a grouped buffer's distinct keys, then scatters its log among them in one counting pass.
//!
//! The log is in collected order, so the records of equal keys stay in it, even where those keys'
//! bytes differ.

use byteorder::{ByteOrder, LE};

use super::short_key::ShortKey;
use super::{
    LOOK_AHEAD, RecordSizes, SortPlan, SortedRange, prefetch_ahead, record_of, sorter, start_of,
};
use crate::buffer::StoreParts;
use crate::buffer::group::{KEY_REFERENCE, Log, Slot, read_item};
use crate::error::Result;
use crate::memory::{copy_exact, copy_short, prefetch};
use crate::order::Method;
use crate::order::prefix::{self, Prefix};
use crate::record::{Record, vint};
use crate::stream::{Chunk, Source};
use crate::task::Monitor;
use crate::task::Phase;

/// Marks a slot's position as the offset of an equal key's slot, whose position the two share.
const SHARED: u32 = 1 << 31;

struct GroupedRecords<'a> {
    keys: &'a [u8],
    entries: &'a [Prefix],
    /// Up to the end of the range.
    partition_ends: &'a [u32],
    /// The log's items in sorted order, with key references only if keys may tie.
    values: &'a [u8],
    keys_may_tie: bool,
    partition: usize,
    next_entry: usize,
    next_value: usize,
    /// The key of the last entry taken, and how many of its records are still to come.
    key: Record,
    remaining: u32,
    monitor: &'a Monitor,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    /// In `values`.
    values: u32,
    /// As whole records.
    bytes: u64,
}

pub fn sort<'a>(
    parts: StoreParts<'a>,
    log: Log<'_>,
    method: &Method,
    plan: SortPlan<'a>,
    mut sizes: Vec<RecordSizes>,
) -> Result<Vec<SortedRange<'a>>> {
    let StoreParts { records: keys, entries, partition_counts: ends, spare: values, .. } = parts;
    let mut sorter = sorter(method, entries.len(), plan)?;
    let (mut totals, mut first_values) = (Totals::default(), Vec::new());
    for (range, sizes) in sizes.iter_mut().enumerate() {
        let before = totals;
        for partition in plan.ranges.partitions(range) {
            let entries = &mut entries[start_of(ends, partition)..ends[partition] as usize];
            sorter.sort(keys, entries)?;
            if log.keys_may_tie {
                sorter.rank(keys, entries)?;
            }
            assign_positions(keys, entries, &mut totals, log.keys_may_tie);
        }
        sizes.all = totals.bytes - before.bytes;
        first_values.push(before.values as usize);
    }
    plan.monitor.tick()?;
    scatter(keys, log, values);

    let (keys, entries, ends, values) = (&*keys, &*entries, &*ends, &*values);
    let range = |(range, (sizes, next_value))| {
        let partitions = plan.ranges.partitions(range);
        let records = GroupedRecords {
            keys,
            entries,
            partition_ends: &ends[..partitions.end],
            values,
            keys_may_tie: log.keys_may_tie,
            partition: partitions.start,
            next_entry: start_of(ends, partitions.start),
            next_value,
            key: Record::default(),
            remaining: 0,
            monitor: plan.monitor,
        };
        SortedRange { records: Box::new(records), sizes }
    };
    Ok(sizes.into_iter().zip(first_values).enumerate().map(range).collect())
}

impl GroupedRecords<'_> {
    fn gather(&mut self, end: usize, chunk: &mut Chunk) -> Result<()> {
        let (keys, values, limit) = (self.keys, self.values, chunk.limit());
        let (mut at, mut key, mut remaining, mut records) =
            (self.next_value, self.key, self.remaining, 0);
        while chunk.data.len() < limit {
            if remaining == 0 {
                if self.next_entry == end {
                    break;
                }
                prefetch_ahead(keys, self.entries, self.next_entry);
                key = record_of(keys, self.entries[self.next_entry]);
                remaining = Slot::read(keys, key.value).records;
                self.next_entry += 1;
            }
            if self.keys_may_tie {
                key = Record::read(keys, LE::read_u32(&values[at..]) as usize)?;
                at += KEY_REFERENCE;
            } else if let Some(short) = ShortKey::of(keys, key) {
                let count = short.repeat(values, &mut at, remaining, &mut chunk.data, limit)?;
                (remaining, records) = (remaining - count, records + u64::from(count));
                if count > 0 {
                    continue;
                }
            }
            let (value_len, value) = vint::read_length(values, at).expect("a logged value");
            let out = chunk.data.spare(Record::MAX_HEADER + key.key_len() + value_len)?;
            let record = Record::write_key(out, 0, &keys[key.key..], key.key_len(), value_len);
            copy_short(&mut out[record.value..], &values[value..], value_len);
            chunk.data.advance(record.end);
            (at, remaining, records) = (value + value_len, remaining - 1, records + 1);
        }
        (self.next_value, self.key, self.remaining) = (at, key, remaining);
        chunk.mark(self.partition as u32, records);
        Ok(())
    }
}

impl Source for GroupedRecords<'_> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let _timer = self.monitor.time(Phase::Sorting);
        while self.partition < self.partition_ends.len() && !chunk.is_full() {
            match self.partition_ends[self.partition] as usize {
                end if end == self.next_entry && self.remaining == 0 => self.partition += 1,
                end => self.gather(end, chunk)?,
            }
        }
        self.monitor.tick()
    }
}

/// Gives each key the position of its first value, after `totals`, which grow by them all.
fn assign_positions(keys: &mut [u8], entries: &[Prefix], totals: &mut Totals, are_ranked: bool) {
    let dropped = if are_ranked { 0 } else { KEY_REFERENCE as u32 };
    let mut first_equal = 0;
    for (index, &entry) in entries.iter().enumerate() {
        prefetch_ahead(keys, entries, index);
        let key = record_of(keys, entry);
        let (at, slot) = (key.value, Slot::read(keys, key.value));
        if are_ranked && index > 0 && prefix::same_bytes(entries[index - 1], entry) {
            Slot { bytes: SHARED | first_equal as u32, ..slot }.write(keys, at);
        } else {
            Slot { bytes: totals.values, ..slot }.write(keys, at);
            first_equal = at;
        }
        totals.values += slot.bytes - dropped * slot.records;
        // A stored key has one byte for its slot's length, and each logged value its own length.
        let key_bytes = (key.value - key.start - 1) as u64 * u64::from(slot.records);
        totals.bytes += key_bytes + u64::from(slot.bytes - KEY_REFERENCE as u32 * slot.records);
    }
}

/// Three passes over a few items at a time, so that the cache misses of each pass overlap.
fn scatter(keys: &mut [u8], log: Log<'_>, values: &mut [u8]) {
    let dropped = if log.keys_may_tie { 0 } else { KEY_REFERENCE };
    let mut moves = [(0, 0, 0); 8 * LOOK_AHEAD];
    let mut at = 0;
    while at < log.items.len() {
        let mut len = 0;
        while len < moves.len() && at < log.items.len() {
            let (key, end) = read_item(log.items, at);
            prefetch(keys, key);
            prefetch(keys, key + 24);
            (moves[len], len, at) = ((at + dropped, end, key), len + 1, end);
        }
        for (start, end, place) in &mut moves[..len] {
            let mut at = Record::read(keys, *place).expect("a stored key").value;
            let mut slot = Slot::read(keys, at);
            if slot.bytes & SHARED != 0 {
                at = (slot.bytes & !SHARED) as usize;
                slot = Slot::read(keys, at);
            }
            *place = slot.bytes as usize;
            prefetch(values, *place);
            Slot { bytes: slot.bytes + (*end - *start) as u32, ..slot }.write(keys, at);
        }
        for &(start, end, place) in &moves[..len] {
            copy_exact(&mut values[place..][..end - start], &log.items[start..end]);
        }
    }
}
