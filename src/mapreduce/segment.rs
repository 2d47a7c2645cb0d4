//! Cuts a segment's decoded bytes into chunks of whole records, and checks their framing. Memory
//! grows only with the bytes that really arrive, whatever a length says.

use std::io::Read;
use std::mem;

use super::END_MARK;
use crate::codec::{Decoder, decoding_error};
use crate::error::{Error, Result};
use crate::memory::ByteBuf;
use crate::merger::Receiver;
use crate::record::vint;
use crate::stream::Chunk;

/// A value of this size stays out of the merge.
pub const LARGE_VALUE: usize = 128 << 10;

pub struct Parser<'a> {
    raw: Decoder<&'a mut dyn Read>,
    /// The bytes that the segment's header promises, less those that have been read.
    left: u64,
    /// The start of the next record.
    carried: ByteBuf,
    has_ended: bool,
}

impl<'a> Parser<'a> {
    pub fn new(raw: Decoder<&'a mut dyn Read>, len: u64) -> Self {
        Self { raw, left: len, carried: ByteBuf::default(), has_ended: false }
    }

    /// Fills an empty chunk, which stays empty after the last record.
    pub fn fill(&mut self, chunk: &mut Chunk, receiver: &mut Receiver<'_>) -> Result<()> {
        if self.has_ended {
            return Ok(());
        }
        chunk.data.extend(&self.carried)?;
        self.read_into(chunk, receiver.largest_chunk)?;
        let (target, data) = (chunk.target(), &mut chunk.data);
        let (mut end, mut records) = receiver.admit(data)?;
        if records == 0 && !data.starts_with(&END_MARK) {
            chunk.received.place = 0..0;
            self.complete_first(data, target, receiver)?;
            (end, records) = receiver.admit(data)?;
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
    fn read_into(&mut self, chunk: &mut Chunk, largest_chunk: usize) -> Result<()> {
        let target = chunk.target();
        while let (Decoder::Blocks(blocks), true) = (&mut self.raw, self.left > 0) {
            let unread = blocks.unread().map_err(decoding_error)?;
            let place = chunk.data.len()..chunk.data.len() + unread.len();
            if place.is_empty() || place.start >= target || place.end > largest_chunk {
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

    /// Reads the rest of the record that `data` starts with, which is longer than a chunk.
    fn complete_first(
        &mut self,
        data: &mut ByteBuf,
        step: usize,
        receiver: &mut Receiver<'_>,
    ) -> Result<()> {
        let lengths = vint::read_length(data, 0).and_then(|(key_len, at)| {
            vint::read_length(data, at).map(|(value_len, key)| (key, key + key_len, value_len))
        });
        let (key, value, value_len) = lengths
            .filter(|(_, value, value_len)| (value + value_len - data.len()) as u64 <= self.left)
            .ok_or_else(|| corrupt("a record's lengths are wrong"))?;
        receiver.expect_key(value - key)?;
        if value_len < LARGE_VALUE {
            return self.read_up_to(data, value + value_len, step);
        }
        self.read_up_to(data, value, step)?;
        let (mut part, mut written) = (ByteBuf::default(), 0);
        part.extend(&data[value..])?;
        let stubbed = receiver.large_value(&data[key..value], value_len, |write| {
            while written < value_len {
                self.read_up_to(&mut part, step.min(value_len - written), step)?;
                written += part.len();
                write(&mut part)?;
                part.clear();
            }
            Ok(())
        })?;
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
