//! A piece of a sort key and a 32-bit tag in one integer, so that most comparisons are one
//! instruction pair and touch no key.
//!
//! From the top: 11 key bytes padded with zeros, a length byte, the tag. The length is 12 when the
//! key goes on. Tags rise in collected order, which makes every sort stable.

use crate::memory::window;

pub type Piece = u128;

/// The key bytes in a piece.
pub const WIDTH: usize = 11;

const TAG_BITS: u32 = 32;
const GOES_ON: usize = WIDTH + 1;

/// For each length, the mask of the key's bytes.
const MASKS: [Piece; GOES_ON + 1] = {
    let mut masks = [0; GOES_ON + 1];
    let mut len = 1;
    while len <= GOES_ON {
        masks[len] = !(Piece::MAX >> (8 * if len < WIDTH { len } else { WIDTH }));
        len += 1;
    }
    masks
};

/// The piece of the `len` bytes at the start of `bytes`. It is faster when `bytes` goes on.
#[inline(always)]
pub fn of(bytes: &[u8], len: usize, tag: u32) -> Piece {
    let len = len.min(GOES_ON);
    Piece::from_be_bytes(window(bytes)) & MASKS[len] | (len as Piece) << TAG_BITS | Piece::from(tag)
}

/// A piece that sorts by `rank`, for keys that the host has ordered.
pub fn ranked(rank: usize, tag: u32) -> Piece {
    (rank as Piece) << 64 | Piece::from(tag)
}

#[inline(always)]
pub fn tag(piece: Piece) -> usize {
    piece as u32 as usize
}

/// Whether the pieces differ in no more than their tags.
#[inline(always)]
pub fn same_bytes(a: Piece, b: Piece) -> bool {
    (a ^ b) >> TAG_BITS == 0
}

#[inline(always)]
pub fn goes_on(piece: Piece) -> bool {
    usize::from((piece >> TAG_BITS) as u8) == GOES_ON
}
