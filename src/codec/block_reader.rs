//! Reads Snappy and LZ4 in Hadoop's block stream, and shows each block as it arrived too. The stream has
//! groups of a raw length, and then as many blocks as it takes to make that up, each after its compressed
//! length.

use std::io::{self, BufReader, Read};
use std::ops::Range;

use super::RawCodec;
use crate::memory::ByteBuf;

const READ_SIZE: usize = 128 << 10;

pub struct BlockReader<R> {
    /// Buffered, since each read of a length would be a call to Java.
    stored: BufReader<R>,
    codec: RawCodec,
    /// No block is larger, raw or compressed: Hadoop's decoder could not take it.
    reader_buffer: usize,
    group_left: usize,
    has_ended: bool,
    compressed: ByteBuf,
    raw: ByteBuf,
    at: usize,
}

impl<R: Read> BlockReader<R> {
    pub(super) fn new(stored: R, codec: RawCodec, reader_buffer: usize) -> Self {
        let stored = BufReader::with_capacity(READ_SIZE, stored);
        let (group_left, has_ended, compressed, raw, at) = Default::default();
        Self { stored, codec, reader_buffer, group_left, has_ended, compressed, raw, at }
    }

    /// The part of the current block that has not been read, after moving on to the next block if
    /// need be. It is empty at the end of the stream.
    pub fn unread(&mut self) -> io::Result<Range<usize>> {
        if self.at == self.raw.len() {
            self.at = 0;
            self.read_block()?;
        }
        Ok(self.at..self.raw.len())
    }

    /// The current block as it arrived. The caller may exchange these bytes for others.
    pub fn compressed(&mut self) -> &mut ByteBuf {
        &mut self.compressed
    }

    fn read_block(&mut self) -> io::Result<()> {
        self.raw.clear();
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
        self.compressed.resize(len).map_err(io::Error::other)?;
        self.stored.read_exact(&mut self.compressed)?;
        self.raw.resize(self.group_left.min(self.reader_buffer)).map_err(io::Error::other)?;
        let len = self.codec.decompress(&self.compressed, &mut self.raw).filter(|&len| len > 0);
        let len = len.ok_or_else(|| io::Error::other("a block does not decompress"))?;
        self.group_left -= len;
        self.raw.resize(len).map_err(io::Error::other)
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

impl<R: Read> Read for BlockReader<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let unread = self.unread()?;
        let len = (&self.raw[unread]).read(bytes)?;
        self.at += len;
        Ok(len)
    }
}
