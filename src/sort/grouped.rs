//! Sorts a grouped buffer's distinct keys, then deals its log out to them in one counting pass.
//!
//! The log is in collected order, so the records of equal keys stay in it, even where those keys'
//! bytes differ.

use byteorder::{ByteOrder, LE};

use super::{LOOK_AHEAD, Sorter, prefetch_ahead, record_of};
use crate::buffer::{LogItem, StoreParts};
use crate::error::Result;
use crate::format::{Chunk, Record, Source};
use crate::memory::{copy_short, prefetch};
use crate::monitor::Monitor;
use crate::order::piece::{self, Piece};

/// Marks a key's slot as the offset of an equal key's slot, rather than a place of its own.
const SHARED: u32 = 1 << 31;

pub struct GroupedRecords<'a> {
    keys: &'a [u8],
    log: &'a [u8],
    /// Offsets into the log, in sorted order.
    order: &'a [u32],
    partition_ends: &'a [u32],
    partition: usize,
    next: usize,
    monitor: &'a Monitor,
}

impl<'a> GroupedRecords<'a> {
    pub(super) fn new(
        parts: StoreParts<'a>,
        log: &'a [u8],
        mut sorter: Box<dyn Sorter + 'a>,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let StoreParts { records: keys, entries, partition_counts: partition_ends, spare, .. } =
            parts;
        let (mut start, mut places) = (0, 0);
        for end in partition_ends.iter_mut() {
            let entries = &mut entries[start..*end as usize];
            sorter.sort(keys, entries)?;
            sorter.rank(keys, entries)?;
            places = assign_places(keys, entries, places);
            start = std::mem::replace(end, places) as usize;
        }
        monitor.tick()?;
        let order = &mut spare[..places as usize];
        deal(keys, log, order);
        Ok(Self { keys, log, order, partition_ends, partition: 0, next: 0, monitor })
    }

    fn gather(&mut self, end: usize, chunk: &mut Chunk) -> Result<()> {
        let (keys, log, limit) = (self.keys, self.log, chunk.limit());
        let (mut index, mut key) = (self.next, Record::default());
        while index < end && chunk.data.len() < limit {
            if let Some(&later) = self.order.get(index + 3 * LOOK_AHEAD) {
                prefetch(log, later as usize);
                prefetch(log, later as usize + 15);
                let sooner = self.order[index + LOOK_AHEAD] as usize;
                prefetch(keys, LE::read_u32(&log[sooner..]) as usize);
            }
            let item = LogItem::read(log, self.order[index] as usize);
            if item.key_record != key.start {
                key = Record::read(keys, item.key_record)?;
            }
            let value_len = item.end - item.value;
            let out = chunk.data.spare(Record::MAX_HEADER + key.key_len() + value_len)?;
            let record = Record::write_key(out, 0, &keys[key.key..], key.key_len(), value_len);
            copy_short(&mut out[record.value..], &log[item.value..], value_len);
            chunk.data.advance(record.end);
            index += 1;
        }
        chunk.mark(self.partition as u32, (index - self.next) as u64);
        self.next = index;
        Ok(())
    }
}

impl Source for GroupedRecords<'_> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        while self.next < self.order.len() && !chunk.is_full() {
            match self.partition_ends[self.partition] as usize {
                end if end == self.next => self.partition += 1,
                end => self.gather(end, chunk)?,
            }
        }
        self.monitor.tick()
    }
}

/// Replaces each key's count with the place of its first record, and returns the next free place.
fn assign_places(keys: &mut [u8], entries: &[Piece], mut place: u32) -> u32 {
    let mut first_slot = 0;
    for (index, &entry) in entries.iter().enumerate() {
        prefetch_ahead(keys, entries, index);
        let slot = record_of(keys, entry).value;
        let count = LE::read_u32(&keys[slot..]);
        if index > 0 && piece::same_bytes(entries[index - 1], entry) {
            LE::write_u32(&mut keys[slot..], SHARED | first_slot as u32);
        } else {
            LE::write_u32(&mut keys[slot..], place);
            first_slot = slot;
        }
        place += count;
    }
    place
}

fn deal(keys: &mut [u8], log: &[u8], order: &mut [u32]) {
    let (mut at, mut ahead) = (0, 0);
    for dealt in 0..order.len() + 2 * LOOK_AHEAD {
        if ahead < log.len() {
            let item = LogItem::read(log, ahead);
            prefetch(keys, item.key_record);
            ahead = item.end;
        }
        if dealt < 2 * LOOK_AHEAD {
            continue;
        }
        let item = LogItem::read(log, at);
        let mut slot = Record::read(keys, item.key_record).expect("a stored key").value;
        let mut place = LE::read_u32(&keys[slot..]);
        if place & SHARED != 0 {
            slot = (place & !SHARED) as usize;
            place = LE::read_u32(&keys[slot..]);
        }
        LE::write_u32(&mut keys[slot..], place + 1);
        order[place as usize] = at as u32;
        at = item.end;
    }
}
