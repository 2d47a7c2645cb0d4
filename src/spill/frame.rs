//! The spill format, private to one task: a sequence of frames, read once from start to end. A frame
//! has its stored length, its raw length and a CRC32, as little-endian words, and then its stored bytes.
//!
//! A spill is cut into several files, and each is deleted once it has been read. The output then
//! takes over the spills' disk space and page cache as it grows.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use byteorder::{ByteOrder, LE};

use crate::file::OwnedPath;

/// Frames on disk. Dropping them deletes the files that hold no others.
pub struct Frames {
    pub(super) extents: VecDeque<Extent>,
    /// Unique within the task.
    pub(super) number: usize,
    pub(super) largest: FrameSize,
}

/// Consecutive frames in one file.
#[derive(Clone)]
pub(super) struct Extent {
    pub file: Arc<OwnedPath>,
    pub bytes: Range<u64>,
    pub frames: Range<u64>,
}

impl Frames {
    pub fn stored_size(&self) -> u64 {
        self.extents.iter().map(|extent| extent.bytes.end - extent.bytes.start).sum()
    }
}

/// A frame is compressed if it is stored in fewer bytes than it has.
#[derive(Clone, Copy, Default)]
pub struct FrameSize {
    pub stored: usize,
    pub raw: usize,
}

pub type Header = [u8; 12];

impl FrameSize {
    pub fn max(self, other: Self) -> Self {
        Self { stored: self.stored.max(other.stored), raw: self.raw.max(other.raw) }
    }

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
