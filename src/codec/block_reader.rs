//! Reads Snappy and LZ4 in Hadoop's block stream, and shows each block as it arrived too.

use std::io::{self, Read};
use std::ops::Range;

use super::RawCodec;
use super::decode_ahead::DecodeAhead;
use super::stored_blocks::{Block, StoredBlocks};
use crate::memory::ByteBuf;
use crate::task::Workers;

pub struct BlockReader<'a> {
    stored: StoredBlocks<'a>,
    codec: RawCodec,
    ahead: Option<DecodeAhead>,
    block: Block,
    at: usize,
}

impl<'a> BlockReader<'a> {
    pub(super) fn new(
        stored: StoredBlocks<'a>,
        codec: RawCodec,
        workers: Option<&Workers>,
    ) -> Self {
        let ahead =
            workers.and_then(|workers| DecodeAhead::new(&codec, stored.reader_buffer, workers));
        Self { stored, codec, ahead, block: Block::default(), at: 0 }
    }

    /// The part of the current block that has not been read, after moving on to the next block if
    /// need be. It is empty at the end of the stream.
    pub fn unread(&mut self) -> io::Result<Range<usize>> {
        if self.at == self.block.raw.len() {
            self.at = 0;
            match &mut self.ahead {
                Some(ahead) => ahead.next(&mut self.stored, &mut self.block)?,
                None => self.stored.read(&mut self.block, |block| block.decompress(&self.codec))?,
            }
        }
        Ok(self.at..self.block.raw.len())
    }

    /// The current block as it arrived. The caller may exchange these bytes for others.
    pub fn compressed(&mut self) -> &mut ByteBuf {
        &mut self.block.compressed
    }
}

impl Read for BlockReader<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let unread = self.unread()?;
        let len = (&self.block.raw[unread]).read(bytes)?;
        self.at += len;
        Ok(len)
    }
}
