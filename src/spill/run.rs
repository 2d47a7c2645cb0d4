//! A run: sorted records that wait for a merge. On disk, each of its frames is one chunk.

use std::sync::Arc;

use super::frame::Frames;
use super::reader::FrameReader;
use super::writer::FrameWriter;
use super::{HeldRun, NewSpill, SpillStore};
use crate::error::Result;
use crate::stream::{Chunk, Sink, Source, WORTH_SHARING, write_behind};
use crate::task::{Codec, Monitor, Phase};

pub enum Run {
    Spilled(SpilledRun),
    Held(HeldRun),
}

pub struct SpilledRun {
    frames: Frames,
    store: Arc<SpillStore>,
    raw_size: u64,
}

impl Run {
    /// The bytes that it takes on disk or in memory.
    pub fn stored_size(&self) -> u64 {
        match self {
            Self::Spilled(spilled) => spilled.frames.stored_size(),
            Self::Held(held) => held.bytes.len() as u64,
        }
    }

    /// The size of its records, with stubs for their large values.
    pub fn raw_size(&self) -> u64 {
        match self {
            Self::Spilled(spilled) => spilled.raw_size,
            Self::Held(held) => held.raw_size(),
        }
    }

    pub fn largest_chunk(&self) -> usize {
        match self {
            Self::Spilled(spilled) => spilled.frames.largest.raw,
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
            Self::Spilled(spilled) => Box::new(FrameReader::new(spilled.frames, spilled.store)),
            Self::Held(held) => Box::new(held),
        }
    }
}

impl NewSpill {
    /// Stores the about `size` bytes of records that `produce` writes. If that `is_alone`, no other run
    /// keeps the workers busy, and one of them may compress and encrypt.
    pub fn write(
        &self,
        size: u64,
        is_alone: bool,
        produce: impl FnOnce(&mut dyn Sink) -> Result<()>,
    ) -> Result<Run> {
        let SpillStore { settings, task, .. } = &*self.store;
        // Plain bytes are written about as fast as they are handed to another core.
        let is_plain = settings.codec == Codec::None && !settings.is_encrypted;
        let (run, records) = self.write_uncounted(size, |writer| {
            if is_plain || !is_alone || size < WORTH_SHARING {
                produce(writer)
            } else {
                write_behind(writer, &task.workers, produce)
            }
        })?;
        task.monitor.count(|work| work.records_written += records);
        task.monitor.tick().map(|()| run)
    }

    /// Like `write`, on this thread alone, for a run that may yet be dropped. Returns the number of
    /// records too.
    pub fn write_uncounted(
        &self,
        size: u64,
        produce: impl FnOnce(&mut dyn Sink) -> Result<()>,
    ) -> Result<(Run, u64)> {
        let (frames, monitor) = (FrameWriter::new(self, size)?, &self.store.task.monitor);
        let mut writer = RunWriter { frames, monitor, records: 0, raw_size: 0 };
        produce(&mut writer)?;
        let RunWriter { frames, records, raw_size, .. } = writer;
        let spilled = SpilledRun { frames: frames.finish()?, store: self.store.clone(), raw_size };
        Ok((Run::Spilled(spilled), records))
    }
}

impl Source for FrameReader {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        self.read_with(chunk, |chunk| &mut chunk.data, Chunk::take_sections).map(drop)
    }
}

struct RunWriter<'a> {
    frames: FrameWriter<'a>,
    monitor: &'a Monitor,
    records: u64,
    raw_size: u64,
}

impl Sink for RunWriter<'_> {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        let _timer = self.monitor.time(Phase::Writing);
        self.raw_size += chunk.data.len() as u64;
        self.records += chunk.records;
        self.frames.write_chunk(chunk)?;
        chunk.clear();
        Ok(())
    }
}
