//! Snappy and LZ4 without any framing.

use super::failure;
use crate::error::Result;
use crate::memory::ByteBuf;
use crate::task::Codec;

pub enum RawCodec {
    Snappy(Box<snap::raw::Encoder>),
    Lz4,
}

impl RawCodec {
    /// `None` for the other codecs.
    pub fn of(codec: Codec) -> Option<Self> {
        match codec {
            Codec::Snappy { .. } => Some(Self::Snappy(Box::new(snap::raw::Encoder::new()))),
            Codec::Lz4 { .. } => Some(Self::Lz4),
            _ => None,
        }
    }

    /// Replaces the contents of `compressed`.
    pub fn compress(&mut self, raw: &[u8], compressed: &mut ByteBuf) -> Result<()> {
        let len = match self {
            Self::Snappy(encoder) => {
                compressed.resize(snap::raw::max_compress_len(raw.len()))?;
                encoder.compress(raw, compressed).map_err(failure)?
            }
            Self::Lz4 => {
                compressed.resize(lz4_flex::block::get_maximum_output_size(raw.len()))?;
                lz4_flex::block::compress_into(raw, compressed).map_err(failure)?
            }
        };
        compressed.resize(len)
    }

    /// Returns how much of `raw` it has filled, or `None` if the block is malformed or too long.
    pub fn decompress(&self, compressed: &[u8], raw: &mut [u8]) -> Option<usize> {
        match self {
            Self::Snappy(_) => snap::raw::Decoder::new().decompress(compressed, raw).ok(),
            Self::Lz4 => lz4_flex::block::decompress_into(compressed, raw).ok(),
        }
    }
}
