//! A run in memory. It needs no sort entries, so it is smaller than the same records in stock's buffer.

use std::collections::VecDeque;
use std::ops::Range;

use crate::error::Result;
use crate::memory::ByteBuf;
use crate::stream::{Chunk, Sink, Source};

/// Room for the tables of sections of a small run.
const TABLE_ROOM: usize = 512;

/// A sink until it is full, and then a source.
pub struct HeldRun {
    bytes: ByteBuf,
    /// The place and the number of records of each that has not been read.
    chunks: VecDeque<(Range<usize>, u64)>,
}

impl HeldRun {
    /// Makes room for about `size` bytes.
    pub fn new(size: usize) -> Result<Self> {
        Ok(Self { bytes: ByteBuf::with_capacity(size + TABLE_ROOM)?, chunks: VecDeque::new() })
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Gives back the room that it has not used.
    pub fn shrink(&mut self) -> Result<()> {
        self.bytes.shrink()
    }

    pub(super) fn largest_chunk(&self) -> usize {
        self.chunks.iter().map(|(place, _)| place.len()).max().unwrap_or(0)
    }
}

impl Sink for HeldRun {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        chunk.append_sections()?;
        let place = self.size()..self.size() + chunk.data.len();
        self.bytes.extend(&chunk.data)?;
        self.chunks.push_back((place, chunk.records));
        chunk.clear();
        Ok(())
    }
}

impl Source for HeldRun {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        if let Some((place, records)) = self.chunks.pop_front() {
            chunk.data.extend(&self.bytes[place])?;
            chunk.take_sections().expect("the sections that were appended");
            chunk.records = records;
        }
        Ok(())
    }
}
