//! Codecs and ciphers from libraries, in the framing that Hadoop's readers expect.

mod block;
mod block_reader;
mod cipher;
mod decode;
mod raw;
mod stream;

pub use block::BlockStream;
pub use cipher::{SpillKey, random};
pub use decode::{Decoder, decoder, decoding_error};
pub use raw::RawCodec;
pub use stream::started;

use crate::error::Result;
use crate::task::Codec;

/// A codec or cipher, applied to one segment after another. Each call appends to `out`.
pub trait Filter: Send {
    /// Starts a segment at `offset` in the file.
    fn begin(&mut self, offset: u64, out: &mut Vec<u8>) -> Result<()>;

    fn write(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<()>;

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()>;
}

/// `None` without a codec, and for one that runs in Java.
pub fn encoder(codec: Codec) -> Result<Option<Box<dyn Filter>>> {
    Ok(Some(match codec {
        Codec::None | Codec::Java => return Ok(None),
        Codec::Zlib { level } => Box::new(stream::Deflate::zlib(level)?),
        Codec::Gzip { level } => Box::new(stream::Deflate::gzip(level)?),
        Codec::Snappy { .. } | Codec::Lz4 { .. } => {
            return Ok(BlockStream::of(codec)?.map(|stream| Box::new(stream) as _));
        }
        Codec::Bzip2 { block_size, work_factor } => {
            Box::new(stream::Bzip2::new(block_size, work_factor))
        }
        Codec::Zstd { level } => Box::new(stream::Zstd::new(level)?),
    }))
}

pub fn failure(cause: impl ToString) -> crate::error::Error {
    crate::error::Error::system("compress")(std::io::Error::other(cause.to_string()))
}
