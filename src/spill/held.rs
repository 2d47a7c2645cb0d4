//! A run in memory. It needs no sort entries, so it is smaller than the same records in stock's buffer.

use std::collections::VecDeque;

use crate::error::Result;
use crate::stream::{Chunk, Sink, Source};
use crate::task::HeldBytes;

/// A sink until it is full, and then a source.
pub struct HeldRun {
    pub bytes: HeldBytes,
    /// The length and the number of records of each chunk that has not been read.
    chunks: VecDeque<(u32, u32)>,
    largest_chunk: usize,
    raw_size: u64,
}

impl HeldRun {
    pub fn new(room: HeldBytes) -> Self {
        Self { bytes: room, chunks: VecDeque::new(), largest_chunk: 0, raw_size: 0 }
    }

    /// The room for about `size` bytes of records of `partitions`, in chunks of `chunk`. Each chunk ends
    /// with the table of its sections.
    pub fn room_for(size: usize, partitions: usize, chunk: usize) -> usize {
        size + 8 * partitions + 16 * (size / chunk + 1)
    }

    pub(super) fn raw_size(&self) -> u64 {
        self.raw_size
    }

    pub(super) fn largest_chunk(&self) -> usize {
        self.largest_chunk
    }
}

impl Sink for HeldRun {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        self.raw_size += chunk.data.len() as u64;
        chunk.append_sections()?;
        self.bytes.push(&chunk.data)?;
        self.chunks.push_back((chunk.data.len() as u32, chunk.records as u32));
        self.largest_chunk = self.largest_chunk.max(chunk.data.len());
        chunk.clear();
        Ok(())
    }
}

impl Source for HeldRun {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        if let Some((len, records)) = self.chunks.pop_front() {
            self.bytes.pop(len as usize, &mut chunk.data)?;
            chunk.take_sections().expect("the sections that were appended");
            chunk.records = records.into();
        }
        Ok(())
    }
}
