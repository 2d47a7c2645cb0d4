//! How spills are compressed: by a fast codec whose ratio is close to the job's own, and only as
//! far as it takes to stay within 1.5 times stock's disk.

use super::compressed_frame::append_around;
use crate::codec::{RawCodec, failure, started};
use crate::error::Result;
use crate::memory::ByteBuf;
use crate::task::Codec;

/// Smaller frames compress worse than stock's blocks, which would use the allowance up.
const LEAST_RAW_FRAME: usize = 48 << 10;

/// At least one frame in this many is compressed, to keep the estimate current.
const SAMPLE_EVERY: u64 = 16;

pub enum FrameCodec {
    Uncompressed,
    Fast(RawCodec, RawShare),
    Zstd(zstd::bulk::Compressor<'static>),
}

impl FrameCodec {
    pub fn new(codec: Codec, allowance: f64) -> Result<Self> {
        let level = match (codec, RawCodec::of(codec)) {
            (Codec::None, _) => return Ok(Self::Uncompressed),
            (_, Some(fast)) => {
                return Ok(Self::Fast(fast, RawShare { allowance, ..RawShare::default() }));
            }
            // Level 1 leaves up to twice BZip2's bytes, and this level is still far faster than it.
            (Codec::Bzip2 { .. }, _) => 7,
            (Codec::Zstd { level }, _) => level.clamp(1, 7),
            _ => 1,
        };
        started(|| zstd::bulk::Compressor::new(level))?.map(Self::Zstd).map_err(failure)
    }

    /// Returns whether to store `compressed`, which is then shorter than `raw`.
    pub fn compress(&mut self, raw: &[u8], compressed: &mut ByteBuf) -> Result<bool> {
        match self {
            Self::Uncompressed => return Ok(false),
            Self::Fast(codec, share) => {
                if share.takes(raw.len()) {
                    return Ok(false);
                }
                codec.compress(raw, compressed)?;
                share.sample(raw.len(), compressed.len().min(raw.len()));
            }
            Self::Zstd(zstd) => {
                compressed.resize(zstd::zstd_safe::compress_bound(raw.len()))?;
                let len = zstd.compress_to_buffer(raw, &mut compressed[..]).map_err(failure)?;
                compressed.resize(len)?;
            }
        }
        append_around(&[], raw.len(), &[], compressed)?;
        Ok(compressed.len() < raw.len())
    }
}

/// Decides which frames of one spill stay raw. Snappy and LZ4 cost several times what writing the
/// bytes they save would.
#[derive(Default)]
pub struct RawShare {
    allowance: f64,
    raw_in_a_row: u64,
    all: Ratio,
    sampled: Ratio,
}

impl RawShare {
    fn takes(&mut self, len: usize) -> bool {
        let if_raw = self.all.with(len, len);
        self.raw_in_a_row += 1;
        let stays_raw = len >= LEAST_RAW_FRAME
            && self.sampled.raw > 0.0
            && self.raw_in_a_row < SAMPLE_EVERY
            && if_raw.value() <= self.allowance * self.sampled.value();
        if stays_raw {
            self.all = if_raw;
        }
        stays_raw
    }

    fn sample(&mut self, raw: usize, stored: usize) {
        (self.all, self.sampled) = (self.all.with(raw, stored), self.sampled.with(raw, stored));
        self.raw_in_a_row = 0;
    }
}

#[derive(Default)]
struct Ratio {
    raw: f64,
    stored: f64,
}

impl Ratio {
    fn with(&self, raw: usize, stored: usize) -> Self {
        Self { raw: self.raw + raw as f64, stored: self.stored + stored as f64 }
    }

    fn value(&self) -> f64 {
        self.stored / self.raw
    }
}
