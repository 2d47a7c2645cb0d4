//! Finds where two keys differ, a word at a time.

const WORD: usize = size_of::<u64>();

/// How many of their first `most` bytes `a` and `b` share. It is faster when both go on beyond them.
#[inline(always)]
pub fn common_prefix(a: &[u8], b: &[u8], most: usize) -> usize {
    let mut len = 0;
    for (a, b) in a.as_chunks::<WORD>().0.iter().zip(b.as_chunks().0) {
        let differing = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
        len += differing.trailing_zeros() as usize / 8;
        if (differing != 0) | (len >= most) {
            return len.min(most);
        }
    }
    len + a[len..most].iter().zip(&b[len..most]).take_while(|(a, b)| a == b).count()
}
