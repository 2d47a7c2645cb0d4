//! The framing of Hadoop's block stream: groups of a raw length, and then as many blocks as it takes to
//! make that up, each after its compressed length.

use std::io::{self, BufReader, Read};

use super::RawCodec;
use crate::memory::ByteBuf;

const READ_SIZE: usize = 128 << 10;

#[derive(Default)]
pub struct Block {
    pub compressed: ByteBuf,
    pub raw: ByteBuf,
}

impl Block {
    /// Fills as much of `raw` as the block makes, and cuts off the rest.
    pub fn decompress(&mut self, codec: &RawCodec) -> io::Result<()> {
        let len = codec.decompress(&self.compressed, &mut self.raw);
        self.cut_to(len)
    }

    /// Shortens `raw` to what the block makes. `None` stands for a block that the codec has refused.
    pub fn cut_to(&mut self, len: Option<usize>) -> io::Result<()> {
        let len = len.filter(|len| (1..=self.raw.len()).contains(len));
        let len = len.ok_or_else(|| io::Error::other("a block does not decompress"))?;
        self.raw.resize(len).map_err(io::Error::other)
    }
}

pub struct StoredBlocks<'a> {
    /// Buffered, since each read of a length would be a call to Java.
    stored: BufReader<&'a mut dyn Read>,
    /// No block is larger, raw or compressed: Hadoop's decoder could not take it.
    pub reader_buffer: usize,
    group_left: usize,
    has_ended: bool,
}

impl<'a> StoredBlocks<'a> {
    pub fn new(stored: &'a mut dyn Read, reader_buffer: usize) -> Self {
        let stored = BufReader::with_capacity(READ_SIZE, stored);
        Self { stored, reader_buffer, group_left: 0, has_ended: false }
    }

    /// Reads the next block, and makes `raw` as long as it may be. `measure` must cut that to its real
    /// length. At the end of the stream, `raw` is left empty.
    pub fn read(
        &mut self,
        block: &mut Block,
        measure: impl FnOnce(&mut Block) -> io::Result<()>,
    ) -> io::Result<()> {
        block.raw.clear();
        if self.group_left == 0 && !self.has_ended {
            self.group_left = self.read_length()?;
            self.has_ended = self.group_left == 0;
        }
        if self.has_ended {
            return Ok(());
        }
        let len = self.read_length()?;
        if len > self.reader_buffer {
            return Err(io::Error::other("a block is larger than the codec's buffer"));
        }
        block.compressed.resize(len).map_err(io::Error::other)?;
        self.stored.read_exact(&mut block.compressed)?;
        block.raw.resize(self.group_left.min(self.reader_buffer)).map_err(io::Error::other)?;
        measure(block)?;
        self.group_left -= block.raw.len();
        Ok(())
    }

    /// 0 at the end of the stream.
    fn read_length(&mut self) -> io::Result<usize> {
        let mut length = [0; 4];
        let first = self.stored.read(&mut length)?;
        if first > 0 {
            self.stored.read_exact(&mut length[first..])?;
        }
        Ok(u32::from_be_bytes(length) as usize)
    }
}
