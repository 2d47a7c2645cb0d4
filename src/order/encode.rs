//! Builds the sort key of a key, field by field.

use byteorder::{BE, ByteOrder};

use super::cell;
use super::field::{Field, Kind, MAX_RANKED};
use super::parts::PartLengths;
use super::sort_key::{
    invert, order_as_utf16, push_double, push_float, push_integer, push_modified_utf8,
    push_short_string, push_string,
};
use crate::error::Result;
use crate::memory::{push_array, reserve};
use crate::record::{Record, vint};

/// What escapes and markers make of one byte of a long key.
const MAX_GROWTH: usize = 3;

impl Field {
    /// `encode` for the key of `record`. It is faster when `bytes` goes on beyond that.
    #[inline(always)]
    pub fn encode_record(&self, bytes: &[u8], record: Record, out: &mut Vec<u8>) -> Result<bool> {
        if let Some(flat) = &self.flat {
            // It writes whole words, and no more bytes than it reads.
            reserve(out, record.key_len() + size_of::<u128>())?;
            if flat.encode(&bytes[record.key..], record.key_len(), out) {
                return Ok(true);
            }
        }
        self.encode(record.key_in(bytes), out)
    }

    /// Appends the sort key of `key` as far as the key fits, and returns whether all of it does.
    #[inline]
    pub fn encode(&self, key: &[u8], out: &mut Vec<u8>) -> Result<bool> {
        let parts = match &self.kind {
            Kind::Delimited(delimited) => delimited.parts(),
            Kind::Ranked(..) => 2,
            _ => 1,
        };
        // Growing later would abort the JVM where this fails.
        reserve(out, MAX_GROWTH * parts * key.len())?;
        let (items_left, lengths) = (key.len() + 1024, PartLengths::default());
        Ok(Encoder { rest: key, out, items_left, flag: false, lengths }.field(self).is_some())
    }
}

struct Encoder<'a> {
    rest: &'a [u8],
    out: &'a mut Vec<u8>,
    /// Array items can be empty, so their count is bounded apart from the key's length.
    items_left: usize,
    /// The last flag that has no condition itself.
    flag: bool,
    lengths: PartLengths,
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
        match (field.condition, &field.kind) {
            (Some(condition), _) if condition != self.flag => return Some(()),
            (None, Kind::Flag) => self.flag = *self.rest.first()? != 0,
            _ => {}
        }
        let start = self.out.len();
        self.value(&field.kind)?;
        if field.is_utf16 {
            order_as_utf16(&mut self.out[start..]);
        }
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
            Kind::Flag => {
                let [byte] = self.array()?;
                self.out.push(byte);
            }
            Kind::Signed(8) => {
                let number = i64::from_be_bytes(self.array()?);
                push_array((number ^ i64::MIN).to_be_bytes(), self.out);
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
            Kind::PartLength { width, is_end } => {
                let number = match *width {
                    Some(width) => BE::read_uint(self.take(width)?, width) as i64,
                    None => self.vint()?,
                };
                self.lengths.give(number, *is_end)?;
            }
            Kind::Part => {
                let len = self.lengths.take()?;
                self.string(len.into())?;
            }
            Kind::Utf => {
                let len = u16::from_be_bytes(self.array()?);
                match self.rest.get(..len.into())? {
                    ascii if ascii.is_ascii() => self.string(len.into())?,
                    _ => push_modified_utf8(self.take(len.into())?, self.out),
                }
            }
            Kind::Tail(header) => push_string(self.tail(*header)?, self.out),
            Kind::LastTail => self.out.extend_from_slice(std::mem::take(&mut self.rest)),
            Kind::TailAfterVint => push_string(self.text_tail()?, self.out),
            Kind::Delimited(delimited) => delimited.encode(self.text_tail()?, self.out)?,
            Kind::Record(fields) => fields.iter().try_for_each(|field| self.field(field))?,
            Kind::Ranked(fields, ranking) => self.ranked(fields, ranking)?,
            Kind::Cell { has_sequence_id } => {
                cell::encode(self.tail(0)?, *has_sequence_id, self.out)?
            }
            Kind::PigDouble => {
                let number =
                    Some(f64::from_be_bytes(self.array()?)).filter(|number| !number.is_nan())?;
                push_double(number + 0.0, self.out);
            }
            Kind::Pig(key) => key.encode(self.tail(0)?, self.out)?,
            Kind::AvroUnion(branches) => {
                let branch = self.zigzag()?;
                push_integer(branch, self.out);
                self.field(branches.get(usize::try_from(branch).ok()?)?)?;
            }
            Kind::AvroArray(item) => self.avro_array(item)?,
        }
        Some(())
    }

    /// Encodes the fields as they come, and then puts their sort keys in the order of `ranking`.
    #[inline(never)]
    fn ranked(&mut self, fields: &[Field], ranking: &[usize]) -> Option<()> {
        let (start, mut bounds) = (self.out.len(), [0; MAX_RANKED + 1]);
        for (field, end) in fields.iter().zip(&mut bounds[1..]) {
            self.field(field)?;
            *end = (self.out.len() - start) as u32;
        }
        let end = self.out.len();
        for &index in ranking {
            self.out.extend_from_within(
                start + bounds[index] as usize..start + bounds[index + 1] as usize,
            );
        }
        self.out.drain(start..end);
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
