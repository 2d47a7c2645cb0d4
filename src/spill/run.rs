//! A run: sorted records that wait for a merge. On disk, each of its frames is one chunk.

use std::sync::Arc;

use super::frame::Frames;
use super::reader::FrameReader;
use super::writer::FrameWriter;
use super::{ForeignRun, HeldRun, LargeValues, NewSpill, SpillStore};
use crate::error::Result;
use crate::record::repeats::Unfolder;
use crate::stream::{Chunk, Folder, Sink, Source, WORTH_SHARING, write_behind};
use crate::task::{Codec, Phase};

pub enum Run {
    Spilled(SpilledRun),
    Held(HeldRun),
    Foreign(ForeignRun),
}

pub struct SpilledRun {
    frames: Frames,
    store: Arc<SpillStore>,
    raw_size: u64,
    /// The size of the largest chunk that has been folded, as it was before. It is 0 if there is none.
    largest_folded: usize,
}

impl Run {
    /// The bytes that it takes on disk or in memory.
    pub fn stored_size(&self) -> u64 {
        match self {
            Self::Spilled(spilled) => spilled.frames.stored_size(),
            Self::Held(held) => held.bytes.len() as u64,
            Self::Foreign(foreign) => foreign.stored_size,
        }
    }

    /// The size of its records, with stubs for their large values.
    pub fn raw_size(&self) -> u64 {
        match self {
            Self::Spilled(spilled) => spilled.raw_size,
            Self::Held(held) => held.raw_size(),
            Self::Foreign(foreign) => foreign.raw_size,
        }
    }

    pub fn largest_chunk(&self) -> usize {
        match self {
            Self::Spilled(spilled) => spilled.frames.largest.raw.max(spilled.largest_folded),
            Self::Held(held) => held.largest_chunk(),
            Self::Foreign(foreign) => foreign.largest_chunk,
        }
    }

    /// What a reader of this run holds at most.
    pub fn reader_memory(&self) -> usize {
        let decoder = if let Self::Foreign(foreign) = self { foreign.decoder_memory } else { 0 };
        // A `ByteBuf` grows by a quarter.
        (self.largest_chunk() / 4 * 5).max(decoder)
    }

    pub fn into_source(self, large_values: &Arc<LargeValues>) -> Result<Box<dyn Source>> {
        Ok(match self {
            Self::Spilled(SpilledRun { frames, store, largest_folded, .. }) => {
                let frames = FrameReader::new(frames, store.clone());
                let unfolder = (largest_folded > 0).then(Unfolder::default);
                Box::new(RunReader { frames, store, unfolder })
            }
            Self::Held(held) => Box::new(held),
            Self::Foreign(run) => run.records.open(run.chunk, Some(large_values.clone()))?,
        })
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
        let mut writer = RunWriter {
            frames: FrameWriter::new(self, size)?,
            store: &self.store,
            folder: Folder::default(),
            records: 0,
            raw_size: 0,
            largest_folded: 0,
        };
        produce(&mut writer)?;
        let RunWriter { frames, records, raw_size, largest_folded, .. } = writer;
        let (frames, store) = (frames.finish()?, self.store.clone());
        Ok((Run::Spilled(SpilledRun { frames, store, raw_size, largest_folded }), records))
    }
}

struct RunReader {
    frames: FrameReader,
    store: Arc<SpillStore>,
    /// Only a run with a folded chunk has one.
    unfolder: Option<Unfolder>,
}

impl Source for RunReader {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let has_read =
            self.frames.read_with(chunk, |chunk| &mut chunk.data, Chunk::take_sections)?;
        if let (true, Some(unfolder)) = (has_read, &mut self.unfolder) {
            let mut scratch = self.store.take_scratch();
            chunk.unfold(unfolder, &mut scratch)?;
            self.store.keep_scratch(scratch);
        }
        Ok(())
    }
}

struct RunWriter<'a> {
    frames: FrameWriter<'a>,
    store: &'a SpillStore,
    folder: Folder,
    records: u64,
    raw_size: u64,
    largest_folded: usize,
}

impl Sink for RunWriter<'_> {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        let _timer = self.store.task.monitor.time(Phase::Writing);
        let size = chunk.data.len();
        self.raw_size += size as u64;
        self.records += chunk.records;
        // Unfolding costs a copy, which a few repeats do not repay.
        if self.store.settings.folds_keys && self.folder.fold(chunk, size / 4 * 3, |_| Ok(true))? {
            self.largest_folded = self.largest_folded.max(size);
        }
        self.frames.write_chunk(chunk)?;
        chunk.clear();
        Ok(())
    }
}
