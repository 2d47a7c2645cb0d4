//! Hadoop's variable-length integers: one byte from -112 to 127, else a byte for sign and length,
//! then the magnitude.

/// The most bytes that a length takes.
pub const MAX_LENGTH_SIZE: usize = 5;

/// The size of the integer that starts with `first`.
#[inline(always)]
pub fn size(first: u8) -> usize {
    match first {
        0x80..=0x87 => usize::from(0x89 - first),
        0x88..=0x8f => usize::from(0x91 - first),
        _ => 1,
    }
}

/// The integer at `at`, and the position after it.
#[inline]
pub fn read(bytes: &[u8], at: usize) -> Option<(i64, usize)> {
    let first = *bytes.get(at)?;
    let end = at + size(first);
    if end == at + 1 {
        return Some((i64::from(first as i8), end));
    }
    let magnitude = bytes.get(at + 1..end)?.iter().fold(0, |sum, &byte| sum << 8 | i64::from(byte));
    Some((if first < 0x88 { !magnitude } else { magnitude }, end))
}

/// Like `read`, for an integer that must be a Java array's length.
#[inline(always)]
pub fn read_length(bytes: &[u8], at: usize) -> Option<(usize, usize)> {
    match *bytes.get(at)? {
        short @ 0..=0x7f => Some((usize::from(short), at + 1)),
        _ => read_long_length(bytes, at),
    }
}

#[cold]
fn read_long_length(bytes: &[u8], at: usize) -> Option<(usize, usize)> {
    let (length, end) = read(bytes, at)?;
    (0..=i64::from(i32::MAX)).contains(&length).then_some((length as usize, end))
}

/// Writes `length` at `at`, and returns the position after it.
#[inline(always)]
pub fn write_length(bytes: &mut [u8], at: usize, length: usize) -> usize {
    if length <= 0x7f {
        bytes[at] = length as u8;
        return at + 1;
    }
    let digits = (length as u64).to_be_bytes();
    let digits = &digits[(length as u64).leading_zeros() as usize / 8..];
    bytes[at] = 0x90 - digits.len() as u8;
    bytes[at + 1..][..digits.len()].copy_from_slice(digits);
    at + 1 + digits.len()
}
