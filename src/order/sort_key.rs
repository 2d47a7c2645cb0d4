//! The pieces of a sort key. No value's encoding is a prefix of another's, so they can follow each
//! other, and inverting the bytes of one reverses its order.

use byteorder::{ByteOrder, LE};

use crate::memory::{push_array, push_first};

const ONES: u64 = u64::MAX / 0xff;
pub const HIGH_BITS: u64 = 0x80 * ONES;

/// For each length of a short string, the masks of its bytes in two words.
pub const STRING_MASKS: [[u64; 2]; 16] = {
    let (mut masks, mut len) = ([[0; 2]; 16], 0);
    while len < masks.len() {
        let mask = (1u128 << (8 * len)) - 1;
        (masks[len], len) = ([mask as u64, (mask >> 64) as u64], len + 1);
    }
    masks
};

#[inline(always)]
pub fn invert(bytes: &mut [u8]) {
    match <&mut [u8; 8]>::try_from(&mut *bytes) {
        Ok(number) => *number = (!u64::from_ne_bytes(*number)).to_ne_bytes(),
        Err(_) => bytes.iter_mut().for_each(|byte| *byte = !*byte),
    }
}

/// Ends with a zero, so the bytes 0 and 1 move out of its way as `1 1` and `1 2`.
#[inline]
pub fn push_string(bytes: &[u8], out: &mut Vec<u8>) {
    if bytes.iter().fold(u8::MAX, |least, &byte| least.min(byte)) > 1 {
        out.extend_from_slice(bytes);
    } else {
        bytes.iter().for_each(|&byte| push_escaped(byte, out));
    }
    out.push(0);
}

/// `push_string` for the first `len` bytes of `ahead`, without a branch on their number. Declines a
/// longer string, and one that needs escapes.
#[inline(always)]
pub fn push_short_string(ahead: &[u8], len: usize, out: &mut Vec<u8>) -> bool {
    let (Some(first), Some(masks)) = (ahead.first_chunk(), STRING_MASKS.get(len)) else {
        return false;
    };
    // The second word is read from where it still fits, and shifted into place.
    let second_at = (ahead.len() - 8).min(8);
    let second = LE::read_u64(&ahead[second_at..]).unbounded_shr(8 * (8 - second_at as u32));
    let words = [u64::from_le_bytes(*first), second];
    let is_plain = (below_two(words[0]) & masks[0] | below_two(words[1]) & masks[1]) == 0;
    if is_plain {
        let bytes = u128::from(words[1] & masks[1]) << 64 | u128::from(words[0] & masks[0]);
        push_first(len + 1, bytes.to_le_bytes(), out);
    }
    is_plain
}

/// Has the high bit of the first byte that is 0 or 1, and of no byte before it.
#[inline(always)]
pub fn below_two(word: u64) -> u64 {
    word.wrapping_sub(2 * ONES) & !word & HIGH_BITS
}

fn push_escaped(byte: u8, out: &mut Vec<u8>) {
    if byte > 1 { out.push(byte) } else { out.extend([1, byte + 1]) }
}

/// Turns the byte order of UTF-8 into that of UTF-16, in which the characters from U+E000 to U+FFFF
/// follow the surrogates. Their first bytes move above those of all longer characters.
#[inline]
pub fn order_as_utf16(string: &mut [u8]) {
    if !string.is_ascii() {
        string.iter_mut().filter(|byte| matches!(byte, 0xee | 0xef)).for_each(|byte| *byte += 7);
    }
}

/// Modified UTF-8 sorts as UTF-16 does, except that it writes the character 0 as `c0 80`.
pub fn push_modified_utf8(mut bytes: &[u8], out: &mut Vec<u8>) {
    loop {
        let byte;
        (byte, bytes) = match bytes {
            [] => return out.push(0),
            [0xc0, 0x80, rest @ ..] => (0, rest),
            [byte, rest @ ..] => (*byte, rest),
        };
        push_escaped(byte, out);
    }
}

/// Small numbers take one byte, so that more of the key fits the prefix. Others take a byte
/// for sign and length, then their significant bytes.
#[inline]
pub fn push_integer(value: i64, out: &mut Vec<u8>) {
    if (-120..120).contains(&value) {
        return out.push((value + 128) as u8);
    }
    let unused = (if value < 0 { !value } else { value }).leading_zeros() as u8 / 8;
    out.push(if value < 0 { unused } else { u8::MAX - unused });
    push_first(8 - usize::from(unused), (value << (8 * unused)).to_be_bytes(), out);
}

/// As Java's `Double.compare`: -0.0 below 0.0, and all NaNs equal and last.
#[inline(always)]
pub fn push_double(value: f64, out: &mut Vec<u8>) {
    let bits = if value.is_nan() { i64::MAX } else { value.to_bits() as i64 };
    push_array((bits ^ (bits >> 63 | i64::MIN)).to_be_bytes(), out);
}

pub fn push_float(value: f32, out: &mut Vec<u8>) {
    let bits = if value.is_nan() { i32::MAX } else { value.to_bits() as i32 };
    push_array((bits ^ (bits >> 31 | i32::MIN)).to_be_bytes(), out);
}
