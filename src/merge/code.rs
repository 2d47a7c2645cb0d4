//! Offset-value codes: a key described by where it first differs from a smaller one, its base.
//!
//! Keys with the same base compare as their codes do, and the loser's code holds for the winner as
//! its base too. So a merge reads a shared prefix once, not in every comparison.
//!
//! From the top: the inverted number of the 8-byte column that differs, that column padded with
//! zeros, its length, and a tag. A key ends with a column shorter than 8, which may be empty.

use crate::memory::window;

pub type Code = u128;

const COLUMN: usize = 8;
const TAG_BITS: u32 = 24;

/// For each length, the mask of a column's bytes.
const MASKS: [u64; COLUMN + 1] = {
    let (mut masks, mut len) = ([u64::MAX; COLUMN + 1], 0);
    while len < COLUMN {
        (masks[len], len) = (!(u64::MAX >> (8 * len)), len + 1);
    }
    masks
};

/// The code of a key that equals its base.
pub const EQUAL: Code = 0;

/// Above every key's code.
pub const LAST: Code = Code::MAX;

/// A sort key, at the start of bytes that may go on.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub bytes: &'a [u8],
    pub len: usize,
}

impl Key<'_> {
    #[inline(always)]
    fn word(self, offset: usize) -> u64 {
        u64::from_be_bytes(window(&self.bytes[offset..]))
    }

    /// The code for a difference at `offset`. `flip` inverts bits of the first column.
    #[inline(always)]
    pub fn code_at(self, offset: usize, flip: u64) -> Code {
        let len = (self.len - offset).min(COLUMN);
        let column = self.word(offset) & MASKS[len] ^ if offset == 0 { flip } else { 0 };
        Code::from(!((offset / COLUMN) as u32)) << 96
            | Code::from(column) << 32
            | (len as Code) << TAG_BITS
    }

    /// The offset of the first column from `offset` on that differs, or else of the last.
    #[inline(always)]
    fn shared_columns(self, other: Self, mut offset: usize) -> usize {
        while offset + COLUMN <= self.len.min(other.len) && self.word(offset) == other.word(offset)
        {
            offset += COLUMN;
        }
        offset
    }

    /// Both keys' codes against each other, given that they agree before `offset`, which is not 0.
    #[inline(always)]
    pub fn codes_against(self, other: Self, offset: usize) -> (Code, Code) {
        let offset = self.shared_columns(other, offset);
        (self.code_at(offset, 0), other.code_at(offset, 0))
    }

    /// The code against `base`, given that both keys have the code `first` at offset 0. A lesser key
    /// counts as equal.
    #[inline(always)]
    pub fn code_after(self, base: Self, first: Code) -> Code {
        let Some(offset) = next_offset(first) else { return EQUAL };
        let (code, base_code) = self.codes_against(base, offset);
        if code <= base_code { EQUAL } else { code }
    }
}

#[inline(always)]
pub fn tag(code: Code) -> usize {
    code as usize & ((1 << TAG_BITS) - 1)
}

#[inline(always)]
pub fn untagged(code: Code) -> Code {
    code >> TAG_BITS << TAG_BITS
}

/// Where two keys with this same code may still differ, if anywhere.
#[inline(always)]
pub fn next_offset(code: Code) -> Option<usize> {
    let is_full_column = usize::from((code >> TAG_BITS) as u8) == COLUMN;
    is_full_column.then(|| (!((code >> 96) as u32) as usize + 1) * COLUMN)
}
