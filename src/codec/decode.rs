//! Reads what Hadoop's codecs write. The bytes come from other machines, so no length in them decides
//! how much is allocated.

use std::io::{self, BufReader, ErrorKind, Read};
use std::ops::Range;

use super::{RawCodec, started};
use crate::config::Codec;
use crate::error::{Error, Result};
use crate::memory::ByteBuf;

/// Zstandard's window has up to 8 MB at this level and below, and up to 128 MB above.
const LAST_USUAL_ZSTD_LEVEL: i32 = 19;

const READ_SIZE: usize = 64 << 10;

pub enum Decoder<'a> {
    Blocks(BlockReader<'a>),
    Stream(Box<dyn Read + 'a>),
}

impl Read for Decoder<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Blocks(blocks) => blocks.read(bytes),
            Self::Stream(stream) => stream.read(bytes),
        }
    }
}

/// The host decodes for its own codec, so those bytes pass unchanged.
pub fn decoder<'a>(codec: Codec, stored: &'a mut dyn Read) -> Result<Decoder<'a>> {
    if let (Codec::Snappy { reader_buffer } | Codec::Lz4 { reader_buffer }, Some(codec)) =
        (codec, RawCodec::of(codec))
    {
        let (group_left, compressed, raw, at) = Default::default();
        let stored = BufReader::with_capacity(READ_SIZE, stored);
        let blocks = BlockReader { stored, codec, reader_buffer, group_left, compressed, raw, at };
        return Ok(Decoder::Blocks(blocks));
    }
    started(move || {
        Ok(Decoder::Stream(match codec {
            Codec::Zlib { .. } => Box::new(flate2::read::ZlibDecoder::new(stored)),
            Codec::Gzip { .. } => Box::new(flate2::read::MultiGzDecoder::new(stored)),
            Codec::Bzip2 { .. } => Box::new(bzip2::read::MultiBzDecoder::new(stored)),
            Codec::Zstd { level } => {
                let mut zstd = zstd::Decoder::new(stored).map_err(Error::system("decompress"))?;
                let window_bits = if level > LAST_USUAL_ZSTD_LEVEL { 27 } else { 23 };
                zstd.window_log_max(window_bits).map_err(Error::system("decompress"))?;
                Box::new(zstd)
            }
            _ => Box::new(stored),
        }))
    })?
}

/// Sorts a decoder's error: ours come back as themselves, and the rest blame the bytes.
pub fn decoding_error(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|error| {
        // Zstandard's errors have no kind.
        if error.kind() == ErrorKind::OutOfMemory || error.to_string().contains("not enough memory")
        {
            return Error::system("allocate the codec's memory")(error);
        }
        Error::CorruptSegment(error.to_string())
    })
}

/// Hadoop's block stream: groups of a raw length, and then as many blocks as it takes to make that up,
/// each after its compressed length.
pub struct BlockReader<'a> {
    /// Buffered, since each read of a length would be a call to Java.
    stored: BufReader<&'a mut dyn Read>,
    codec: RawCodec,
    /// No block is larger, raw or compressed: Hadoop's decoder could not take it.
    reader_buffer: usize,
    group_left: usize,
    compressed: ByteBuf,
    raw: ByteBuf,
    at: usize,
}

impl BlockReader<'_> {
    /// The part of the current block that has not been read, after moving on to the next block if
    /// need be. It is empty at the end of the stream.
    pub fn unread(&mut self) -> io::Result<Range<usize>> {
        if self.at == self.raw.len() {
            self.read_block()?;
        }
        Ok(self.at..self.raw.len())
    }

    /// The current block as it arrived. The caller may exchange these bytes for others.
    pub fn compressed(&mut self) -> &mut ByteBuf {
        &mut self.compressed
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

    fn read_block(&mut self) -> io::Result<()> {
        self.raw.clear();
        self.at = 0;
        if self.group_left == 0 {
            self.group_left = self.read_length()?;
            if self.group_left == 0 {
                return Ok(());
            }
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
}

impl Read for BlockReader<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let unread = self.unread()?;
        let len = (&self.raw[unread]).read(bytes)?;
        self.at += len;
        Ok(len)
    }
}
