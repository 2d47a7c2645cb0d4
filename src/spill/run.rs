//! A run: sorted records that wait for a merge. On disk, each of its frames is one chunk.

use std::sync::Arc;

use super::frame::Frames;
use super::reader::FrameReader;
use super::writer::{FIRST_UPPER_FRAME, FrameWriter};
use super::{HeldRun, SpillStore};
use crate::config::Codec;
use crate::error::Result;
use crate::host::Phase;
use crate::stream::{Chunk, Sink, Source, write_through};

pub enum Run {
    Spilled(Spill),
    Held(HeldRun),
}

impl Run {
    /// The bytes that it takes on disk or in memory.
    pub fn stored_size(&self) -> u64 {
        match self {
            Self::Spilled(spill) => spill.frames.stored_size(),
            Self::Held(held) => held.bytes.len() as u64,
        }
    }

    /// About the size of its records, in a task whose merge has no halves.
    pub fn raw_size(&self) -> u64 {
        match self {
            Self::Spilled(spill) => spill.lower_bytes,
            _ => self.stored_size(),
        }
    }

    pub fn largest_chunk(&self) -> usize {
        match self {
            Self::Spilled(spill) => spill.frames.largest.raw,
            Self::Held(held) => held.largest_chunk(),
        }
    }

    /// What a reader of this run holds at most.
    pub fn reader_memory(&self) -> usize {
        // A `ByteBuf` grows by a quarter.
        self.largest_chunk() / 4 * 5
    }

    pub fn into_source(self) -> Box<dyn Source> {
        match self {
            Self::Spilled(spill) => Box::new(FrameReader::new(spill.frames, spill.store)),
            Self::Held(held) => Box::new(held),
        }
    }
}

/// A run on disk.
pub struct Spill {
    frames: Frames,
    store: Arc<SpillStore>,
    /// The size of the records in the lower half of the partitions; of all, if there are no halves.
    pub lower_bytes: u64,
    /// The number of the first frame of the upper half.
    upper_start: Option<u64>,
}

impl Spill {
    /// Stores the about `size` bytes of records that `produce` writes.
    pub fn write(
        store: &Arc<SpillStore>,
        size: u64,
        produce: impl FnOnce(&mut dyn Sink) -> Result<()>,
    ) -> Result<Run> {
        let (run, records) = Self::write_uncounted(store, size, |writer| {
            // Plain bytes are written about as fast as they are handed to another core.
            if store.settings.codec == Codec::None && !store.settings.is_encrypted {
                return produce(writer);
            }
            write_through(writer, None, size, &store.monitor, produce)
        })?;
        store.monitor.count(|work| work.records_written += records);
        store.monitor.tick().map(|()| run)
    }

    /// Like `write`, on this thread alone, for a run that may yet be dropped. Returns the number of
    /// records too.
    pub fn write_uncounted(
        store: &Arc<SpillStore>,
        size: u64,
        produce: impl FnOnce(&mut dyn Sink) -> Result<()>,
    ) -> Result<(Run, u64)> {
        let mut writer = SpillWriter::new(FrameWriter::new(store, size)?, store);
        produce(&mut writer)?;
        let SpillWriter { frames, records, lower_bytes, upper_start, .. } = writer;
        let spill =
            Self { frames: frames.finish()?, store: store.clone(), lower_bytes, upper_start };
        Ok((Run::Spilled(spill), records))
    }

    /// Like `write`, but `produce` gets a sink for each half of the partitions, and may fill both at once.
    pub fn write_halves(
        store: &Arc<SpillStore>,
        size: u64,
        produce: impl FnOnce(&mut dyn Sink, &mut dyn Sink) -> Result<()>,
    ) -> Result<Run> {
        let mut lower = SpillWriter::new(FrameWriter::new(store, size)?, store);
        let upper_start = Some(FIRST_UPPER_FRAME);
        let mut upper =
            SpillWriter { upper_start, ..SpillWriter::new(lower.frames.split_off_upper()?, store) };
        produce(&mut lower, &mut upper)?;
        store.monitor.count(|work| work.records_written += lower.records + upper.records);
        let (frames, lower_bytes) = (lower.frames.join(upper.frames)?, lower.lower_bytes);
        Ok(Run::Spilled(Self { frames, store: store.clone(), lower_bytes, upper_start }))
    }

    pub fn split_off_upper(&mut self) -> Self {
        let frames = self.frames.split_off(self.upper_start.unwrap_or(u64::MAX));
        Self { frames, store: self.store.clone(), lower_bytes: 0, upper_start: None }
    }
}

impl Source for FrameReader {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        self.read_with(chunk, |chunk| &mut chunk.data, Chunk::take_sections).map(drop)
    }
}

struct SpillWriter<'a> {
    frames: FrameWriter<'a>,
    store: &'a SpillStore,
    records: u64,
    lower_bytes: u64,
    upper_start: Option<u64>,
}

impl<'a> SpillWriter<'a> {
    fn new(frames: FrameWriter<'a>, store: &'a SpillStore) -> Self {
        Self { frames, store, records: 0, lower_bytes: 0, upper_start: None }
    }

    fn write_frame(&mut self, chunk: &mut Chunk, is_upper: bool) -> Result<()> {
        if !is_upper {
            self.lower_bytes += chunk.data.len() as u64;
        } else if self.upper_start.is_none() {
            self.upper_start = Some(self.frames.cut());
        }
        self.frames.write_chunk(chunk)
    }
}

impl Sink for SpillWriter<'_> {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        let _timer = self.store.monitor.time(Phase::Writing);
        let middle = self.store.settings.middle.unwrap_or(u32::MAX);
        match chunk.sections.partition_point(|section| section.partition < middle) {
            lower if lower == chunk.sections.len() => self.write_frame(chunk, false)?,
            0 => self.write_frame(chunk, true)?,
            lower => {
                self.write_frame(&mut chunk.take_first(lower)?, false)?;
                self.write_frame(chunk, true)?;
            }
        }
        self.records += chunk.records;
        chunk.clear();
        Ok(())
    }
}
