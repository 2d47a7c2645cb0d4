//! Short copies and reads that have a fixed size, and so need no call.

/// Copies up to this long are a pair of vector moves instead of a call.
pub(super) const SHORT: usize = 32;

/// Copies the first `len` bytes of `from`, and may overwrite a few more of `to`.
#[inline(always)]
pub fn copy_short(to: &mut [u8], from: &[u8], len: usize) {
    match (to.first_chunk_mut::<SHORT>(), from.first_chunk::<SHORT>()) {
        (Some(to), Some(from)) if len <= SHORT => *to = *from,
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
