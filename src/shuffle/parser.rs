//! Cuts a segment's decoded bytes into chunks of whole records, and checks their framing. Memory
//! grows only with the bytes that really arrive, whatever a length says.

use std::io::Read;
use std::mem;

use super::fetch::Destination;
use crate::codec::{Decoder, decoding_error};
use crate::error::{Error, Result};
use crate::loan::Cover;
use crate::memory::ByteBuf;
use crate::order::KeyOrder;
use crate::output::END_MARK;
use crate::record::{Record, vint};
use crate::spill::LargeValues;
use crate::stream::Chunk;

/// A value of this size stays out of the merge.
const LARGE_VALUE: usize = 128 << 10;

pub struct Parser<'a> {
    raw: Decoder<'a>,
    /// The bytes that the segment's header promises, less those that have been read.
    left: u64,
    /// The start of the next record.
    carried: ByteBuf,
    has_ended: bool,
    /// A chunk may grow to this size in order to end with a whole block.
    largest_chunk: usize,
    order: &'a KeyOrder,
    sort_key: Vec<u8>,
    large_values: &'a LargeValues,
    /// Takes the numbers of the segment's large values.
    numbers: &'a mut Vec<u64>,
    cover: Cover,
}

impl<'a> Parser<'a> {
    pub fn new(
        raw: Decoder<'a>,
        len: u64,
        largest_chunk: usize,
        order: &'a KeyOrder,
        large_values: &'a LargeValues,
        numbers: &'a mut Vec<u64>,
    ) -> Self {
        let (carried, sort_key, cover) = Default::default();
        Self {
            raw,
            left: len,
            carried,
            has_ended: false,
            largest_chunk,
            order,
            sort_key,
            large_values,
            numbers,
            cover,
        }
    }

    /// Fills an empty chunk, which stays empty after the last record.
    pub fn fill(&mut self, chunk: &mut Chunk, to: &mut Destination<'_>) -> Result<()> {
        if self.has_ended {
            return Ok(());
        }
        chunk.data.extend(&self.carried)?;
        self.read_into(chunk)?;
        let (target, data) = (chunk.target(), &mut chunk.data);
        let (mut end, mut records) = self.admit_records(data)?;
        if records == 0 && !data.starts_with(&END_MARK) {
            chunk.received.place = 0..0;
            self.complete_first(data, target, to)?;
            (end, records) = self.admit_records(data)?;
        }
        self.carried.clear();
        if data[end..].starts_with(&END_MARK) {
            self.read_to_end(target)?;
        } else {
            self.carried.extend(&data[end..])?;
        }
        data.resize(end)?;
        chunk.mark(0, records);
        Ok(())
    }

    /// Reads about a chunk's bytes. If it can, it ends with a whole block that it leaves in the chunk,
    /// so that a spill need not compress those bytes again.
    fn read_into(&mut self, chunk: &mut Chunk) -> Result<()> {
        let target = chunk.target();
        while let (Decoder::Blocks(blocks), true) = (&mut self.raw, self.left > 0) {
            let unread = blocks.unread().map_err(decoding_error)?;
            let place = chunk.data.len()..chunk.data.len() + unread.len();
            if place.is_empty() || place.start >= target || place.end > self.largest_chunk {
                break;
            }
            let is_enough = place.len() >= target / 4;
            if is_enough && unread.start == 0 {
                mem::swap(&mut chunk.received.bytes, blocks.compressed());
                chunk.received.place = place.clone();
            }
            self.read_up_to(&mut chunk.data, place.end, place.len())?;
            if is_enough {
                return Ok(());
            }
        }
        self.read_up_to(&mut chunk.data, target, target)
    }

    /// Returns the end and the number of the whole records at the start of `data`. The order sees each
    /// key now, so that no merge meets one that it cannot place.
    fn admit_records(&mut self, data: &[u8]) -> Result<(usize, u64)> {
        let (mut at, mut records, admits) = (0, 0, self.order.screens_keys());
        while let Ok(record) = Record::read(data, at) {
            if admits {
                self.sort_key.clear();
                self.order.admit(data, record, &mut self.sort_key)?;
            }
            (at, records) = (record.end, records + 1);
        }
        Ok((at, records))
    }

    /// Reads the rest of the record that `data` starts with, which is longer than a chunk.
    fn complete_first(
        &mut self,
        data: &mut ByteBuf,
        step: usize,
        to: &mut Destination<'_>,
    ) -> Result<()> {
        let lengths = vint::read_length(data, 0).and_then(|(key_len, at)| {
            vint::read_length(data, at).map(|(value_len, key)| (key, key + key_len, value_len))
        });
        let (key, value, value_len) = lengths
            .filter(|(_, value, value_len)| (value + value_len - data.len()) as u64 <= self.left)
            .ok_or_else(|| corrupt("a record's lengths are wrong"))?;
        // A key is here once as it arrives, and once more as it is framed or compressed.
        self.large_values.cover(2 * value, &mut self.cover)?;
        if value_len < LARGE_VALUE {
            return self.read_up_to(data, value + value_len, step);
        }
        self.read_up_to(data, value, step)?;
        let (mut stubbed, large_values) = (ByteBuf::default(), self.large_values);
        let number = large_values.frame_stub(&data[key..value], &mut stubbed)?;
        self.numbers.push(number);
        let (mut part, mut written) = (ByteBuf::default(), 0);
        part.extend(&data[value..])?;
        let mut read_value = |write: &mut dyn FnMut(&mut [u8]) -> Result<()>| {
            while written < value_len {
                self.read_up_to(&mut part, step.min(value_len - written), step)?;
                written += part.len();
                write(&mut part)?;
                part.clear();
            }
            Ok(())
        };
        if let Destination::Memory(run) = to {
            let mut held = run.bytes.share_room(value_len);
            read_value(&mut |part| held.push(part))?;
            large_values.hold(number, held)?;
        } else {
            large_values.spill_parts(number, value_len, read_value)?;
        }
        data.clear();
        data.extend(&stubbed)
    }

    /// Lengthens `data` to `len`, or as far as the segment goes, `step` bytes at a time.
    fn read_up_to(&mut self, data: &mut ByteBuf, len: usize, step: usize) -> Result<()> {
        while data.len() < len && self.left > 0 {
            let (start, count) = (data.len(), self.left.min((len - data.len()).min(step) as u64));
            data.resize(start + count as usize)?;
            self.raw.read_exact(&mut data[start..]).map_err(decoding_error)?;
            self.left -= count;
        }
        Ok(())
    }

    /// As in stock, whatever follows the end mark is ignored, but the length must be the header's.
    fn read_to_end(&mut self, step: usize) -> Result<()> {
        self.has_ended = true;
        let mut ignored = ByteBuf::default();
        while self.left > 0 {
            ignored.clear();
            self.read_up_to(&mut ignored, step, step)?;
        }
        match self.raw.read(&mut [0]).map_err(decoding_error)? {
            0 => Ok(()),
            _ => Err(corrupt("it is longer than its header says")),
        }
    }
}

fn corrupt(reason: &str) -> Error {
    Error::CorruptSegment(reason.to_owned())
}
