//! Sorts prefixes as integers, most significant digit first. Each pass starts at the first bit in
//! which its prefixes differ, so recursion is bounded by a prefix's width.

use crate::error::Result;
use crate::memory::zeroed;
use crate::order::prefix::Prefix;

/// Up to this many prefixes are left to insertion.
const FEW: usize = 20;

const MAX_DIGIT_BITS: u32 = 14;
const IN_PLACE_DIGIT_BITS: u32 = 7;

pub struct Radix {
    scratch: Vec<Prefix>,
    /// A stack of the open passes' buckets.
    buckets: Vec<u32>,
}

impl Radix {
    pub fn new(scratch_len: usize) -> Result<Self> {
        Ok(Self { scratch: zeroed(scratch_len)?, buckets: Vec::new() })
    }

    pub fn sort(&mut self, prefixes: &mut [Prefix]) {
        if prefixes.len() <= FEW {
            return (1..prefixes.len()).for_each(|index| insert(prefixes, index, prefixes[index]));
        }
        match self.scratch.get_mut(..prefixes.len()) {
            Some(scratch) => sort_through(prefixes, scratch, &mut self.buckets),
            None => self.sort_in_place(prefixes),
        }
    }

    /// Splits more prefixes than the scratch holds, by swapping each into its bucket.
    fn sort_in_place(&mut self, prefixes: &mut [Prefix]) {
        let Some(digit) = Digit::first_differing(prefixes, IN_PLACE_DIGIT_BITS) else { return };
        let mut next = [0; 1 << IN_PLACE_DIGIT_BITS];
        digit.find_starts(prefixes, &mut next);
        let mut ends = [prefixes.len() as u32; 1 << IN_PLACE_DIGIT_BITS];
        ends[..next.len() - 1].copy_from_slice(&next[1..]);
        // Each swap places one prefix. Sweeping, unlike following cycles, lets the misses overlap.
        while next != ends {
            for bucket in 0..next.len() {
                for index in next[bucket]..ends[bucket] {
                    let home = &mut next[digit.of(prefixes[index as usize])];
                    prefixes.swap(index as usize, *home as usize);
                    *home += 1;
                }
            }
        }
        let mut start = 0;
        for end in ends {
            self.sort(&mut prefixes[start..end as usize]);
            start = end as usize;
        }
    }
}

fn sort_through(prefixes: &mut [Prefix], scratch: &mut [Prefix], buckets: &mut Vec<u32>) {
    let bits = (prefixes.len().ilog2() + 1).min(MAX_DIGIT_BITS);
    let Some(digit) = Digit::first_differing(prefixes, bits) else { return };
    let base = buckets.len();
    buckets.resize(base + (1 << bits), 0);
    let next = &mut buckets[base..];
    let largest = digit.find_starts(prefixes, next);
    for &prefix in prefixes.iter() {
        let place = &mut next[digit.of(prefix)];
        scratch[*place as usize] = prefix;
        *place += 1;
    }
    if largest > FEW {
        let mut start = 0;
        for bucket in base..base + (1 << bits) {
            let end = buckets[bucket] as usize;
            if end - start > FEW {
                sort_through(&mut scratch[start..end], &mut prefixes[start..end], buckets);
            }
            start = end;
        }
    }
    buckets.truncate(base);
    // Only prefixes within one small bucket are still out of order.
    scratch.iter().enumerate().for_each(|(index, &prefix)| insert(prefixes, index, prefix));
}

/// Puts `prefix` among the first `len` prefixes, which are sorted.
#[inline(always)]
fn insert(prefixes: &mut [Prefix], mut len: usize, prefix: Prefix) {
    while len > 0 && prefixes[len - 1] > prefix {
        prefixes[len] = prefixes[len - 1];
        len -= 1;
    }
    prefixes[len] = prefix;
}

#[derive(Clone, Copy)]
struct Digit {
    shift: u32,
    mask: usize,
}

impl Digit {
    /// `None` if the prefixes are sorted already.
    fn first_differing(prefixes: &[Prefix], bits: u32) -> Option<Self> {
        if prefixes.is_sorted() {
            return None;
        }
        let differing =
            prefixes.iter().fold(0, |differing, prefix| differing | (prefix ^ prefixes[0]));
        let shift = (Prefix::BITS - differing.leading_zeros()).saturating_sub(bits);
        Some(Self { shift, mask: (1 << bits) - 1 })
    }

    #[inline(always)]
    fn of(self, prefix: Prefix) -> usize {
        (prefix >> self.shift) as usize & self.mask
    }

    /// Turns zeroed `buckets` into their start positions, and returns the largest one's size.
    fn find_starts(self, prefixes: &[Prefix], buckets: &mut [u32]) -> usize {
        prefixes.iter().for_each(|&prefix| buckets[self.of(prefix)] += 1);
        let (mut start, mut largest) = (0, 0);
        for bucket in buckets {
            largest = largest.max(*bucket);
            start += std::mem::replace(bucket, start);
        }
        largest as usize
    }
}
