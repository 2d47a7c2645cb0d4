//! Stores each distinct (partition, key) once, so that only distinct keys are sorted.

use std::hash::{BuildHasher, Hasher};

use byteorder::{BE, ByteOrder, LE};
use foldhash::fast::RandomState;

use super::Mode;
use super::store::{ENTRY_SIZE, SLACK, Store};
use super::table::{Lookup, Table};
use crate::error::{Error, Result};
use crate::format::batch::{self, PARTITION_SIZE};
use crate::format::{Record, vint};
use crate::host::Host;
use crate::memory::{Region, copy_short, prefetch};
use crate::order::KeyOrder;

/// Records are looked up this many at a time, so that their cache misses overlap.
const GROUP: usize = 32;

/// The size of a grouped key's count, of a reference to the key, and of a place in sorted order.
const WORD: usize = size_of::<u32>();

/// One record in a grouped buffer's log: `offset of its key's record, vint value length, value`.
#[derive(Clone, Copy)]
pub struct LogItem {
    pub key_record: usize,
    pub value: usize,
    pub end: usize,
}

impl LogItem {
    #[inline(always)]
    pub fn read(log: &[u8], at: usize) -> Self {
        let (len, value) = vint::read_length(log, at + WORD).expect("a logged value");
        Self { key_record: LE::read_u32(&log[at..]) as usize, value, end: value + len }
    }
}

#[derive(Clone, Copy, Default)]
struct Incoming {
    partition: u32,
    hash: u32,
    record: Record,
}

pub struct Interner {
    mode: Mode,
    hasher: RandomState,
    /// Gone once sealed: the sort's entries take over its memory.
    table: Option<Table>,
    log: Region,
    log_len: usize,
    records: usize,
    bytes_added: u64,
}

#[inline(always)]
pub(super) fn hash(hasher: &RandomState, partition: u32, key: &[u8]) -> u64 {
    let mut hasher = hasher.build_hasher();
    hasher.write(key);
    hasher.write_u32(partition);
    hasher.finish()
}

impl Interner {
    pub fn new(mode: Mode, capacity: usize) -> Result<Self> {
        let log = Region::new(if mode == Mode::Grouped { capacity } else { 0 })?;
        let (hasher, table) = (RandomState::default(), Some(Table::new()?));
        Ok(Self { mode, hasher, table, log, log_len: 0, records: 0, bytes_added: 0 })
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn records(&self) -> usize {
        self.records
    }

    pub fn bytes_added(&self) -> u64 {
        self.bytes_added
    }

    /// Frees the table, and returns the log of a grouped buffer.
    pub fn seal(&mut self) -> Option<&[u8]> {
        self.table = None;
        (self.mode == Mode::Grouped).then(|| &self.log[..self.log_len])
    }

    /// Adds whole records within `allowance`, and returns how many bytes of `batch` it took.
    pub fn add(
        &mut self,
        batch: &[u8],
        store: &mut Store,
        allowance: usize,
        order: &KeyOrder,
        host: &dyn Host,
    ) -> Result<usize> {
        let mut table = self.table.take().ok_or(Error::Closed)?;
        let mut group = [Incoming::default(); GROUP];
        let mut taken = 0;
        'batch: while taken < batch.len() {
            if !self.make_room_for_group(&mut table, store, allowance)? {
                break;
            }
            let mut room = self.room(&table, store, allowance);
            let len = self.look_ahead(batch, taken, &table, store, &mut group)?;
            for &Incoming { partition, hash, record } in &group[..len] {
                let key = record.key_in(batch);
                let mut stored = Record::default();
                let bytes = store.bytes();
                let lookup = table.find(hash, |offset| {
                    stored = Record::read(bytes, offset).expect("a stored key");
                    stored.key_in(bytes) == key && batch::partition_of(bytes, stored) == partition
                });
                let mut cost = self.value_cost(record);
                if let Lookup::Free(_) = lookup {
                    cost += PARTITION_SIZE + Record::MAX_HEADER + key.len() + self.slot_size();
                    cost += ENTRY_SIZE + store.prepare_sort_key(key, order, host)?;
                }
                let Some(rest) = room.checked_sub(cost) else { break 'batch };
                if let Lookup::Free(free) = lookup {
                    stored = store.push_key(partition, key, self.slot_size());
                    table.insert(free, hash, stored.start);
                }
                self.add_value(batch, record, store.bytes(), stored)?;
                (room, taken) = (rest, record.end);
            }
        }
        self.table = Some(table);
        self.bytes_added += taken as u64;
        Ok(taken)
    }

    /// Hashes the next group of records, and asks for their slots and then their stored keys.
    #[inline(always)]
    fn look_ahead(
        &self,
        batch: &[u8],
        mut at: usize,
        table: &Table,
        store: &mut Store,
        group: &mut [Incoming; GROUP],
    ) -> Result<usize> {
        let mut len = 0;
        while len < GROUP && at < batch.len() {
            let (partition, record) = batch::read(batch, at, store.partitions())?;
            let hash = (hash(&self.hasher, partition, record.key_in(batch)) >> 32) as u32;
            table.prefetch(hash);
            group[len] = Incoming { partition, hash, record };
            (len, at) = (len + 1, record.end);
        }
        for incoming in &group[..len] {
            if let Lookup::Found(offset) = table.find(incoming.hash, |_| true) {
                prefetch(store.bytes(), offset - PARTITION_SIZE);
                prefetch(store.bytes(), offset + incoming.record.len());
            }
        }
        Ok(len)
    }

    /// Grows the table at half full if old and new fit side by side, else fills it further.
    fn make_room_for_group(
        &self,
        table: &mut Table,
        store: &Store,
        allowance: usize,
    ) -> Result<bool> {
        let keys = store.count() + GROUP;
        if keys > table.slot_count() / 2 && self.used(store) + 3 * table.memory() <= allowance {
            table.grow()?;
        }
        Ok(keys <= table.slot_count() / 8 * 7)
    }

    fn used(&self, store: &Store) -> usize {
        2 * SLACK + store.len() + self.log_len
    }

    fn room(&self, table: &Table, store: &Store, allowance: usize) -> usize {
        let places = if self.mode == Mode::Grouped { WORD * self.records } else { 0 };
        let for_sorting = ENTRY_SIZE * store.count() + places;
        allowance.saturating_sub(self.used(store) + for_sorting.max(table.memory()))
    }

    /// The size of a stored key's value.
    fn slot_size(&self) -> usize {
        if let Mode::Summed { width } = self.mode { width } else { WORD }
    }

    #[inline(always)]
    fn value_cost(&self, record: Record) -> usize {
        let logged = 2 * WORD + vint::MAX_LENGTH_SIZE + record.value_len();
        if self.mode == Mode::Grouped { logged } else { 0 }
    }

    #[inline(always)]
    fn add_value(
        &mut self,
        batch: &[u8],
        record: Record,
        keys: &mut [u8],
        stored: Record,
    ) -> Result<()> {
        let (slot, value) = (&mut keys[stored.value..stored.end], record.value_in(batch));
        match (self.mode, value.len()) {
            (Mode::Summed { width: 4 }, 4) => {
                BE::write_u32(slot, BE::read_u32(slot).wrapping_add(BE::read_u32(value)));
            }
            (Mode::Summed { width: 8 }, 8) => {
                BE::write_u64(slot, BE::read_u64(slot).wrapping_add(BE::read_u64(value)));
            }
            (Mode::Grouped, len) => {
                LE::write_u32(slot, LE::read_u32(slot) + 1);
                LE::write_u32(&mut self.log[self.log_len..], stored.start as u32);
                let at = vint::write_length(&mut self.log, self.log_len + WORD, len);
                copy_short(&mut self.log[at..], &batch[record.value..], len);
                self.log_len = at + len;
            }
            _ => return Err(Error::Malformed("value to sum")),
        }
        self.records += 1;
        Ok(())
    }
}
