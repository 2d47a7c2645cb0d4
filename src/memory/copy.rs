//! Short copies and reads that have a fixed size, and so need no call.

/// Copies up to this long are a pair of vector moves instead of a call.
pub const SHORT: usize = 32;

/// Copies the first `len` bytes of `from`, and may overwrite a few more of `to`.
#[inline(always)]
pub fn copy_short(to: &mut [u8], from: &[u8], len: usize) {
    match (to.first_chunk_mut::<SHORT>(), from.first_chunk::<SHORT>()) {
        (Some(to), Some(from)) if len <= SHORT => {
            // The compiler would merge a copy of the whole array with the other arm's, into one call.
            let words: [u128; 2] = bytemuck::cast(*from);
            for (to, word) in to.as_chunks_mut().0.iter_mut().zip(words) {
                *to = word.to_ne_bytes();
            }
        }
        _ => to[..len].copy_from_slice(&from[..len]),
    }
}

/// `copy_from_slice`, without a call for the size of most numbers.
#[inline(always)]
pub fn copy_exact(to: &mut [u8], from: &[u8]) {
    #[inline(always)]
    fn both_ends<const N: usize>(to: &mut [u8], from: &[u8]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..][..N].copy_from_slice(&from[last..][..N]);
    }
    match from.len() {
        4..8 => both_ends::<4>(to, from),
        8..=16 => both_ends::<8>(to, from),
        _ => to.copy_from_slice(from),
    }
}

/// The first `N` of `bytes`, padded with zeros if there are fewer.
#[inline(always)]
pub fn window<const N: usize>(bytes: &[u8]) -> [u8; N] {
    #[cold]
    fn pad<const N: usize>(bytes: &[u8]) -> [u8; N] {
        std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
    }
    bytes.first_chunk().copied().unwrap_or_else(|| pad(bytes))
}

/// Appends the first `len` of `bytes`. The compiler does not always inline `Vec`'s own ways to.
#[inline(always)]
pub fn push_first<const N: usize>(len: usize, bytes: [u8; N], to: &mut Vec<u8>) {
    to.reserve(N);
    let end = to.len() + len.min(N);
    to.spare_capacity_mut()[..N].write_copy_of_slice(&bytes);
    // SAFETY: all bytes up to there have been written.
    unsafe { to.set_len(end) };
}

#[inline(always)]
pub fn push_array<const N: usize>(bytes: [u8; N], to: &mut Vec<u8>) {
    push_first(N, bytes, to);
}
