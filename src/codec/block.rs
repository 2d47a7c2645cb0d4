//! Snappy and LZ4 in Hadoop's block stream: `raw length, compressed length, bytes`, repeated.

use std::mem;

use super::Filter;
use super::RawCodec;
use crate::error::{Error, Result};
use crate::memory::{ByteBuf, reserve};
use crate::task::Codec;

/// Writes shorter than this share a block with the next, such as a segment's end mark.
const SHORT_WRITE: usize = 4 << 10;

/// Snappy finds no match across this size anyway, and a reducer can merge many runs of such blocks.
const SNAPPY_BLOCK: usize = 64 << 10;

pub struct BlockStream {
    compressor: RawCodec,
    /// Even the worst-case output for this much input fits the reader's buffer.
    max_input: usize,
    pending: Vec<u8>,
    compressed: ByteBuf,
}

impl BlockStream {
    /// `None` for the other codecs.
    pub fn of(codec: Codec) -> Result<Option<Self>> {
        let Some(compressor) = RawCodec::of(codec) else { return Ok(None) };
        let max_input = match codec {
            Codec::Snappy { reader_buffer: size } => {
                size.saturating_sub(size / 6 + 32).min(SNAPPY_BLOCK)
            }
            Codec::Lz4 { reader_buffer: size } => size.saturating_sub(size / 255 + 16),
            _ => 0,
        };
        if max_input == 0 {
            return Err(Error::Malformed("codec buffer size"));
        }
        Ok(Some(Self {
            compressor,
            max_input,
            pending: Vec::new(),
            compressed: ByteBuf::default(),
        }))
    }

    /// Appends what any stream of this codec makes of `input` after a `finish`, or nothing if that
    /// depends on the writes around it.
    pub fn write_alone(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<()> {
        if input.len() < SHORT_WRITE { Ok(()) } else { self.write_blocks(input, out) }
    }

    fn write_blocks(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<()> {
        for raw in input.chunks(self.max_input) {
            self.compressor.compress(raw, &mut self.compressed)?;
            reserve(out, 2 * size_of::<u32>() + self.compressed.len())?;
            out.extend((raw.len() as u32).to_be_bytes());
            out.extend((self.compressed.len() as u32).to_be_bytes());
            out.extend_from_slice(&self.compressed);
        }
        Ok(())
    }
}

impl Filter for BlockStream {
    fn begin(&mut self, _offset: u64, _out: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    fn write(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<()> {
        if self.pending.len() + input.len() < SHORT_WRITE {
            self.pending.extend_from_slice(input);
            return Ok(());
        }
        self.finish(out)?;
        self.write_blocks(input, out)
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let pending = mem::take(&mut self.pending);
        self.write_blocks(&pending, out)
    }
}
