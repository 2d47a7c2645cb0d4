//! Codecs and ciphers from libraries, in the framing that Hadoop's readers expect.

mod block;
mod block_reader;
mod cipher;
mod decode;
mod decode_ahead;
mod raw;
mod stored_blocks;
mod stream;

pub use block::BlockStream;
pub use cipher::{SpillKey, random};
pub use decode::{Decoder, decoder, decoding_error};
pub use decode_ahead::DECOMPRESSED_FOR_READER;
pub use raw::RawCodec;
pub use stream::started;

use crate::config::{Cipher, Codec};
use crate::error::Result;
use crate::host::{Filter, FilterKind, Filters};

pub fn output_codec(codec: Codec, host: &dyn Filters) -> Result<Option<Box<dyn Filter + '_>>> {
    Ok(Some(match codec {
        Codec::None => return Ok(None),
        Codec::Zlib { level } => Box::new(stream::Deflate::zlib(level)?),
        Codec::Gzip { level } => Box::new(stream::Deflate::gzip(level)?),
        Codec::Snappy { .. } | Codec::Lz4 { .. } => {
            return Ok(BlockStream::of(codec)?.map(|stream| Box::new(stream) as _));
        }
        Codec::Bzip2 { block_size, work_factor } => {
            Box::new(stream::Bzip2::new(block_size, work_factor))
        }
        Codec::Zstd { level } => Box::new(stream::Zstd::new(level)?),
        Codec::Host => host.filter(FilterKind::Codec),
    }))
}

pub fn output_cipher<'a>(
    cipher: &'a Cipher,
    host: &'a dyn Filters,
) -> Option<Box<dyn Filter + 'a>> {
    match cipher {
        Cipher::None => None,
        Cipher::Aes { key } => Some(Box::new(cipher::AesSegments::new(key))),
        Cipher::Host => Some(host.filter(FilterKind::Cipher)),
    }
}

pub fn failure(cause: impl ToString) -> crate::error::Error {
    crate::error::Error::system("compress")(std::io::Error::other(cause.to_string()))
}
