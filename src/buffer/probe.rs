//! A record that is being looked up. Key lengths vary unpredictably, so a short key is hashed and
//! compared as one masked integer, without a branch on its length.

use std::hash::{BuildHasher, Hasher};

use byteorder::{ByteOrder, LE};

use crate::error::Result;
use crate::memory::window;
use crate::record::Record;
use crate::record::batch::{self, PARTITION_SIZE};

const HEAD: usize = size_of::<u128>();

const MASKS: [u128; HEAD + 1] = {
    let mut masks = [0; HEAD + 1];
    let mut len = 1;
    while len <= HEAD {
        masks[len] = u128::MAX >> (8 * (HEAD - len));
        len += 1;
    }
    masks
};

#[derive(Clone, Copy, Default)]
pub struct Probe {
    head: u128,
    pub record: Record,
    pub partition: u32,
    pub hash: u32,
}

#[inline(always)]
fn head(bytes: &[u8], record: Record) -> u128 {
    u128::from_le_bytes(window(&bytes[record.key..])) & MASKS[record.key_len().min(HEAD)]
}

impl Probe {
    #[inline(always)]
    pub fn read(
        batch: &[u8],
        at: usize,
        partitions: usize,
        hasher: &impl BuildHasher,
    ) -> Result<Self> {
        let (partition, record) = batch::read(batch, at, partitions)?;
        let (head, mut hasher) = (head(batch, record), hasher.build_hasher());
        if record.key_len() > HEAD {
            hasher.write(&record.key_in(batch)[HEAD..]);
        }
        hasher.write_u128(head);
        hasher.write_u64(u64::from(partition) << 32 | record.key_len() as u64);
        Ok(Self { head, record, partition, hash: (hasher.finish() >> 32) as u32 })
    }

    /// Where the value of the record at `offset` starts, if the key is short and the same. A stored
    /// value is short too.
    #[inline(always)]
    pub fn matches_short(&self, keys: &[u8], offset: usize) -> Option<usize> {
        const KEY: usize = PARTITION_SIZE + 2;
        let stored: &[u8; KEY + HEAD] = keys.get(offset - PARTITION_SIZE..)?.first_chunk()?;
        let len = self.record.value - self.record.key;
        let same = (LE::read_u32(stored) == self.partition)
            & (usize::from(stored[PARTITION_SIZE]) == len)
            & (LE::read_u128(&stored[KEY..]) & MASKS.get(len)? == self.head);
        same.then_some(offset - PARTITION_SIZE + KEY + len)
    }

    /// The record at `offset` in `keys`, if it has this partition and key.
    #[inline(always)]
    pub fn matches(&self, batch: &[u8], keys: &[u8], offset: usize) -> Option<Record> {
        let (stored, len) = (Record::read(keys, offset).ok()?, self.record.key_len());
        let same = stored.key_len() == len
            && batch::partition_of(keys, stored) == self.partition
            && head(keys, stored) == self.head
            && (len <= HEAD || stored.key_in(keys) == self.record.key_in(batch));
        same.then_some(stored)
    }
}
