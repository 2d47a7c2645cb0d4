//! Writes a spill: add chunks, then finish, or drop to abandon its files.

use std::mem;
use std::ops::Range;

use super::spill::{FrameSize, SpillFile};
use super::{Chunk, Run, Sink, SpillFormat, TaskFile};
use crate::codec::Packer;
use crate::error::Result;
use crate::memory::Block;

pub struct SpillWriter<'a> {
    file: TaskFile<'a>,
    /// The next file begins once one has had this many bytes, before packing.
    file_size: u64,
    file_filled: u64,
    files_begun: usize,
    /// The numbers of the frames in `file`.
    frames: Range<u64>,
    is_upper: bool,
    run: Run,
    format: &'a SpillFormat,
    packer: Option<Packer>,
    packed: Block,
}

impl<'a> SpillWriter<'a> {
    pub fn new(
        file: TaskFile<'a>,
        file_size: u64,
        format: &'a SpillFormat,
        number: usize,
    ) -> Result<Self> {
        Ok(Self {
            file,
            file_size,
            file_filled: 0,
            files_begun: 1,
            frames: 0..0,
            is_upper: false,
            run: Run::empty(number),
            format,
            packer: format.packing.map(Packer::new).transpose()?,
            packed: Block::default(),
        })
    }

    pub fn finish(mut self) -> Result<Run> {
        let (size, frames, is_upper) = (self.file.len(), self.frames, self.is_upper);
        self.run.files.push_back(SpillFile { path: self.file.close()?, size, frames, is_upper });
        Ok(self.run)
    }

    fn begin_file(&mut self) -> Result<()> {
        let first = self.run.files.front().map_or(self.file.path(), |file| file.path.path());
        let mut path = first.as_os_str().to_owned();
        path.push(format!(".{}", self.files_begun));
        let next = self.file.create_alike(path.into())?;
        let full = mem::replace(&mut self.file, next);
        let (size, frames, is_upper) = (full.len(), self.frames.clone(), self.is_upper);
        self.run.files.push_back(SpillFile { path: full.close()?, size, frames, is_upper });
        (self.frames.start, self.file_filled) = (self.frames.end, 0);
        self.files_begun += 1;
        Ok(())
    }

    fn write_frame(&mut self, chunk: &mut Chunk, is_upper: bool) -> Result<()> {
        if !self.frames.is_empty()
            && (self.file_filled >= self.file_size || is_upper != self.is_upper)
        {
            self.begin_file()?;
        }
        self.is_upper = is_upper;
        self.run.lower_bytes += if is_upper { 0 } else { chunk.data.len() as u64 };
        for section in &chunk.sections {
            chunk.data.extend(&section.partition.to_le_bytes())?;
            chunk.data.extend(&section.end.to_le_bytes())?;
        }
        chunk.data.extend(&(chunk.sections.len() as u32).to_le_bytes())?;

        let (raw, run, frame) = (chunk.data.len(), &mut self.run, self.frames.end);
        let pack = |packer: &mut Packer| packer.pack(&chunk.data, &mut self.packed);
        let is_packed = self.packer.as_mut().map_or(Ok(false), pack)?;
        let stored = if is_packed { &mut self.packed } else { &mut chunk.data };
        if let Some(key) = &self.format.key {
            key.apply(run.number, frame, stored);
        }
        let size = FrameSize { stored: stored.len(), raw };
        self.file.write(&size.header(run.number, frame, stored))?;
        self.file.write(stored)?;

        self.frames.end += 1;
        self.file_filled += raw as u64;
        run.largest.stored = run.largest.stored.max(size.stored);
        run.largest.raw = run.largest.raw.max(size.raw);
        Ok(())
    }
}

impl Sink for SpillWriter<'_> {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        let middle = self.format.middle.unwrap_or(u32::MAX);
        match chunk.sections.partition_point(|section| section.partition < middle) {
            lower if lower == chunk.sections.len() => self.write_frame(chunk, false)?,
            0 => self.write_frame(chunk, true)?,
            lower => {
                self.write_frame(&mut chunk.take_first(lower)?, false)?;
                self.write_frame(chunk, true)?;
            }
        }
        self.file.count_records(chunk.records);
        chunk.clear();
        Ok(())
    }
}
