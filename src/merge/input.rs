//! One input of a native merge. It codes several records ahead in a loop of their own, which keeps
//! that work out of the tree's chain of dependent steps.

use std::ops::Range;

use super::code::{self, Code, Key};
use crate::error::{Error, Result};
use crate::format::{Cursor, Record};
use crate::memory::Block;
use crate::order::{Direct, Field};

const MAX_AHEAD_RECORDS: usize = 128;
const MAX_AHEAD_BYTES: usize = 4 << 10;

/// What an input holds beside its cursor.
pub const INPUT_MEMORY: usize = MAX_AHEAD_RECORDS * size_of::<Head>() + MAX_AHEAD_BYTES;

#[derive(Clone, Copy)]
pub enum SortKeys<'a> {
    InKey(Direct),
    Encoded(&'a Field),
}

impl SortKeys<'_> {
    pub fn flip(self) -> u64 {
        if let Self::InKey(direct) = self { direct.flip } else { 0 }
    }
}

/// A stretch of records with equal keys, which win together.
#[derive(Clone, Copy)]
struct Head {
    /// With the record before it as base, and the input's tag.
    code: Code,
    records: u32,
    end: u32,
    key_start: u32,
    key_len: u32,
}

pub struct Input<'a> {
    cursor: Cursor<'a>,
    keys: SortKeys<'a>,
    tag: Code,
    heads: Vec<Head>,
    next: usize,
    encoded: Vec<u8>,
}

impl<'a> Input<'a> {
    pub fn new(cursor: Cursor<'a>, keys: SortKeys<'a>, tag: usize) -> Self {
        Self { cursor, keys, tag: tag as Code, heads: Vec::new(), next: 0, encoded: Vec::new() }
    }

    pub fn partition(&self) -> Option<u32> {
        self.cursor.partition()
    }

    #[inline(always)]
    fn key_of(&self, head: Head) -> Key<'_> {
        let bytes =
            if let SortKeys::InKey(_) = self.keys { self.cursor.bytes() } else { &self.encoded };
        Key { bytes: &bytes[head.key_start as usize..], len: head.key_len as usize }
    }

    /// The current record's sort key.
    #[inline(always)]
    pub fn key(&self) -> Key<'_> {
        self.key_of(self.heads[self.next])
    }

    /// Moves the current head's records to `out`, and returns the next code. `last_key` is scratch.
    #[inline(always)]
    pub fn move_records(
        &mut self,
        out: &mut Block,
        moved: &mut u64,
        last_key: &mut Block,
    ) -> Result<Code> {
        let head = self.heads[self.next];
        self.cursor.copy_until(head.end as usize, out)?;
        *moved += u64::from(head.records);
        self.next += 1;
        self.heads
            .get(self.next)
            .map(|head| Ok(head.code))
            .unwrap_or_else(|| self.read_on(last_key))
    }

    #[inline(never)]
    fn read_on(&mut self, last_key: &mut Block) -> Result<Code> {
        let last = self.key_of(self.heads[self.next - 1]);
        last_key.clear();
        last_key.extend_prefix(last.bytes, last.len)?;
        let partition = self.cursor.partition();
        self.cursor.settle()?;
        self.read_ahead(partition, Some(Key { bytes: last_key.padded(), len: last_key.len() }))
    }

    /// Codes the next records, if they are of `partition`, and returns the first one's code.
    pub fn read_ahead(&mut self, partition: Option<u32>, base: Option<Key<'_>>) -> Result<Code> {
        self.heads.clear();
        self.next = 0;
        if self.cursor.partition() != partition {
            return Ok(code::LAST);
        }
        let (bytes, section) = (self.cursor.bytes(), self.cursor.section());
        let (records, flip) = (&bytes[..section.end], self.keys.flip());
        let ahead = section.start..section.end.min(section.start + MAX_AHEAD_BYTES);
        let mut heads = HeadWriter { heads: &mut self.heads, previous: base, flip, tag: self.tag };
        match self.keys {
            SortKeys::InKey(direct) => {
                let mut at = ahead.start;
                while at < ahead.end && heads.heads.len() < MAX_AHEAD_RECORDS {
                    let record = Record::read(records, at)?;
                    at = record.end;
                    if heads.push(bytes, direct.sort_key(records, record), at) {
                        let repeats = count_repeats(records, record);
                        at += repeats * record.len();
                        heads.lengthen(repeats, at);
                    }
                }
            }
            SortKeys::Encoded(field) => {
                let mut ends = [(0, 0); MAX_AHEAD_RECORDS];
                let len = encode_keys(field, records, ahead, &mut self.encoded, &mut ends)?;
                let mut start = 0;
                for &(record_end, key_end) in &ends[..len] {
                    heads.push(&self.encoded, start..key_end, record_end);
                    start = key_end;
                }
            }
        }
        Ok(self.heads[0].code)
    }
}

/// How many records behind `first` have its key and its length. Their places are known in advance,
/// so no step waits for the last. It may count too few.
#[inline]
fn count_repeats(records: &[u8], first: Record) -> usize {
    let records = &records[..records.len().min(first.end + MAX_AHEAD_BYTES)];
    let start_of = |at: usize| records.get(at..)?.first_chunk().copied().map(u128::from_le_bytes);
    let Some(unused) = size_of::<u128>().checked_sub(first.value - first.start) else { return 0 };
    let Some(expected) = start_of(first.start) else { return 0 };
    let is_repeat = |&at: &usize| {
        at + first.len() <= records.len()
            && start_of(at).is_some_and(|start| (start ^ expected) << (8 * unused) == 0)
    };
    (first.end..).step_by(first.len()).take_while(is_repeat).count()
}

/// Fills `ends` with where each record and its sort key end, and returns how many there are.
fn encode_keys(
    field: &Field,
    records: &[u8],
    starts: Range<usize>,
    encoded: &mut Vec<u8>,
    ends: &mut [(usize, usize)],
) -> Result<usize> {
    encoded.clear();
    let (mut at, mut len) = (starts.start, 0);
    while at < starts.end && len < ends.len() {
        let record = Record::read(records, at)?;
        if !field.encode(record.key_in(records), encoded)? {
            return Err(Error::Malformed("key in a spill"));
        }
        (ends[len], len, at) = ((record.end, encoded.len()), len + 1, record.end);
    }
    // Lets the last key be read a whole word at a time.
    encoded.extend([0; size_of::<u64>()]);
    Ok(len)
}

struct HeadWriter<'a> {
    heads: &'a mut Vec<Head>,
    previous: Option<Key<'a>>,
    flip: u64,
    tag: Code,
}

impl<'a> HeadWriter<'a> {
    /// Returns whether the record has joined the last head.
    #[inline(always)]
    fn push(&mut self, bytes: &'a [u8], range: Range<usize>, record_end: usize) -> bool {
        let key = Key { bytes: &bytes[range.start..], len: range.len() };
        let code = match self.previous.replace(key) {
            Some(previous) => key.code_after(previous, self.flip),
            None => key.code_at(0, self.flip),
        };
        let joins = code == code::EQUAL && !self.heads.is_empty();
        if joins {
            self.lengthen(1, record_end);
        } else {
            self.heads.push(Head {
                code: code | self.tag,
                records: 1,
                end: record_end as u32,
                key_start: range.start as u32,
                key_len: key.len as u32,
            });
        }
        joins
    }

    #[inline(always)]
    fn lengthen(&mut self, records: usize, end: usize) {
        let last = self.heads.last_mut().expect("a head to join");
        (last.records, last.end) = (last.records + records as u32, end as u32);
    }
}
