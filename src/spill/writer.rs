//! Writes frames: add them, then finish, or drop to abandon their files.

use std::collections::VecDeque;
use std::mem;

use super::compressed_frame::reuse;
use super::compression::FrameCodec;
use super::frame::{Extent, FrameSize, Frames};
use super::{NewSpill, SpillStore};
use crate::error::Result;
use crate::file::TaskFile;
use crate::memory::ByteBuf;
use crate::stream::Chunk;

pub struct FrameWriter<'a> {
    store: &'a SpillStore,
    /// Where further files come from, and the size at which a file is full. Without it there is one file.
    spill: Option<(&'a NewSpill, u64)>,
    file: TaskFile,
    /// What this writer has put in that file, before compression.
    in_file: u64,
    written: Frames,
    count: u64,
    codec: FrameCodec,
    compressed: ByteBuf,
}

impl<'a> FrameWriter<'a> {
    /// Starts the frames of about `size` bytes.
    pub fn new(spill: &'a NewSpill, size: u64) -> Result<Self> {
        let file = spill.store.reopen_small()?.map_or_else(|| spill.create_file(), Ok)?;
        Ok(Self {
            spill: Some((spill, spill.file_size(size))),
            ..Self::in_file(&spill.store, file)?
        })
    }

    pub fn in_file(store: &'a SpillStore, file: TaskFile) -> Result<Self> {
        let number = store.next_writer();
        Ok(Self {
            store,
            spill: None,
            file,
            in_file: 0,
            written: Frames { extents: VecDeque::new(), number, largest: FrameSize::default() },
            count: 0,
            codec: FrameCodec::new(store.settings.codec, store.settings.raw_allowance)?,
            compressed: ByteBuf::default(),
        })
    }

    /// Encrypting may change `raw`.
    pub fn write(&mut self, raw: &mut [u8]) -> Result<()> {
        let is_compressed = self.codec.compress(raw, &mut self.compressed)?;
        self.write_frame(raw, is_compressed)
    }

    /// Writes the records and their sections, after which the chunk must be cleared.
    pub fn write_chunk(&mut self, chunk: &mut Chunk) -> Result<()> {
        let records = chunk.data.len();
        chunk.append_sections()?;
        if reuse(&chunk.received, &chunk.data, records, &mut self.compressed)? {
            return self.write_frame(&mut chunk.data, true);
        }
        self.write(&mut chunk.data)
    }

    fn write_frame(&mut self, raw: &mut [u8], is_compressed: bool) -> Result<()> {
        if let Some((spill, _)) = self.spill.filter(|&(_, file_size)| self.in_file >= file_size) {
            mem::replace(&mut self.file, spill.create_file()?).close()?;
            self.in_file = 0;
        }
        let (run, frame, start, raw_len) =
            (&mut self.written, self.count, self.file.len(), raw.len());
        let stored = if is_compressed { &mut self.compressed } else { raw };
        if let Some(key) = &self.store.key {
            key.apply(run.number, frame, stored);
        }
        let size = FrameSize { stored: stored.len(), raw: raw_len };
        self.file.write(&size.header(run.number, frame, stored))?;
        self.file.write(stored)?;

        self.count += 1;
        run.largest = run.largest.max(size);
        let (bytes, frames) = (start..self.file.len(), frame..self.count);
        match run.extents.back_mut().filter(|_| self.in_file > 0) {
            Some(last) => (last.bytes.end, last.frames.end) = (bytes.end, frames.end),
            None => run.extents.push_back(Extent { file: self.file.path().clone(), bytes, frames }),
        }
        self.in_file += raw_len as u64;
        Ok(())
    }

    pub fn finish(self) -> Result<Frames> {
        self.store.close_file(self.file, self.written.stored_size())?;
        self.store.task.monitor.tick()?;
        Ok(self.written)
    }
}
