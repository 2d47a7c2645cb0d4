//! Builds sort keys. No field's encoding is a prefix of another value's, so fields can follow each
//! other, and inverting a field's bytes reverses its order.

use byteorder::{ByteOrder, LE};

use super::field::{Field, Kind};
use crate::error::Result;
use crate::format::vint;
use crate::memory::reserve;

/// What escapes and markers make of one byte of a long key.
const MAX_GROWTH: usize = 3;

impl Field {
    /// Appends the sort key of `key`, and returns whether the key fits.
    #[inline]
    pub fn encode(&self, key: &[u8], out: &mut Vec<u8>) -> Result<bool> {
        let parts = if let Kind::Delimited(delimited) = &self.kind { delimited.parts() } else { 1 };
        // Growing later would abort the JVM where this fails.
        reserve(out, MAX_GROWTH * parts * key.len())?;
        Ok(Encoder { rest: key, out, items_left: key.len() + 1024 }.field(self).is_some())
    }
}

struct Encoder<'a> {
    rest: &'a [u8],
    out: &'a mut Vec<u8>,
    /// Array items can be empty, so their count is bounded apart from the key's length.
    items_left: usize,
}

impl<'a> Encoder<'a> {
    fn field(&mut self, field: &Field) -> Option<()> {
        match &field.kind {
            Kind::Record(fields) if !field.skipped && !field.descending => {
                fields.iter().try_for_each(|field| self.flagged(field))
            }
            _ => self.flagged(field),
        }
    }

    #[inline(always)]
    fn flagged(&mut self, field: &Field) -> Option<()> {
        let start = self.out.len();
        self.value(&field.kind)?;
        if field.skipped {
            self.out.truncate(start);
        } else if field.descending {
            invert(&mut self.out[start..]);
        }
        Some(())
    }

    #[inline(always)]
    fn value(&mut self, kind: &Kind) -> Option<()> {
        match kind {
            Kind::Fixed(len) => {
                let bytes = self.take(*len)?;
                self.out.extend_from_slice(bytes);
            }
            Kind::Signed(8) => {
                let number = i64::from_be_bytes(self.array()?);
                self.out.extend_from_slice(&(number ^ i64::MIN).to_be_bytes());
            }
            Kind::Signed(width) => {
                let (bytes, start) = (self.take(*width)?, self.out.len());
                self.out.extend_from_slice(bytes);
                self.out[start] ^= 0x80;
            }
            Kind::Float => push_float(f32::from_be_bytes(self.array()?), self.out),
            Kind::Double => push_double(f64::from_be_bytes(self.array()?), self.out),
            Kind::AvroFloat => push_float(f32::from_le_bytes(self.array()?), self.out),
            Kind::AvroDouble => push_double(f64::from_le_bytes(self.array()?), self.out),
            Kind::Vint => push_integer(self.vint()?, self.out),
            Kind::AvroLong => push_integer(self.zigzag()?, self.out),
            Kind::Text => {
                let len = self.vint()?;
                self.string(len)?;
            }
            Kind::Bytes => {
                let len = i32::from_be_bytes(self.array()?);
                self.string(len.into())?;
            }
            Kind::AvroBytes => {
                let len = self.zigzag()?;
                self.string(len)?;
            }
            Kind::Utf => {
                let len = u16::from_be_bytes(self.array()?);
                push_modified_utf8(self.take(len.into())?, self.out);
            }
            Kind::Tail(header) => push_string(self.tail(*header)?, self.out),
            Kind::TailAfterVint => push_string(self.text_tail()?, self.out),
            Kind::Delimited(delimited) => delimited.encode(self.text_tail()?, self.out)?,
            Kind::Record(fields) => fields.iter().try_for_each(|field| self.field(field))?,
            Kind::AvroUnion(branches) => {
                let branch = self.zigzag()?;
                push_integer(branch, self.out);
                self.field(branches.get(usize::try_from(branch).ok()?)?)?;
            }
            Kind::AvroArray(item) => self.avro_array(item)?,
        }
        Some(())
    }

    fn avro_array(&mut self, item: &Field) -> Option<()> {
        loop {
            let count = self.zigzag()?;
            if count == 0 {
                self.out.push(0);
                return Some(());
            }
            if count < 0 {
                // The block's size in bytes.
                self.zigzag()?;
            }
            for _ in 0..count.unsigned_abs() {
                self.items_left = self.items_left.checked_sub(1)?;
                self.out.push(1);
                self.field(item)?;
            }
        }
    }

    fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..len)
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    fn tail(&mut self, header: usize) -> Option<&'a [u8]> {
        std::mem::take(&mut self.rest).get(header..)
    }

    fn text_tail(&mut self) -> Option<&'a [u8]> {
        self.tail(vint::size(*self.rest.first()?))
    }

    #[inline(always)]
    fn string(&mut self, len: i64) -> Option<()> {
        let rest = self.rest;
        let bytes = self.take(usize::try_from(len).ok()?)?;
        if !push_short_string(rest, bytes.len(), self.out) {
            push_string(bytes, self.out);
        }
        Some(())
    }

    #[inline(always)]
    fn vint(&mut self) -> Option<i64> {
        let (value, size) = vint::read(self.rest, 0)?;
        self.take(size).map(|_| value)
    }

    #[inline(always)]
    fn zigzag(&mut self) -> Option<i64> {
        let mut bits = 0;
        for (index, &byte) in self.rest.iter().take(10).enumerate() {
            bits |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                self.rest = &self.rest[index + 1..];
                return Some((bits >> 1) as i64 ^ -((bits & 1) as i64));
            }
        }
        None
    }
}

#[inline(always)]
pub(super) fn invert(bytes: &mut [u8]) {
    match <&mut [u8; 8]>::try_from(&mut *bytes) {
        Ok(number) => *number = (!u64::from_ne_bytes(*number)).to_ne_bytes(),
        Err(_) => bytes.iter_mut().for_each(|byte| *byte = !*byte),
    }
}

/// Ends with a zero, so the bytes 0 and 1 move out of its way as `1 1` and `1 2`.
#[inline]
pub(super) fn push_string(bytes: &[u8], out: &mut Vec<u8>) {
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
fn push_short_string(ahead: &[u8], len: usize, out: &mut Vec<u8>) -> bool {
    const ONES: u128 = u128::MAX / 0xff;
    let (Some(first), true) = (ahead.first_chunk(), len < size_of::<u128>()) else { return false };
    // The second word is read from where it still fits, and shifted into place.
    let second_at = (ahead.len() - 8).min(8);
    let second = u128::from(LE::read_u64(&ahead[second_at..])) << (8 * second_at);
    let (bytes, mask) = (u128::from(u64::from_le_bytes(*first)) | second, (1 << (8 * len)) - 1);
    let is_plain = bytes.wrapping_sub(2 * ONES) & !bytes & (0x80 * ONES) & mask == 0;
    if is_plain {
        let end = out.len() + len + 1;
        out.extend_from_slice(&(bytes & mask).to_le_bytes());
        out.truncate(end);
    }
    is_plain
}

fn push_escaped(byte: u8, out: &mut Vec<u8>) {
    if byte > 1 { out.push(byte) } else { out.extend([1, byte + 1]) }
}

/// Modified UTF-8 sorts as UTF-16 does, except that it writes the character 0 as `c0 80`.
fn push_modified_utf8(mut bytes: &[u8], out: &mut Vec<u8>) {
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

/// Small numbers take one byte, so that more of the key fits the first piece. Others take a byte
/// for sign and length, then their significant bytes.
#[inline]
fn push_integer(value: i64, out: &mut Vec<u8>) {
    if (-120..120).contains(&value) {
        return out.push((value + 128) as u8);
    }
    let unused = (if value < 0 { !value } else { value }).leading_zeros() as u8 / 8;
    out.push(if value < 0 { unused } else { u8::MAX - unused });
    let end = out.len() + 8 - usize::from(unused);
    out.extend_from_slice(&(value << (8 * unused)).to_be_bytes());
    out.truncate(end);
}

/// As Java's `Double.compare`: -0.0 below 0.0, and all NaNs equal and last.
#[inline(always)]
fn push_double(value: f64, out: &mut Vec<u8>) {
    let bits = if value.is_nan() { i64::MAX } else { value.to_bits() as i64 };
    out.extend_from_slice(&(bits ^ (bits >> 63 | i64::MIN)).to_be_bytes());
}

fn push_float(value: f32, out: &mut Vec<u8>) {
    let bits = if value.is_nan() { i32::MAX } else { value.to_bits() as i32 };
    out.extend_from_slice(&(bits ^ (bits >> 31 | i32::MIN)).to_be_bytes());
}
