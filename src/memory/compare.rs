//! Finds where two keys differ. Their lengths and that place vary unpredictably, so whole vectors
//! are compared, also beyond the keys' ends.

use wide::u8x32;

const STEP: usize = size_of::<u8x32>();

/// How many of their first `most` bytes `a` and `b` share. It is faster when both go on beyond them.
#[inline(always)]
pub fn common_prefix(a: &[u8], b: &[u8], most: usize) -> usize {
    let mut len = 0;
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        let same = u8x32::from_array(*a).simd_eq(u8x32::from_array(*b));
        let shared = same.to_bitmask().trailing_ones() as usize;
        len += shared;
        if (shared < STEP) | (len >= most) {
            return len.min(most);
        }
    }
    len + common_tail(&a[len..most], &b[len..most])
}

#[cold]
fn common_tail(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
