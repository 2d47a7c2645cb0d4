//! The spill format, private to one task: a sequence of frames, each one chunk.
//!
//! A merge visits partitions in order, so it reads each spill from start to end and needs no index.
//! A spill is cut into several files, and each is deleted once it has been read. The output then
//! takes over the spills' disk space and page cache as it grows.

use std::collections::VecDeque;
use std::ops::Range;

use byteorder::{ByteOrder, LE};

use super::file::OwnedPath;
use crate::codec::{Packing, SpillKey};
use crate::config::{Cipher, Codec, Combine, Config, OrderSource};
use crate::error::Result;

/// How a task stores its frames.
pub struct SpillFormat {
    pub(super) packing: Option<Packing>,
    pub(super) key: Option<SpillKey>,
    /// The first partition of the upper half, if the halves may be merged apart. No file has both.
    pub middle: Option<u32>,
}

impl SpillFormat {
    pub fn new(config: &Config) -> Result<Self> {
        let encrypted = !matches!(config.cipher, Cipher::None);
        let key = encrypted.then(SpillKey::random).transpose()?;
        // Only then does the size of the records tell where the upper half starts in the output.
        let keeps_size =
            !encrypted && config.codec == Codec::None && config.combine == Combine::None;
        let middle =
            (keeps_size && config.order_source != OrderSource::Host && config.partitions > 1)
                .then_some(config.partitions / 2);
        Ok(Self { packing: Packing::for_output_codec(config.codec), key, middle })
    }
}

/// A finished spill. Dropping it deletes its files.
pub struct Run {
    pub(super) files: VecDeque<SpillFile>,
    pub(super) number: usize,
    pub(super) largest: FrameSize,
    /// Of the records in the lower half of the partitions.
    pub lower_bytes: u64,
}

pub(super) struct SpillFile {
    pub path: OwnedPath,
    pub size: u64,
    pub frames: Range<u64>,
    pub is_upper: bool,
}

impl Run {
    pub(super) fn empty(number: usize) -> Self {
        Self { files: VecDeque::new(), number, largest: FrameSize::default(), lower_bytes: 0 }
    }

    pub fn stored_size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    pub fn split_off_upper(&mut self) -> Self {
        let files = self.files.split_off(self.files.partition_point(|file| !file.is_upper));
        Self { files, lower_bytes: 0, ..*self }
    }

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
