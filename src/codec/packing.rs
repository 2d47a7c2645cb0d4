//! How spills are compressed: by the fastest codec whose ratio is close to the job's own.

use super::block::compress_lz4;
use super::failure;
use crate::config::Codec;
use crate::error::Result;
use crate::memory::Block;

#[derive(Clone, Copy)]
pub enum Packing {
    Lz4,
    Zstd,
}

impl Packing {
    pub fn for_output_codec(codec: Codec) -> Option<Self> {
        match codec {
            Codec::None => None,
            Codec::Snappy { .. } | Codec::Lz4 { .. } => Some(Self::Lz4),
            _ => Some(Self::Zstd),
        }
    }

    /// Whether `packed` decompresses to exactly the length of `raw`.
    pub fn unpack(self, packed: &[u8], raw: &mut [u8]) -> bool {
        let len = match self {
            Self::Lz4 => lz4_flex::block::decompress_into(packed, raw).ok(),
            Self::Zstd => zstd::zstd_safe::decompress(raw, packed).ok(),
        };
        len == Some(raw.len())
    }
}

pub enum Packer {
    Lz4,
    Zstd(zstd::bulk::Compressor<'static>),
}

impl Packer {
    pub fn new(packing: Packing) -> Result<Self> {
        match packing {
            Packing::Lz4 => Ok(Self::Lz4),
            Packing::Zstd => zstd::bulk::Compressor::new(1).map(Self::Zstd).map_err(failure),
        }
    }

    /// Replaces the contents of `packed`.
    pub fn pack(&mut self, raw: &[u8], packed: &mut Block) -> Result<()> {
        match self {
            Self::Lz4 => compress_lz4(raw, packed),
            Self::Zstd(compressor) => {
                packed.resize(zstd::zstd_safe::compress_bound(raw.len()))?;
                let len = compressor.compress_to_buffer(raw, &mut packed[..]).map_err(failure)?;
                packed.resize(len)
            }
        }
    }
}
