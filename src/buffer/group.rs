//! What a grouped buffer holds beside its keys: a slot for each key, and a log of the values.

use byteorder::{ByteOrder, LE};

use crate::memory::copy_short;
use crate::record::{Record, vint};

/// A grouped key's value in the store.
#[derive(Clone, Copy)]
pub struct Slot {
    pub records: u32,
    /// While filling, the size of the key's log items. The sort makes it a position.
    pub bytes: u32,
}

impl Slot {
    pub const SIZE: usize = 8;

    #[inline(always)]
    pub fn read(keys: &[u8], at: usize) -> Self {
        let slot = LE::read_u64(&keys[at..]);
        Self { records: slot as u32, bytes: (slot >> 32) as u32 }
    }

    #[inline(always)]
    pub fn write(self, keys: &mut [u8], at: usize) {
        LE::write_u64(&mut keys[at..], u64::from(self.bytes) << 32 | u64::from(self.records));
    }
}

/// The records of a grouped buffer, in collected order: `key reference, vint value length, value`.
#[derive(Clone, Copy)]
pub struct Log<'a> {
    pub items: &'a [u8],
    /// Whether keys with different bytes can be equal. Their values then interleave, and each keeps
    /// its key reference when it is sorted.
    pub keys_may_tie: bool,
}

/// A key reference is the offset of the key's record in the store.
pub const KEY_REFERENCE: usize = size_of::<u32>();

/// The key reference of the item at `at`, and the item's end.
#[inline(always)]
pub fn read_item(log: &[u8], at: usize) -> (usize, usize) {
    let (len, value) = vint::read_length(log, at + KEY_REFERENCE).expect("a logged value");
    (LE::read_u32(&log[at..]) as usize, value + len)
}

/// Logs the value of `record` for the key `stored`, and returns the item's size.
#[inline(always)]
pub(super) fn append(
    log: &mut [u8],
    batch: &[u8],
    record: Record,
    keys: &mut [u8],
    stored: Record,
) -> usize {
    LE::write_u32(log, stored.start as u32);
    let value = vint::write_length(log, KEY_REFERENCE, record.value_len());
    copy_short(&mut log[value..], &batch[record.value..], record.value_len());
    let (size, slot) = (value + record.value_len(), Slot::read(keys, stored.value));
    Slot { records: slot.records + 1, bytes: slot.bytes + size as u32 }.write(keys, stored.value);
    size
}

/// The longest value that `append_short` takes.
pub(super) const SHORT_VALUE: usize = 16;

/// `append` with copies of a fixed size, for the key at `key` whose slot starts `slot`.
#[inline(always)]
pub(super) fn append_short(
    log: &mut [u8],
    batch: &[u8],
    record: Record,
    key: usize,
    slot: &mut [u8],
) -> Option<usize> {
    const VALUE: usize = KEY_REFERENCE + 1;
    let len = Some(record.value_len()).filter(|&len| len <= SHORT_VALUE)?;
    let item = log.first_chunk_mut::<{ VALUE + SHORT_VALUE }>()?;
    item[VALUE..].copy_from_slice(batch[record.value..].first_chunk::<SHORT_VALUE>()?);
    LE::write_u32(item, key as u32);
    item[KEY_REFERENCE] = len as u8;
    let Slot { records, bytes } = Slot::read(slot, 0);
    Slot { records: records + 1, bytes: bytes + (VALUE + len) as u32 }.write(slot, 0);
    Some(VALUE + len)
}
