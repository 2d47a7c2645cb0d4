//! Reads what Hadoop's codecs write. The bytes come from other machines, so no length in them decides
//! how much is allocated.

use std::io::{self, BufReader, ErrorKind, Read};

use bzip2::read::MultiBzDecoder;
use flate2::read::{MultiGzDecoder, ZlibDecoder};

use super::block_reader::BlockReader;
use super::{RawCodec, started};
use crate::error::{Error, Result};
use crate::task::Codec;

/// Zstandard's window has up to 8 MB at this level and below, and up to 128 MB above.
const LAST_USUAL_ZSTD_LEVEL: i32 = 19;

pub enum Decoder<R: Read> {
    Plain(R),
    Blocks(Box<BlockReader<R>>),
    Zlib(Box<ZlibDecoder<R>>),
    Gzip(Box<MultiGzDecoder<R>>),
    Bzip2(Box<MultiBzDecoder<R>>),
    Zstd(Box<zstd::Decoder<'static, BufReader<R>>>),
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(stored) => stored.read(bytes),
            Self::Blocks(blocks) => blocks.read(bytes),
            Self::Zlib(stream) => stream.read(bytes),
            Self::Gzip(stream) => stream.read(bytes),
            Self::Bzip2(stream) => stream.read(bytes),
            Self::Zstd(stream) => stream.read(bytes),
        }
    }
}

/// Java decodes for its own codec, so those bytes pass unchanged.
pub fn decoder<R: Read>(codec: Codec, stored: R) -> Result<Decoder<R>> {
    if let (Codec::Snappy { reader_buffer } | Codec::Lz4 { reader_buffer }, Some(codec)) =
        (codec, RawCodec::of(codec))
    {
        return Ok(Decoder::Blocks(Box::new(BlockReader::new(stored, codec, reader_buffer))));
    }
    started(move || {
        Ok(match codec {
            Codec::Zlib { .. } => Decoder::Zlib(Box::new(ZlibDecoder::new(stored))),
            Codec::Gzip { .. } => Decoder::Gzip(Box::new(MultiGzDecoder::new(stored))),
            Codec::Bzip2 { .. } => Decoder::Bzip2(Box::new(MultiBzDecoder::new(stored))),
            Codec::Zstd { level } => {
                let mut zstd = zstd::Decoder::new(stored).map_err(Error::system("decompress"))?;
                let window_bits = if level > LAST_USUAL_ZSTD_LEVEL { 27 } else { 23 };
                zstd.window_log_max(window_bits).map_err(Error::system("decompress"))?;
                Decoder::Zstd(Box::new(zstd))
            }
            _ => Decoder::Plain(stored),
        })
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
