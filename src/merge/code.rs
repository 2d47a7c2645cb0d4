//! Offset-value codes: a key described by where it first differs from a smaller one, its base.
//!
//! Keys with the same base compare as their codes do, and the loser's code holds for the winner as
//! its base too. So a merge reads a shared prefix once, not in every comparison.
//!
//! From the top: the inverted number of the 5-byte column that differs, that column padded with
//! zeros, its length, and a tag. A key ends with a column shorter than 5, which may be empty.

use std::cmp::Ordering;

use crate::memory::{common_prefix, window};

pub type Code = u64;

const COLUMN: usize = 5;
const TAG_BITS: u32 = 12;
const LENGTH_BITS: u32 = 3;
const NUMBER_SHIFT: u32 = TAG_BITS + LENGTH_BITS + 8 * COLUMN as u32;

/// How many different tags there are.
pub const TAGS: usize = 1 << TAG_BITS;

/// The inverted number of the first column.
const FIRST_NUMBER: usize = (Code::MAX >> NUMBER_SHIFT) as usize;

/// All keys that differ from their base at this offset or later have the same code, and so tie.
const DEEP: usize = (FIRST_NUMBER - 1) * COLUMN;

/// For each length, the mask of a column's bytes.
const MASKS: [u64; COLUMN + 1] = {
    let (mut masks, mut len) = ([0; COLUMN + 1], 0);
    while len <= COLUMN {
        (masks[len], len) = (!(u64::MAX >> (8 * len)), len + 1);
    }
    masks
};

/// Above every key's code.
pub const LAST: Code = Code::MAX;

/// A column's bytes and length, where a code has them.
pub type Column = u64;

/// A sort key, at the start of bytes that may go on.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub bytes: &'a [u8],
    pub len: usize,
}

impl Key<'_> {
    /// `flip` inverts bits of the key's first 8 bytes.
    #[inline(always)]
    pub fn column(self, offset: usize, flip: u64) -> Column {
        let len = (self.len - offset).min(COLUMN);
        let flip = if offset < size_of::<u64>() { flip << (8 * offset) } else { 0 };
        let bytes = (u64::from_be_bytes(window(&self.bytes[offset..])) ^ flip) & MASKS[len];
        bytes >> (Code::BITS - NUMBER_SHIFT) | (len as Column) << TAG_BITS
    }

    /// Compares two keys that agree before `offset`. Returns the greater one's untagged code with the
    /// other as its base too.
    #[inline(always)]
    pub fn compare(self, other: Self, offset: usize, flip: u64) -> (Ordering, Code) {
        let most = self.len.min(other.len) - offset;
        let shared = offset + common_prefix(&self.bytes[offset..], &other.bytes[offset..], most);
        let offset = shared - shared % COLUMN;
        let (own, others) = (self.column(offset, flip), other.column(offset, flip));
        (own.cmp(&others), of(offset, own.max(others)))
    }
}

/// The untagged code of a key that first differs from its base in `column`, which is at `offset`.
#[inline(always)]
pub fn of(offset: usize, column: Column) -> Code {
    if offset < DEEP {
        ((FIRST_NUMBER - offset / COLUMN) as Code) << NUMBER_SHIFT | column
    } else {
        1 << NUMBER_SHIFT | (COLUMN as Code) << TAG_BITS
    }
}

/// The code of a key that equals its base. It has its tag twice, so that two of them never tie.
#[inline(always)]
pub fn equal(tag: usize) -> Code {
    (tag << TAG_BITS | tag) as Code
}

#[inline(always)]
pub fn is_equal(code: Code) -> bool {
    code >> NUMBER_SHIFT == 0
}

#[inline(always)]
pub fn tag(code: Code) -> usize {
    code as usize % TAGS
}

/// Whether the codes differ in no more than their tags.
#[inline(always)]
pub fn tie(a: Code, b: Code) -> bool {
    a ^ b < TAGS as Code
}

/// Whether the key goes on after this column, or the column of this code.
#[inline(always)]
pub fn goes_on(column: Column) -> bool {
    (column >> TAG_BITS) % (1 << LENGTH_BITS) == COLUMN as Column
}

/// Two keys with this same code agree before this offset.
#[inline(always)]
pub fn offset(code: Code) -> usize {
    (FIRST_NUMBER - (code >> NUMBER_SHIFT) as usize) * COLUMN
}
