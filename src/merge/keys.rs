//! Finds the sort keys of a merge's input: in the records, or in a batch that it builds ahead of them.

use std::ops::Range;
use std::sync::Arc;

use byteorder::{BE, ByteOrder};

use super::code::{self, Column};
use crate::error::Result;
use crate::memory::{prefetch_stream, window};
use crate::order::{Direct, Field};
use crate::record::Record;

const BATCH_RECORDS: usize = 128;
const BATCH_BYTES: usize = 4 << 10;
pub const BATCH_MEMORY: usize = BATCH_RECORDS * size_of::<Stretch>() + BATCH_BYTES;

/// Neighbouring records, and where the sort key of the first one lies.
#[derive(Clone, Copy, Default)]
pub struct Stretch {
    pub end: u32,
    pub records: u32,
    pub key_start: u32,
    pub key_len: u32,
}

impl Stretch {
    #[inline(always)]
    fn of_one(end: usize, key_start: usize, key_len: usize) -> Self {
        Self { end: end as u32, records: 1, key_start: key_start as u32, key_len: key_len as u32 }
    }
}

/// One record, and the first column of its sort key.
pub type Located = (Stretch, Column);

/// In its methods, `rest` is where the records that have not been located lie in `bytes`.
pub trait SortKeys: Clone + Send {
    /// Bits to invert in the first 8 bytes of each sort key.
    fn flip(&self) -> u64;

    /// The bytes in which the sort keys of `records` lie.
    fn bytes<'a>(&'a self, records: &'a [u8]) -> &'a [u8];

    /// Gets ready for `next`.
    fn begin(&mut self, bytes: &[u8], rest: Range<usize>) -> Result<()>;

    /// Locates the next record, unless it is not whole or `begin` must come first.
    fn next(&mut self, bytes: &[u8], rest: Range<usize>) -> Option<Located>;

    /// A shortcut for `next`. It may decline any record, such as one with a length of 128 or more.
    #[inline(always)]
    fn next_if_plain(&mut self, bytes: &[u8], rest: Range<usize>) -> Option<Located> {
        self.next(bytes, rest)
    }

    /// Passes over records with the key and the length of `last`, which begins at `start`, and returns how
    /// many they are. It may pass over too few.
    fn skip_repeats(&mut self, _records: &[u8], _start: usize, _last: Stretch) -> usize {
        0
    }
}

/// The sort keys of a `Direct` order.
#[derive(Clone)]
pub struct InKey {
    direct: Direct,
    /// The bytes before the sort key, with a vint counted as one. For a header that is too long for the
    /// window it is more than any short key has, so that the shortcut declines all records.
    plain_header: u8,
    /// The bit of a key's first byte that shows a longer vint, if the header is one.
    long_vint: u8,
}

impl InKey {
    /// This many bytes at a record's start have its short lengths, a plain header and a word of the sort key.
    const WINDOW: usize = 32;
    const PLAIN_HEADERS: usize = 16;

    pub fn new(direct: Direct) -> Self {
        let (plain_header, long_vint) = match direct.header {
            None => (1, 0x80),
            Some(len @ ..Self::PLAIN_HEADERS) => (len as u8, 0),
            Some(_) => (u8::MAX, 0),
        };
        Self { direct, plain_header, long_vint }
    }
}

impl SortKeys for InKey {
    #[inline(always)]
    fn flip(&self) -> u64 {
        self.direct.flip
    }

    #[inline(always)]
    fn bytes<'a>(&'a self, records: &'a [u8]) -> &'a [u8] {
        records
    }

    fn begin(&mut self, _: &[u8], _: Range<usize>) -> Result<()> {
        Ok(())
    }

    fn next(&mut self, bytes: &[u8], rest: Range<usize>) -> Option<Located> {
        let record = Record::read(&bytes[..rest.end], rest.start).ok()?;
        let key = self.direct.sort_key(bytes, record);
        let word = u64::from_be_bytes(window(&bytes[key.start..])) ^ self.flip();
        Some((Stretch::of_one(record.end, key.start, key.len()), code::column(word, key.len())))
    }

    #[inline(always)]
    fn next_if_plain(&mut self, bytes: &[u8], rest: Range<usize>) -> Option<Located> {
        let (at, header) = (rest.start, usize::from(self.plain_header));
        let start = bytes.get(at..at + Self::WINDOW)?;
        let key_len = usize::from(start[0]).checked_sub(header)?;
        let end = at + 2 + usize::from(start[0]) + usize::from(start[1]);
        if (start[0] | start[1] | start[2] & self.long_vint) >= 0x80 || end > rest.end {
            return None;
        }
        let word = BE::read_u64(&start[2 + header % Self::PLAIN_HEADERS..]) ^ self.flip();
        Some((Stretch::of_one(end, at + 2 + header, key_len), code::column(word, key_len)))
    }

    /// The places of such records are known in advance, so no step waits for the one before it.
    #[inline(always)]
    fn skip_repeats(&mut self, records: &[u8], start: usize, last: Stretch) -> usize {
        let start_of =
            |at: usize| records.get(at..)?.first_chunk().copied().map(u128::from_le_bytes);
        let before_value = (last.key_start + last.key_len) as usize - start;
        let Some(unused) = size_of::<u128>().checked_sub(before_value) else { return 0 };
        let Some(expected) = start_of(start) else { return 0 };
        let (mask, len) = (u128::MAX >> (8 * unused), last.end as usize - start);
        let (mut at, mut count) = (last.end as usize, 0);
        while at + len <= records.len()
            && start_of(at).is_some_and(|start| (start ^ expected) & mask == 0)
        {
            (at, count) = (at + len, count + 1);
        }
        count
    }
}

/// Sort keys are built a batch at a time, since bytes that have just been written are slow to read in
/// whole words.
#[derive(Clone)]
pub struct Encoded {
    field: Arc<Field>,
    keys: Vec<u8>,
    batch: Vec<Stretch>,
    next: usize,
}

impl Encoded {
    pub fn new(field: Arc<Field>) -> Self {
        Self { field, keys: Vec::new(), batch: Vec::new(), next: 0 }
    }
}

impl SortKeys for Encoded {
    #[inline(always)]
    fn flip(&self) -> u64 {
        0
    }

    #[inline(always)]
    fn bytes<'a>(&'a self, _: &'a [u8]) -> &'a [u8] {
        &self.keys
    }

    fn begin(&mut self, bytes: &[u8], rest: Range<usize>) -> Result<()> {
        let (records, mut at) = (&bytes[..rest.end], rest.start);
        self.keys.clear();
        self.batch.clear();
        self.next = 0;
        while at < rest.end.min(rest.start + BATCH_BYTES) && self.batch.len() < BATCH_RECORDS {
            prefetch_stream(records, at);
            let (record, start) = (Record::read(records, at)?, self.keys.len());
            // Only under a guess can a key fail to fit, and then the check decides.
            self.field.encode_record(records, record, &mut self.keys)?;
            self.batch.push(Stretch::of_one(record.end, start, self.keys.len() - start));
            at = record.end;
        }
        // Lets the last key be read a whole word at a time.
        self.keys.extend([0; size_of::<u64>()]);
        Ok(())
    }

    #[inline(always)]
    fn next(&mut self, _: &[u8], _: Range<usize>) -> Option<Located> {
        let record = *self.batch.get(self.next)?;
        self.next += 1;
        let word = BE::read_u64(&self.keys[record.key_start as usize..]);
        Some((record, code::column(word, record.key_len as usize)))
    }
}
