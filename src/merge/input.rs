//! One input of a native merge. It codes several records ahead in a loop of their own, which keeps
//! that work out of the tree's chain of dependent steps.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::code::{self, Code, Column, Key};
use crate::error::Result;
use crate::memory::{ByteBuf, prefetch, prefetch_stream};
use crate::order::{Direct, Field};
use crate::record::Record;
use crate::stream::Cursor;

const MAX_AHEAD_RECORDS: usize = 128;
const MAX_AHEAD_BYTES: usize = 4 << 10;

/// What an input holds beside its cursor.
pub const INPUT_MEMORY: usize = size_of::<Heads>() + MAX_AHEAD_BYTES;

#[derive(Clone)]
pub enum SortKeys {
    InKey(Direct),
    Encoded(Arc<Field>),
}

impl SortKeys {
    pub fn flip(&self) -> u64 {
        if let Self::InKey(direct) = self { direct.flip } else { 0 }
    }
}

/// A stretch of records with equal keys, which win together. A key that is out of order joins it too:
/// it is less than every other input's key, so stock's merge would take it next as well.
#[derive(Clone, Copy, Default)]
struct Head {
    /// With the record before it as base, and the input's tag.
    code: Code,
    records: u32,
    end: u32,
    key_start: u32,
    key_len: u32,
}

/// The last one is never used, and lets `upcoming` be read without a check.
type Heads = [Head; MAX_AHEAD_RECORDS + 1];

pub struct Input<'a> {
    pub cursor: Cursor<'a>,
    keys: SortKeys,
    tag: usize,
    heads: Box<Heads>,
    len: usize,
    next: usize,
    /// The code of the head after `next`, if there is one. The tree waits for it, so it is kept at hand.
    upcoming: Code,
    encoded: Vec<u8>,
}

impl<'a> Input<'a> {
    pub fn new(cursor: Cursor<'a>, keys: SortKeys, tag: usize) -> Self {
        let heads = Box::new([Head::default(); MAX_AHEAD_RECORDS + 1]);
        Self {
            cursor,
            keys,
            tag,
            heads,
            len: 0,
            next: 0,
            upcoming: code::LAST,
            encoded: Vec::new(),
        }
    }

    pub fn partition(&self) -> Option<u32> {
        self.cursor.partition()
    }

    #[inline(always)]
    pub fn flip(&self) -> u64 {
        self.keys.flip()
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
        out: &mut ByteBuf,
        moved: &mut u64,
        last_key: &mut ByteBuf,
    ) -> Result<Code> {
        let head = self.heads[self.next];
        self.cursor.copy_until(head.end as usize, out)?;
        *moved += u64::from(head.records);
        self.next += 1;
        prefetch(self.cursor.bytes(), head.end as usize + 64);
        if self.next >= self.len {
            return self.read_on(last_key);
        }
        Ok(mem::replace(&mut self.upcoming, self.heads[self.next + 1].code))
    }

    #[inline(never)]
    fn read_on(&mut self, last_key: &mut ByteBuf) -> Result<Code> {
        // A head that does not follow its base wins at once, so `last_key` still holds that base.
        if !code::is_equal(self.heads[self.next - 1].code) {
            let last = self.key_of(self.heads[self.next - 1]);
            last_key.clear();
            last_key.extend_prefix(last.bytes, last.len)?;
        }
        let partition = self.cursor.partition();
        self.cursor.settle()?;
        self.read_ahead(partition, Some(Key { bytes: last_key.padded(), len: last_key.len() }))
    }

    /// Codes the next records, if they are of `partition`, and returns the first one's code.
    pub fn read_ahead(&mut self, partition: Option<u32>, base: Option<Key<'_>>) -> Result<Code> {
        (self.len, self.next) = (0, 0);
        if self.cursor.partition() != partition {
            return Ok(code::LAST);
        }
        let (bytes, section) = (self.cursor.bytes(), self.cursor.section());
        let (records, flip) = (&bytes[..section.end], self.keys.flip());
        let ahead = section.start..section.end.min(section.start + MAX_AHEAD_BYTES);
        let mut heads = HeadWriter::new(&mut self.heads, base, flip, self.tag);
        self.len = match &self.keys {
            SortKeys::InKey(direct) => code_in_keys(*direct, bytes, records, ahead, heads)?,
            SortKeys::Encoded(field) => {
                let mut ends = [(0, 0); MAX_AHEAD_RECORDS];
                let len = encode_keys(field, records, ahead, &mut self.encoded, &mut ends)?;
                let mut start = 0;
                for &(record_end, key_end) in &ends[..len] {
                    heads.push(&self.encoded, start..key_end, record_end);
                    start = key_end;
                }
                heads.len
            }
        };
        self.upcoming = self.heads[1].code;
        Ok(self.heads[0].code)
    }
}

/// Returns the number of heads. `records` is the start of `bytes`.
#[inline(always)]
fn code_in_keys<'a>(
    direct: Direct,
    bytes: &'a [u8],
    records: &[u8],
    starts: Range<usize>,
    mut heads: HeadWriter<'a>,
) -> Result<usize> {
    let mut at = starts.start;
    while at < starts.end && heads.len < MAX_AHEAD_RECORDS {
        prefetch_stream(bytes, at);
        let record = Record::read(records, at)?;
        at = record.end;
        if heads.push(bytes, direct.sort_key(records, record), at) {
            let repeats = count_repeats(records, record);
            at += repeats * record.len();
            heads.lengthen(repeats, at);
        }
    }
    Ok(heads.len)
}

/// How many records after `first` have its key and its length. Their places are known in advance,
/// so no step waits for the last. It may count too few.
#[inline(never)]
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
        prefetch_stream(records, at);
        let record = Record::read(records, at)?;
        // Only under a guess can a key fail to fit, and then the check decides.
        field.encode_record(records, record, encoded)?;
        (ends[len], len, at) = ((record.end, encoded.len()), len + 1, record.end);
    }
    // Lets the last key be read a whole word at a time.
    encoded.extend([0; size_of::<u64>()]);
    Ok(len)
}

struct HeadWriter<'a> {
    heads: &'a mut Heads,
    len: usize,
    previous: Key<'a>,
    /// The first column of `previous`, which is the greatest key so far; -1 if there is none.
    previous_first: i64,
    flip: u64,
    tag: usize,
}

impl<'a> HeadWriter<'a> {
    #[inline(always)]
    fn new(heads: &'a mut Heads, base: Option<Key<'a>>, flip: u64, tag: usize) -> Self {
        let previous_first = base.map_or(-1, |base| base.column(0, flip) as i64);
        let previous = base.unwrap_or(Key { bytes: &[], len: 0 });
        Self { heads, len: 0, previous, previous_first, flip, tag }
    }

    /// Returns whether the record has joined the last head.
    #[inline(always)]
    fn push(&mut self, bytes: &'a [u8], range: Range<usize>, record_end: usize) -> bool {
        let key = Key { bytes: &bytes[range.start..], len: range.end - range.start };
        let first = key.column(0, self.flip);
        let code = self.code_after_previous(key, first);
        if code.is_some() {
            (self.previous, self.previous_first) = (key, first as i64);
        }
        let joins = code.is_none() && self.len > 0;
        if joins {
            self.lengthen(1, record_end);
        } else {
            self.heads[self.len] = Head {
                code: code.map_or(code::equal(self.tag), |code| code | self.tag as Code),
                records: 1,
                end: record_end as u32,
                key_start: range.start as u32,
                key_len: key.len as u32,
            };
            self.len += 1;
        }
        joins
    }

    /// `None` unless the key is greater.
    #[inline(always)]
    fn code_after_previous(&self, key: Key<'_>, first: Column) -> Option<Code> {
        if first as i64 > self.previous_first {
            return Some(code::of(0, first));
        }
        if !code::goes_on(first) {
            return None;
        }
        let (order, code) = key.compare(self.previous, 0, self.flip);
        order.is_gt().then_some(code)
    }

    #[inline(always)]
    fn lengthen(&mut self, records: usize, end: usize) {
        let last = &mut self.heads[self.len - 1];
        (last.records, last.end) = (last.records + records as u32, end as u32);
    }
}
