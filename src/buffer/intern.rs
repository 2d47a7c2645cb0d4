//! Stores each distinct (partition, key) once, so that only distinct keys are sorted.

use byteorder::{BE, ByteOrder};
use foldhash::fast::RandomState;

use super::Mode;
use super::group::{self, KEY_REFERENCE, Log, SHORT_VALUE, Slot};
use super::probe::Probe;
use super::store::{ENTRY_SIZE, SLACK, Store};
use super::table::{Lookup, Table};
use crate::error::{Error, Result};
use crate::memory::{Region, prefetch};
use crate::record::batch::PARTITION_SIZE;
use crate::record::{Record, vint};

/// Records are looked up this many at a time, so that their cache misses overlap.
const GROUP: usize = 64;

pub struct Interner {
    mode: Mode,
    hasher: RandomState,
    /// Gone once sealed: the sort takes over its memory.
    table: Option<Table>,
    log: Region,
    log_len: usize,
    records: usize,
}

impl Interner {
    pub fn new(mode: Mode, capacity: usize) -> Result<Self> {
        let log = Region::growing_to(if let Mode::Grouped { .. } = mode { capacity } else { 0 })?;
        let (hasher, table) = (RandomState::default(), Some(Table::new()?));
        Ok(Self { mode, hasher, table, log, log_len: 0, records: 0 })
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn records(&self) -> usize {
        self.records
    }

    /// The memory that the filling takes now, or will take when it is sorted.
    pub fn used(&self, store: &Store) -> usize {
        self.used_with(self.table.as_ref().map_or(0, Table::memory), store)
    }

    /// The size of the log once it is sorted.
    pub fn sorted_log(&self) -> usize {
        match self.mode {
            Mode::Grouped { keys_may_tie: false } => self.log_len - KEY_REFERENCE * self.records,
            _ => self.log_len,
        }
    }

    /// Frees the table, and returns the log of a grouped buffer.
    pub fn seal(&mut self) -> Option<Log<'_>> {
        self.table = None;
        let Mode::Grouped { keys_may_tie } = self.mode else { return None };
        Some(Log { items: &self.log[..self.log_len], keys_may_tie })
    }

    /// Adds whole records within `allowance`, and returns how many bytes of `batch` it took.
    pub fn add(&mut self, batch: &[u8], store: &mut Store, allowance: usize) -> Result<usize> {
        if let Mode::Grouped { .. } = self.mode {
            // An item is no longer than its record.
            self.log.reserve(self.log_len + batch.len().min(allowance) + SLACK)?;
        }
        let mut table = self.table.take().ok_or(Error::Closed)?;
        let mut probes = [Probe::default(); GROUP];
        let (slot_size, value_copies) = match self.mode {
            Mode::Summed { width } => (width, 0),
            _ => (Slot::SIZE, 2),
        };
        let mut taken = 0;
        'batch: while taken < batch.len()
            && self.make_room_for_group(&mut table, store, allowance)?
        {
            let mut room = allowance.saturating_sub(self.used_with(table.memory(), store));
            let len = self.look_ahead(batch, taken, &table, store, &mut probes)?;
            let mut rest = &probes[..len];
            loop {
                let known = self.add_known(batch, rest, &table, store.bytes(), &mut room);
                taken = rest[..known].last().map_or(taken, |probe| probe.record.end);
                let Some((probe, after)) = rest[known..].split_first() else { break };
                let record = probe.record;
                let mut cost =
                    value_copies * (KEY_REFERENCE + vint::MAX_LENGTH_SIZE + record.value_len());
                let keys = store.bytes();
                let stored =
                    match table.find(probe.hash, |offset| probe.matches(batch, keys, offset)) {
                        Lookup::Found(key) if cost <= room => key,
                        Lookup::Found(_) => break 'batch,
                        Lookup::Free(free) => {
                            let key = record.key_in(batch);
                            cost += PARTITION_SIZE + Record::MAX_HEADER + key.len() + slot_size;
                            cost += ENTRY_SIZE + store.prepare_sort_key(batch, record)?;
                            if cost > room {
                                break 'batch;
                            }
                            let stored = store.push_key(probe.partition, key, slot_size)?;
                            table.insert(free, probe.hash, stored.start);
                            stored
                        }
                    };
                self.add_value(batch, record, store.bytes(), stored)?;
                (room, taken, rest) = (room - cost, record.end, after);
            }
        }
        self.table = Some(table);
        Ok(taken)
    }

    /// Adds the leading records that have a short value and a short key that is stored, as most do, in
    /// a loop that keeps its state in registers. Returns how many there were.
    #[inline(never)]
    fn add_known(
        &mut self,
        batch: &[u8],
        probes: &[Probe],
        table: &Table,
        keys: &mut [u8],
        room: &mut usize,
    ) -> usize {
        let count = if let Mode::Summed { width } = self.mode {
            for_known(probes, table, keys, |probe, _, sum| {
                add_to_sum(sum, &batch[probe.record.value..], width, probe.record.value_len())
            })
        } else {
            // No item of a short value is charged more than this.
            let most = *room / (2 * (KEY_REFERENCE + vint::MAX_LENGTH_SIZE + SHORT_VALUE));
            let (log, mut len) = (&mut self.log[self.log_len..], 0);
            let count =
                for_known(&probes[..probes.len().min(most)], table, keys, |probe, key, slot| {
                    let size = group::append_short(&mut log[len..], batch, probe.record, key, slot);
                    size.inspect(|size| len += size).is_some()
                });
            (self.log_len, *room) = (self.log_len + len, *room - 2 * len);
            count
        };
        self.records += count;
        count
    }

    /// Hashes the next group of records, and asks for their slots and then their stored keys.
    #[inline(never)]
    fn look_ahead(
        &self,
        batch: &[u8],
        mut at: usize,
        table: &Table,
        store: &mut Store,
        probes: &mut [Probe; GROUP],
    ) -> Result<usize> {
        let mut len = 0;
        while len < GROUP && at < batch.len() {
            let probe = Probe::read(batch, at, store.partitions(), &self.hasher)?;
            table.prefetch(probe.hash);
            (probes[len], len, at) = (probe, len + 1, probe.record.end);
        }
        for probe in &probes[..len] {
            let offset = table.likely_offset(probe.hash);
            prefetch(store.bytes(), offset.wrapping_sub(PARTITION_SIZE));
            prefetch(store.bytes(), offset + probe.record.key_len() + Slot::SIZE);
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
        if keys > table.slot_count() / 2 && self.filled(store) + 3 * table.memory() <= allowance {
            table.grow()?;
        }
        Ok(keys <= table.slot_count() / 8 * 7)
    }

    fn filled(&self, store: &Store) -> usize {
        2 * SLACK + store.len() + store.overhang() + self.log_len + self.log.overhang()
    }

    fn used_with(&self, table_memory: usize, store: &Store) -> usize {
        let for_sorting = ENTRY_SIZE * store.count() + self.sorted_log();
        self.filled(store) + for_sorting.max(table_memory)
    }

    #[inline(always)]
    fn add_value(
        &mut self,
        batch: &[u8],
        record: Record,
        keys: &mut [u8],
        stored: Record,
    ) -> Result<()> {
        if let Mode::Summed { width } = self.mode {
            let (sum, value) = (&mut keys[stored.value..], &batch[record.value..]);
            if !add_to_sum(sum, value, width, record.value_len()) {
                return Err(Error::Malformed("value to sum"));
            }
        } else {
            self.log_len +=
                group::append(&mut self.log[self.log_len..], batch, record, keys, stored);
        }
        self.records += 1;
        Ok(())
    }
}

/// Visits each probe with its stored key's offset and value, until a key is long or new or `visit`
/// declines. Returns how many it has accepted.
#[inline(always)]
fn for_known(
    probes: &[Probe],
    table: &Table,
    keys: &mut [u8],
    mut visit: impl FnMut(&Probe, usize, &mut [u8]) -> bool,
) -> usize {
    let is_added = |probe: &&Probe| {
        let found = table.find(probe.hash, |offset| {
            probe.matches_short(keys, offset).map(|value| (offset, value))
        });
        matches!(found, Lookup::Found((offset, value)) if visit(probe, offset, &mut keys[value..]))
    };
    probes.iter().take_while(is_added).count()
}

/// Returns whether the value has the sum's width.
#[inline(always)]
fn add_to_sum(sum: &mut [u8], value: &[u8], width: usize, value_len: usize) -> bool {
    match (width, value_len) {
        (4, 4) => BE::write_u32(sum, BE::read_u32(sum).wrapping_add(BE::read_u32(value))),
        (8, 8) => BE::write_u64(sum, BE::read_u64(sum).wrapping_add(BE::read_u64(value))),
        _ => return false,
    }
    true
}
