//! Run-length encoding of keys. *Folded* records store a repeated key once: its first record is whole, and
//! then come a mark, the other values with only their lengths, and a second mark. Further values of
//! that key may follow between marks of their own.

use std::mem;
use std::ops::Range;

use super::{Record, vint};
use crate::error::Result;
use crate::memory::{ByteBuf, common_prefix, copy_short};

/// The lengths -2 and -3, which no key or value has.
const BEGIN: u8 = 0xfe;
const END: u8 = 0xfd;

/// An empty key is never folded, since that would save less than the marks take.
#[inline(always)]
fn repeats(bytes: &[u8], record: Record, before: Record) -> bool {
    let len = record.key_len();
    len == before.key_len()
        && len > 0
        && common_prefix(&bytes[record.key..], &bytes[before.key..], len) == len
}

pub enum Found {
    /// The first record that has the key of the record before it.
    Repeat(Record),
    /// There is none. This is the last record, if there is one and it is whole.
    Last(Option<Record>),
}

/// Looks through the records in `range`, which follow one with `key_before`.
#[inline(always)]
pub fn find_repeat(bytes: &[u8], range: Range<usize>, key_before: &[u8]) -> Found {
    let read = |at| Record::read(&bytes[..range.end], at).ok();
    let Some(mut before) = read(range.start) else { return Found::Last(None) };
    if !key_before.is_empty() && before.key_in(bytes) == key_before {
        return Found::Repeat(before);
    }
    while let Some(record) = read(before.end) {
        if repeats(bytes, record, before) {
            return Found::Repeat(record);
        }
        before = record;
    }
    Found::Last(Some(before).filter(|last| last.end == range.end))
}

/// Appends the records in `range`, folded, and returns the last one if it is whole. Without its value it
/// stays as it is.
pub fn fold(
    bytes: &[u8],
    mut range: Range<usize>,
    mut key_before: &[u8],
    out: &mut ByteBuf,
) -> Result<Option<Record>> {
    let (to, mut len, mut last) = (out.spare(range.len())?, 0, None);
    while !range.is_empty() {
        let first = match find_repeat(bytes, range.clone(), mem::take(&mut key_before)) {
            Found::Repeat(first) => first,
            Found::Last(record) => {
                last = record;
                break;
            }
        };
        copy_short(&mut to[len..], &bytes[range.start..], first.start - range.start);
        len += first.start - range.start;
        to[len] = BEGIN;
        len += 1;
        let mut next = Some(first);
        while let Some(record) = next {
            len = vint::write_length(to, len, record.value_len());
            copy_short(&mut to[len..], &bytes[record.value..], record.value_len());
            (len, range.start) = (len + record.value_len(), record.end);
            last = next;
            next = Record::read(&bytes[..range.end], record.end).ok();
            next = next.filter(|&next| repeats(bytes, next, first));
        }
        to[len] = END;
        len += 1;
    }
    out.advance(len);
    out.extend(&bytes[range]).map(|()| last)
}

/// Turns folded records into whole ones, as their bytes arrive.
#[derive(Default)]
pub struct Unfolder {
    /// The key of the last record that had one.
    key: ByteBuf,
    is_between_marks: bool,
}

/// What the first bytes of a record say.
pub struct Head {
    /// Where its key lies, unless that is repeated.
    key: Option<Range<usize>>,
    pub value: Range<usize>,
}

impl Unfolder {
    /// Appends the records of `folded` that are complete, until `out` has `limit` bytes. Returns how many
    /// bytes it has used, and the number of records.
    pub fn unfold(
        &mut self,
        folded: &[u8],
        out: &mut ByteBuf,
        limit: usize,
    ) -> Result<(usize, u64)> {
        let (mut at, mut records) = (0_usize, 0);
        loop {
            if !self.is_between_marks {
                let (start, mut last) = (at, None);
                let end = start.saturating_add(limit.saturating_sub(out.len()));
                while at < end
                    && folded.get(at) != Some(&BEGIN)
                    && let Ok(record) = Record::read(folded, at)
                {
                    (at, last, records) = (record.end, Some(record), records + 1);
                }
                out.extend_prefix(&folded[start..], at - start)?;
                if let Some(last) = last {
                    self.key.clear();
                    self.key.extend_prefix(&folded[last.key..], last.key_len())?;
                }
                if folded.get(at) != Some(&BEGIN) {
                    return Ok((at, records));
                }
                (at, self.is_between_marks) = (at + 1, true);
            }
            while folded.get(at) != Some(&END) {
                let value = vint::read_length(folded, at);
                let Some((len, start)) =
                    value.filter(|(len, start)| start + len <= folded.len() && out.len() < limit)
                else {
                    return Ok((at, records));
                };
                let to = out.spare(Record::MAX_HEADER + self.key.len() + len)?;
                let record = Record::write_key(to, 0, self.key.padded(), self.key.len(), len);
                copy_short(&mut to[record.value..], &folded[start..], len);
                out.advance(record.end);
                (at, records) = (start + len, records + 1);
            }
            (at, self.is_between_marks) = (at + 1, false);
        }
    }

    pub fn is_between_marks(&self) -> bool {
        self.is_between_marks
    }

    /// Reads the lengths of the record at which `unfold` has stopped. Its other bytes may be yet to come.
    pub fn head(&self, folded: &[u8]) -> Option<Head> {
        if self.is_between_marks {
            let (len, start) = vint::read_length(folded, 0)?;
            return Some(Head { key: None, value: start..start + len });
        }
        let record = Record::locate(folded, 0)?;
        Some(Head { key: Some(record.key..record.value), value: record.value..record.end })
    }

    /// Passes over a record whose value the caller takes, and returns its key.
    pub fn take_key(&mut self, head: &Head, folded: &[u8]) -> Result<&[u8]> {
        if let Some(key) = &head.key {
            self.key.clear();
            self.key.extend(&folded[key.clone()])?;
        }
        Ok(&self.key)
    }
}
