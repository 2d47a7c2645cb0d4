//! A prefix of a sort key and a 32-bit tag in one integer, so that most comparisons are one
//! instruction pair and touch no key.
//!
//! From the top: 11 key bytes padded with zeros, a length byte, the tag. The length is 12 when the
//! key goes on. Tags rise in collected order, which makes every sort stable.

use crate::memory::window;

pub type Prefix = u128;

/// The key bytes in a prefix.
pub const WIDTH: usize = 11;

const TAG_BITS: u32 = 32;
const GOES_ON: usize = WIDTH + 1;

/// For each length, the mask of the key's bytes.
const MASKS: [Prefix; GOES_ON + 1] = {
    let mut masks = [0; GOES_ON + 1];
    let mut len = 1;
    while len <= GOES_ON {
        masks[len] = !(Prefix::MAX >> (8 * if len < WIDTH { len } else { WIDTH }));
        len += 1;
    }
    masks
};

/// The prefix of the `len` bytes at the start of `bytes`. It is faster when `bytes` goes on.
#[inline(always)]
pub fn of(bytes: &[u8], len: usize, tag: u32) -> Prefix {
    let len = len.min(GOES_ON);
    Prefix::from_be_bytes(window(bytes)) & MASKS[len]
        | (len as Prefix) << TAG_BITS
        | Prefix::from(tag)
}

/// A prefix that sorts by `rank`, for keys that Java has ordered.
pub fn ranked(rank: usize, tag: u32) -> Prefix {
    (rank as Prefix) << 64 | Prefix::from(tag)
}

#[inline(always)]
pub fn tag(prefix: Prefix) -> usize {
    prefix as u32 as usize
}

/// Whether the prefixes differ in no more than their tags.
#[inline(always)]
pub fn same_bytes(a: Prefix, b: Prefix) -> bool {
    (a ^ b) >> TAG_BITS == 0
}

#[inline(always)]
pub fn goes_on(prefix: Prefix) -> bool {
    usize::from((prefix >> TAG_BITS) as u8) == GOES_ON
}
