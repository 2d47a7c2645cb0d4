//! Sorts pieces as integers, most significant digit first. Each pass starts at the first bit in
//! which its pieces differ, so recursion is bounded by a piece's width.

use crate::error::Result;
use crate::memory::zeroed;
use crate::order::piece::Piece;

/// Up to this many pieces are left to insertion.
const FEW: usize = 20;

const MAX_DIGIT_BITS: u32 = 14;
const IN_PLACE_DIGIT_BITS: u32 = 7;

pub struct Radix {
    scratch: Vec<Piece>,
    /// A stack of the open passes' buckets.
    buckets: Vec<u32>,
}

impl Radix {
    pub fn new(scratch_len: usize) -> Result<Self> {
        Ok(Self { scratch: zeroed(scratch_len)?, buckets: Vec::new() })
    }

    pub fn scratch_len(&self) -> usize {
        self.scratch.len()
    }

    pub fn sort(&mut self, pieces: &mut [Piece]) {
        if pieces.len() <= FEW {
            return (1..pieces.len()).for_each(|index| insert(pieces, index, pieces[index]));
        }
        match self.scratch.get_mut(..pieces.len()) {
            Some(scratch) => sort_through(pieces, scratch, &mut self.buckets),
            None => self.sort_in_place(pieces),
        }
    }

    /// Splits more pieces than the scratch holds, by swapping each into its bucket.
    fn sort_in_place(&mut self, pieces: &mut [Piece]) {
        let Some(digit) = Digit::first_differing(pieces, IN_PLACE_DIGIT_BITS) else { return };
        let mut next = [0; 1 << IN_PLACE_DIGIT_BITS];
        digit.find_starts(pieces, &mut next);
        let mut ends = [pieces.len() as u32; 1 << IN_PLACE_DIGIT_BITS];
        ends[..next.len() - 1].copy_from_slice(&next[1..]);
        // Each swap places one piece. Sweeping, unlike following cycles, lets the misses overlap.
        while next != ends {
            for bucket in 0..next.len() {
                for index in next[bucket]..ends[bucket] {
                    let home = &mut next[digit.of(pieces[index as usize])];
                    pieces.swap(index as usize, *home as usize);
                    *home += 1;
                }
            }
        }
        let mut start = 0;
        for end in ends {
            self.sort(&mut pieces[start..end as usize]);
            start = end as usize;
        }
    }
}

fn sort_through(pieces: &mut [Piece], scratch: &mut [Piece], buckets: &mut Vec<u32>) {
    let bits = (pieces.len().ilog2() + 1).min(MAX_DIGIT_BITS);
    let Some(digit) = Digit::first_differing(pieces, bits) else { return };
    let base = buckets.len();
    buckets.resize(base + (1 << bits), 0);
    let next = &mut buckets[base..];
    let largest = digit.find_starts(pieces, next);
    for &piece in pieces.iter() {
        let place = &mut next[digit.of(piece)];
        scratch[*place as usize] = piece;
        *place += 1;
    }
    if largest > FEW {
        let mut start = 0;
        for bucket in base..base + (1 << bits) {
            let end = buckets[bucket] as usize;
            if end - start > FEW {
                sort_through(&mut scratch[start..end], &mut pieces[start..end], buckets);
            }
            start = end;
        }
    }
    buckets.truncate(base);
    // Only pieces within one small bucket are still out of order.
    scratch.iter().enumerate().for_each(|(index, &piece)| insert(pieces, index, piece));
}

/// Puts `piece` among the first `len` pieces, which are sorted.
#[inline(always)]
fn insert(pieces: &mut [Piece], mut len: usize, piece: Piece) {
    while len > 0 && pieces[len - 1] > piece {
        pieces[len] = pieces[len - 1];
        len -= 1;
    }
    pieces[len] = piece;
}

#[derive(Clone, Copy)]
struct Digit {
    shift: u32,
    mask: usize,
}

impl Digit {
    /// `None` if the pieces are sorted already.
    fn first_differing(pieces: &[Piece], bits: u32) -> Option<Self> {
        if pieces.is_sorted() {
            return None;
        }
        let differing = pieces.iter().fold(0, |differing, piece| differing | (piece ^ pieces[0]));
        let shift = (Piece::BITS - differing.leading_zeros()).saturating_sub(bits);
        Some(Self { shift, mask: (1 << bits) - 1 })
    }

    #[inline(always)]
    fn of(self, piece: Piece) -> usize {
        (piece >> self.shift) as usize & self.mask
    }

    /// Turns zeroed `buckets` into their start positions, and returns the largest one's size.
    fn find_starts(self, pieces: &[Piece], buckets: &mut [u32]) -> usize {
        pieces.iter().for_each(|&piece| buckets[self.of(piece)] += 1);
        let (mut start, mut largest) = (0, 0);
        for bucket in buckets {
            largest = largest.max(*bucket);
            start += std::mem::replace(bucket, start);
        }
        largest as usize
    }
}
