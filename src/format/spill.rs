//! The spill format, private to one task: a sequence of frames, each one chunk.
//!
//! A merge visits partitions in order, so it reads each spill from start to end and needs no index.

use byteorder::{ByteOrder, LE};

use super::file::OwnedPath;
use crate::codec::{Packing, SpillKey};
use crate::config::{Cipher, Config};
use crate::error::Result;

/// How a task stores its frames.
pub struct SpillFormat {
    pub(super) packing: Option<Packing>,
    pub(super) key: Option<SpillKey>,
}

impl SpillFormat {
    pub fn new(config: &Config) -> Result<Self> {
        let encrypted = !matches!(config.cipher, Cipher::None);
        let key = encrypted.then(SpillKey::random).transpose()?;
        Ok(Self { packing: Packing::for_output_codec(config.codec), key })
    }
}

/// A finished spill. Dropping it deletes the file.
pub struct Run {
    pub(super) path: OwnedPath,
    pub(super) number: usize,
    pub(super) frames: u64,
    pub(super) largest: FrameSize,
    pub file_size: u64,
}

impl Run {
    pub fn largest_frame(&self) -> usize {
        self.largest.raw
    }

    /// What a reader of this run holds at most.
    pub fn reader_memory(&self, format: &SpillFormat) -> usize {
        let packed = if format.packing.is_some() { self.largest.stored } else { 0 };
        // A `Block` grows by a quarter.
        (self.largest.raw + packed) / 4 * 5
    }
}

/// A frame is packed if it is stored in fewer bytes than it has.
#[derive(Clone, Copy, Default)]
pub(super) struct FrameSize {
    pub stored: usize,
    pub raw: usize,
}

pub(super) type Header = [u8; 12];

impl FrameSize {
    pub fn read(header: &Header) -> Self {
        Self { stored: LE::read_u32(header) as usize, raw: LE::read_u32(&header[4..]) as usize }
    }

    /// The header of a frame. Its checksum covers the frame's place, so that none can move.
    pub fn header(self, run: usize, frame: u64, stored: &[u8]) -> Header {
        let mut header = Header::default();
        LE::write_u32_into(&[self.stored as u32, self.raw as u32], &mut header[..8]);
        let mut checksum = crc32fast::Hasher::new();
        for part in [&run.to_le_bytes()[..], &frame.to_le_bytes(), &header[..8], stored] {
            checksum.update(part);
        }
        LE::write_u32(&mut header[8..], checksum.finalize());
        header
    }
}
