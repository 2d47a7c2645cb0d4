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

/// LZ4 costs several times what writing the bytes it saves would. So frames stay raw while the spill
/// is within this multiple of its size with all of them packed. The output takes the spills'
/// place as it grows, where stock holds both at once.
const LZ4_ALLOWANCE: f64 = 2.5;

/// At least one frame in this many is packed, to keep that estimate current.
const SAMPLE_EVERY: u64 = 16;

pub struct Packer {
    /// `None` for LZ4.
    zstd: Option<zstd::bulk::Compressor<'static>>,
    raw_in_a_row: u64,
    all: Sizes,
    sampled: Sizes,
}

#[derive(Default)]
struct Sizes {
    raw: f64,
    stored: f64,
}

impl Sizes {
    fn with(&self, raw: usize, stored: usize) -> Self {
        Self { raw: self.raw + raw as f64, stored: self.stored + stored as f64 }
    }

    fn ratio(&self) -> f64 {
        self.stored / self.raw
    }
}

impl Packer {
    pub fn new(packing: Packing) -> Result<Self> {
        let zstd = match packing {
            Packing::Lz4 => None,
            Packing::Zstd => Some(zstd::bulk::Compressor::new(1).map_err(failure)?),
        };
        let (all, sampled) = Default::default();
        Ok(Self { zstd, raw_in_a_row: SAMPLE_EVERY, all, sampled })
    }

    /// Returns whether to store `packed`, which is then shorter than `raw`.
    pub fn pack(&mut self, raw: &[u8], packed: &mut Block) -> Result<bool> {
        if let Some(zstd) = &mut self.zstd {
            packed.resize(zstd::zstd_safe::compress_bound(raw.len()))?;
            let len = zstd.compress_to_buffer(raw, &mut packed[..]).map_err(failure)?;
            packed.resize(len)?;
            return Ok(len < raw.len());
        }
        let if_raw = self.all.with(raw.len(), raw.len());
        self.raw_in_a_row += 1;
        if self.raw_in_a_row < SAMPLE_EVERY
            && if_raw.ratio() <= LZ4_ALLOWANCE * self.sampled.ratio()
        {
            self.all = if_raw;
            return Ok(false);
        }
        compress_lz4(raw, packed)?;
        let stored = packed.len().min(raw.len());
        self.all = self.all.with(raw.len(), stored);
        (self.sampled, self.raw_in_a_row) = (self.sampled.with(raw.len(), stored), 0);
        Ok(stored < raw.len())
    }
}
