//! One input of a native merge. It codes one key ahead, which keeps that work out of the tree's chain of
//! dependent steps.
//!
//! Its *head* is a stretch of records with equal keys, which win together. A key that is out of order
//! joins it too: it is less than every other input's key, so stock's merge would take it next as well.

use std::ops::Range;

use super::code::{self, Code, Column, Key};
use super::keys::{BATCH_MEMORY, Encoded, SortKeys, Stretch};
use crate::error::{Error, Result};
use crate::memory::{ByteBuf, SHORT, copy_short, prefetch};
use crate::stream::Cursor;

/// What an input is charged beside its chunk. Only sort keys that must be built need this much.
pub const INPUT_MEMORY: usize = size_of::<Input<'_, Encoded>>() + BATCH_MEMORY;

/// No record joins a head that would then be larger, so that a merged chunk stays near its size.
const HEAD_BYTES: usize = 4 << 10;

/// Stands for the code of a key that is not at hand.
const UNREAD: Code = code::LAST;

/// The fields that each record needs come first, in as few cache lines as they can.
#[repr(C, align(64))]
pub struct Input<'a, K> {
    head: Stretch,
    /// The record after the head and the first column of its key, unless its code is `UNREAD`.
    next: Stretch,
    next_column: Column,
    next_code: Code,
    tag: Code,
    /// Whether the head's key is greater than all before it.
    head_rises: bool,
    keys: K,
    /// It stands on the head's first record.
    pub cursor: Cursor<'a>,
}

impl<'a, K: SortKeys> Input<'a, K> {
    pub fn new(cursor: Cursor<'a>, keys: K, tag: usize) -> Self {
        let (head, next, next_column, head_rises) = Default::default();
        let (next_code, tag) = (UNREAD, tag as Code);
        Self { head, next, next_column, next_code, tag, head_rises, keys, cursor }
    }

    pub fn partition(&self) -> Option<u32> {
        self.cursor.partition()
    }

    #[inline(always)]
    pub fn flip(&self) -> u64 {
        self.keys.flip()
    }

    #[inline(always)]
    fn key_of(&self, stretch: Stretch) -> Key<'_> {
        let bytes = self.keys.bytes(self.cursor.bytes());
        Key { bytes, start: stretch.key_start, len: stretch.key_len }
    }

    /// The head's sort key.
    #[inline(always)]
    pub fn key(&self) -> Key<'_> {
        self.key_of(self.head)
    }

    #[inline(always)]
    fn after_head(&self) -> Range<usize> {
        self.head.end as usize..self.cursor.section().end
    }

    /// The room that `move_head` needs.
    pub fn room_for_head(&self) -> usize {
        (self.head.end as usize - self.cursor.section().start).max(SHORT)
    }

    /// Moves the head's records to the start of `out` if there is room, and returns their size and number.
    #[inline(always)]
    pub fn move_head(&mut self, out: &mut [u8]) -> Option<(usize, u64)> {
        let (start, end) = (self.cursor.section().start, self.head.end as usize);
        let (from, size) = (&self.cursor.bytes()[start..], end - start);
        if size <= SHORT {
            copy_short(out.get_mut(..SHORT)?, from, size);
        } else {
            out.get_mut(..size)?.copy_from_slice(&from[..size]);
        }
        self.cursor.move_to(end);
        Some((size, self.head.records.into()))
    }

    /// Goes on to the next head after `move_head`, and returns its code. `greatest` is scratch.
    #[inline(always)]
    pub fn advance(&mut self, greatest: &mut ByteBuf) -> Result<Code> {
        let (code, column) = (self.next_code, self.next_column);
        if code == UNREAD {
            return self.read_on(greatest);
        }
        (self.head, self.head_rises) = (self.next, true);
        if self.locate_next() {
            if self.next_column > column {
                self.next_code = code::of(0, self.next_column) | self.tag;
            } else {
                self.complete_rising_head(column);
            }
        }
        Ok(code)
    }

    /// Returns whether the record after the head is at hand.
    #[inline(always)]
    fn locate_next(&mut self) -> bool {
        let (bytes, rest) = (self.cursor.bytes(), self.after_head());
        // The processor cannot follow so many streams by itself. Two lines keep ahead of usual records.
        prefetch(bytes, rest.start + 128);
        prefetch(bytes, rest.start + 192);
        let Some(next) = self.keys.next_if_plain(bytes, rest) else { return self.locate_any() };
        (self.next, self.next_column) = next;
        true
    }

    #[cold]
    #[inline(never)]
    fn locate_any(&mut self) -> bool {
        self.next_code = UNREAD;
        let next = self.keys.next(self.cursor.bytes(), self.after_head());
        next.inspect(|&next| (self.next, self.next_column) = next).is_some()
    }

    /// Its loop would take the merge's registers if it were inlined.
    #[inline(never)]
    fn complete_rising_head(&mut self, column: Column) {
        self.complete_head(None, column);
    }

    /// Adds records to the head, from the next on, until one has a key above `greatest`, and codes that.
    /// `None` stands for the head's own key. `column` is the first column of `greatest`.
    #[inline(always)]
    fn complete_head(&mut self, greatest: Option<Key<'_>>, column: Column) {
        loop {
            let code = if self.next_column > column {
                Some(code::of(0, self.next_column))
            } else if self.next_column == column && code::goes_on(column) {
                let greatest = greatest.unwrap_or_else(|| self.key());
                self.key_of(self.next).code_if_greater(greatest, 1, self.flip())
            } else {
                None
            };
            self.next_code = code.map_or(UNREAD, |code| code | self.tag);
            if code.is_some() || !self.join_next() || !self.locate_next() {
                return;
            }
        }
    }

    /// Returns whether the head has had room for the next record.
    #[inline(always)]
    fn join_next(&mut self) -> bool {
        let (start, end) = (self.head.end as usize, self.next.end as usize);
        let section = self.cursor.section();
        let limit = section.end.min(section.start + HEAD_BYTES);
        if end > limit {
            return false;
        }
        let repeats = self.keys.skip_repeats(&self.cursor.bytes()[..limit], start, self.next);
        self.head.end = (end + repeats * (end - start)) as u32;
        self.head.records += 1 + repeats as u32;
        true
    }

    #[cold]
    #[inline(never)]
    fn read_on(&mut self, greatest: &mut ByteBuf) -> Result<Code> {
        // A head that does not rise wins at once, so `greatest` is still this input's then.
        if self.head_rises {
            let key = self.key();
            greatest.clear();
            greatest.extend_prefix(&key.bytes[key.start as usize..], key.len as usize)?;
        }
        let partition = self.cursor.partition();
        self.cursor.settle()?;
        let base = Key { bytes: greatest.padded(), start: 0, len: greatest.len() as u32 };
        self.begin(partition, Some(base))
    }

    /// Finds a head at the cursor, if that is in `partition`, and returns its code. `base` is the greatest
    /// key before it in that partition.
    pub fn begin(&mut self, partition: Option<u32>, base: Option<Key<'_>>) -> Result<Code> {
        if self.cursor.partition() != partition {
            return Ok(code::LAST);
        }
        let (bytes, section) = (self.cursor.bytes(), self.cursor.section());
        self.keys.begin(bytes, section.clone())?;
        let column;
        (self.head, column) = self.keys.next(bytes, section).ok_or(Error::Malformed("record"))?;
        let code = match base {
            Some(base) => self.key().code_if_greater(base, 0, self.flip()),
            None => Some(code::of(0, column)),
        };
        self.head_rises = code.is_some();
        if self.locate_next() {
            match base.filter(|_| !self.head_rises) {
                Some(base) => self.complete_head(Some(base), base.first_column(self.flip())),
                None => self.complete_rising_head(column),
            }
        }
        Ok(code.map_or(code::equal(self.tag as usize), |code| code | self.tag))
    }
}
