//! Offset-value codes: a key described by where it first differs from a smaller one, its base.
//!
//! Keys with the same base compare as their codes do, and the loser's code holds for the winner as
//! its base too. So a merge reads a shared prefix once, not in every comparison.
//!
//! From the top: the inverted number of the 5-byte column that differs, that column padded with
//! zeros, its length, and a tag. A key ends with a column shorter than 5, which may be empty.

use std::cmp::Ordering;

use byteorder::{BE, ByteOrder};

use crate::memory::window;

pub type Code = u64;

const COLUMN: usize = 5;
const TAG_BITS: u32 = 12;
const LENGTH_BITS: u32 = 3;
const NUMBER_SHIFT: u32 = TAG_BITS + LENGTH_BITS + 8 * COLUMN as u32;

/// How many different tags there are.
pub const TAGS: usize = 1 << TAG_BITS;

/// The inverted number of the first column.
const FIRST_NUMBER: u32 = (Code::MAX >> NUMBER_SHIFT) as u32;

/// All keys that differ from their base in this column or later have the same code, and so tie.
const DEEP: u32 = FIRST_NUMBER - 1;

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

/// A sort key among other bytes. It is faster if they go on for a word after it.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub bytes: &'a [u8],
    pub start: u32,
    pub len: u32,
}

impl Key<'_> {
    /// The word that starts with column `number`.
    #[inline(always)]
    fn word(self, number: u32) -> u64 {
        #[cold]
        #[inline(never)]
        fn padded(bytes: &[u8], at: usize) -> u64 {
            u64::from_be_bytes(window(&bytes[at..]))
        }
        let at = self.start as usize + COLUMN * number as usize;
        self.bytes
            .get(at..at + size_of::<u64>())
            .map_or_else(|| padded(self.bytes, at), BE::read_u64)
    }

    /// `flip` inverts bits of the key's first 8 bytes.
    #[inline(always)]
    pub fn first_column(self, flip: u64) -> Column {
        column(self.word(0) ^ flip, self.len as usize)
    }

    /// Compares two keys that agree before column `number`. Returns the greater one's untagged code with
    /// the other as its base too.
    #[inline(always)]
    pub fn compare(self, other: Self, mut number: u32, flip: u64) -> (Ordering, Code) {
        let whole_columns = self.len.min(other.len) / COLUMN as u32;
        let (own, others) = loop {
            let (own, others) = (self.word(number), other.word(number));
            if ((own ^ others) & MASKS[COLUMN] != 0) | (number >= whole_columns) {
                break (own, others);
            }
            number += 1;
        };
        let offset = COLUMN * number as usize;
        let flip = flip.unbounded_shl(8 * offset.min(8) as u32);
        let own = column(own ^ flip, self.len as usize - offset);
        let others = column(others ^ flip, other.len as usize - offset);
        (own.cmp(&others), of(number, own.max(others)))
    }

    /// Like `compare`, for a key that should follow `base`.
    #[inline(always)]
    pub fn code_if_greater(self, base: Self, number: u32, flip: u64) -> Option<Code> {
        let (order, code) = self.compare(base, number, flip);
        order.is_gt().then_some(code)
    }
}

/// The column at the top of `word`, of a key that has `len` bytes from there on.
#[inline(always)]
pub fn column(word: u64, len: usize) -> Column {
    let len = len.min(COLUMN);
    (word & MASKS[len]) >> (Code::BITS - NUMBER_SHIFT) | (len as Column) << TAG_BITS
}

/// The untagged code of a key that first differs from its base in `column`, which has this `number`.
#[inline(always)]
pub fn of(number: u32, column: Column) -> Code {
    if number < DEEP {
        Code::from(FIRST_NUMBER - number) << NUMBER_SHIFT | column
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

/// Two keys that have this same code, and go on, agree before the column of this number.
#[inline(always)]
pub fn next_number(code: Code) -> u32 {
    (FIRST_NUMBER + 1 - (code >> NUMBER_SHIFT) as u32).min(DEEP)
}
