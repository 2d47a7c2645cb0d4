//! Writes a spill: add chunks, then finish, or drop to abandon the file.

use super::spill::FrameSize;
use super::{Chunk, Run, Sink, SpillFormat, TaskFile};
use crate::codec::Packer;
use crate::error::Result;
use crate::memory::Block;

pub struct SpillWriter<'a> {
    file: TaskFile<'a>,
    format: &'a SpillFormat,
    number: usize,
    frames: u64,
    largest: FrameSize,
    packer: Option<Packer>,
    packed: Block,
}

impl<'a> SpillWriter<'a> {
    pub fn new(file: TaskFile<'a>, format: &'a SpillFormat, number: usize) -> Result<Self> {
        let packer = format.packing.map(Packer::new).transpose()?;
        let (largest, packed) = Default::default();
        Ok(Self { file, format, number, frames: 0, largest, packer, packed })
    }

    pub fn finish(self) -> Result<Run> {
        let Self { file, number, frames, largest, .. } = self;
        Ok(Run { file_size: file.len(), path: file.close()?, number, frames, largest })
    }
}

impl Sink for SpillWriter<'_> {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        for section in &chunk.sections {
            chunk.data.extend(&section.partition.to_le_bytes())?;
            chunk.data.extend(&section.end.to_le_bytes())?;
        }
        chunk.data.extend(&(chunk.sections.len() as u32).to_le_bytes())?;

        let raw = chunk.data.len();
        let pack = |packer: &mut Packer| packer.pack(&chunk.data, &mut self.packed);
        let is_packed = self.packer.as_mut().map_or(Ok(false), pack)?;
        let stored = if is_packed { &mut self.packed } else { &mut chunk.data };
        if let Some(key) = &self.format.key {
            key.apply(self.number, self.frames, stored);
        }
        let size = FrameSize { stored: stored.len(), raw };
        self.file.write(&size.header(self.number, self.frames, stored))?;
        self.file.write(stored)?;

        self.frames += 1;
        self.largest.stored = self.largest.stored.max(size.stored);
        self.largest.raw = self.largest.raw.max(size.raw);
        self.file.count_records(chunk.records);
        chunk.clear();
        Ok(())
    }
}
