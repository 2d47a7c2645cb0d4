//! One input of a native merge. It codes several records ahead in a loop of their own, which keeps
//! that work out of the tree's chain of dependent steps.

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

#[derive(Clone, Copy)]
struct Head {
    /// With the record before it as base, and the input's tag.
    code: Code,
    record_end: u32,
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

    /// Moves the current record to `out`, with the equal ones behind it, which would win as well.
    /// Returns the next record's code. `last_key` is scratch.
    #[inline(always)]
    pub fn move_records(
        &mut self,
        out: &mut Block,
        moved: &mut u64,
        last_key: &mut Block,
    ) -> Result<Code> {
        let mut next = self.next + 1;
        while self.heads.get(next).is_some_and(|head| head.code == code::EQUAL | self.tag) {
            next += 1;
        }
        self.cursor.copy_until(self.heads[next - 1].record_end as usize, out)?;
        *moved += (next - self.next) as u64;
        self.next = next;
        self.heads.get(next).map(|head| Ok(head.code)).unwrap_or_else(|| self.read_on(last_key))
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
        self.locate_keys()?;
        let (mut heads, flip) = (std::mem::take(&mut self.heads), self.keys.flip());
        let mut previous = self.key_of(heads[0]);
        heads[0].code |=
            base.map_or_else(|| previous.code_at(0, flip), |base| previous.code_after(base, flip));
        for head in &mut heads[1..] {
            let key = self.key_of(*head);
            head.code |= key.code_after(previous, flip);
            previous = key;
        }
        self.heads = heads;
        Ok(self.heads[0].code)
    }

    fn locate_keys(&mut self) -> Result<()> {
        let section = self.cursor.section();
        let (bytes, mut at) = (&self.cursor.bytes()[..section.end], section.start);
        let end = section.end.min(at + MAX_AHEAD_BYTES);
        self.encoded.clear();
        while at < end && self.heads.len() < MAX_AHEAD_RECORDS {
            let record = Record::read(bytes, at)?;
            let key = match self.keys {
                SortKeys::InKey(direct) => direct.sort_key(bytes, record),
                SortKeys::Encoded(field) => {
                    let start = self.encoded.len();
                    field
                        .encode(record.key_in(bytes), &mut self.encoded)
                        .ok_or(Error::Malformed("key in a spill"))?;
                    start..self.encoded.len()
                }
            };
            at = record.end;
            self.heads.push(Head {
                code: self.tag,
                record_end: at as u32,
                key_start: key.start as u32,
                key_len: key.len() as u32,
            });
        }
        // Lets the last key be read a whole word at a time.
        self.encoded.extend([0; size_of::<u64>()]);
        Ok(())
    }
}
