//! Writes frames: add them, then finish, or drop to abandon their files.

use std::collections::VecDeque;
use std::mem;
use std::path::PathBuf;

use super::SpillStore;
use super::compressed_frame::reuse;
use super::compression::FrameCodec;
use super::file_sizes::FileSizes;
use super::frame::{Extent, FrameSize, Frames};
use super::store::SMALL_FILE;
use crate::error::Result;
use crate::file::TaskFile;
use crate::memory::ByteBuf;
use crate::stream::Chunk;

/// An upper half that is written apart numbers its frames from here, which no lower half reaches.
pub(super) const FIRST_UPPER_FRAME: u64 = 1 << 62;

pub struct FrameWriter<'a> {
    store: &'a SpillStore,
    file: TaskFile,
    /// Later files are named after this path.
    path: PathBuf,
    files_begun: usize,
    sizes: FileSizes,
    written: Frames,
    count: u64,
    /// Whether the next frame starts an extent.
    is_cut: bool,
    codec: FrameCodec,
    compressed: ByteBuf,
}

impl<'a> FrameWriter<'a> {
    /// Starts a spill of about `size` bytes. Only this step calls the host.
    pub fn new(store: &'a SpillStore, size: u64) -> Result<Self> {
        let (number, sizes) = store.begin_spill(size);
        let path = store.allocate(number, size)?;
        let file = store.reopen_small()?.map_or_else(|| store.create(path.clone()), Ok)?;
        Self::in_file(store, file, path, number, sizes)
    }

    /// Like `new`, for one value of `size` bytes. There may be many, so it asks the host for a path
    /// only if it needs one.
    pub fn for_value(store: &'a SpillStore, size: u64) -> Result<Self> {
        match (size < SMALL_FILE).then(|| store.reopen_small()).transpose()?.flatten() {
            Some(file) => {
                let number = store.begin_spill(size).0;
                Self::in_file(store, file, PathBuf::new(), number, FileSizes::one_file())
            }
            None => Self::new(store, size),
        }
    }

    fn in_file(
        store: &'a SpillStore,
        file: TaskFile,
        path: PathBuf,
        number: usize,
        sizes: FileSizes,
    ) -> Result<Self> {
        Ok(Self {
            store,
            file,
            path,
            files_begun: 1,
            sizes,
            written: Frames { extents: VecDeque::new(), number, largest: FrameSize::default() },
            count: 0,
            is_cut: true,
            codec: FrameCodec::new(store.settings.codec, store.settings.raw_allowance)?,
            compressed: ByteBuf::default(),
        })
    }

    /// Lets the frames from here on be read apart, and returns the number of the first.
    pub fn cut(&mut self) -> u64 {
        self.is_cut = true;
        // Without a lower half, a new file would leave the first one empty.
        if self.count > 0 {
            self.sizes.cut();
        }
        self.count
    }

    /// A second writer, for the upper half of a spill that has no frame yet. This one must `join` it.
    pub fn split_off_upper(&self) -> Result<Self> {
        let path = self.path.with_added_extension("upper");
        let (file, number) = (self.store.create(path.clone())?, self.written.number);
        let upper = Self::in_file(self.store, file, path, number, self.sizes.clone())?;
        Ok(Self { count: FIRST_UPPER_FRAME, ..upper })
    }

    /// Finishes both halves, as one spill.
    pub fn join(self, upper: Self) -> Result<Frames> {
        let mut frames = self.finish()?;
        frames.append(upper.finish()?);
        Ok(frames)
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
        if self.sizes.begins_file(raw.len() as u64) {
            self.begin_file()?;
        }
        let (spill, frame, start, raw_len) =
            (&mut self.written, self.count, self.file.len(), raw.len());
        let stored = if is_compressed { &mut self.compressed } else { raw };
        if let Some(key) = &self.store.key {
            key.apply(spill.number, frame, stored);
        }
        let size = FrameSize { stored: stored.len(), raw: raw_len };
        self.file.write(&size.header(spill.number, frame, stored))?;
        self.file.write(stored)?;

        self.count += 1;
        spill.largest = spill.largest.max(size);
        let (bytes, frames) = (start..self.file.len(), frame..self.count);
        match spill.extents.back_mut().filter(|_| !self.is_cut) {
            Some(last) => (last.bytes.end, last.frames.end) = (bytes.end, frames.end),
            None => {
                spill.extents.push_back(Extent { file: self.file.path().clone(), bytes, frames })
            }
        }
        self.is_cut = false;
        Ok(())
    }

    pub fn finish(self) -> Result<Frames> {
        self.store.end_spill(self.file, self.written.stored_size())?;
        self.store.monitor.tick()?;
        Ok(self.written)
    }

    fn begin_file(&mut self) -> Result<()> {
        let mut path = self.path.clone().into_os_string();
        path.push(format!(".{}", self.files_begun));
        mem::replace(&mut self.file, self.store.create(path.into())?).close()?;
        (self.files_begun, self.is_cut) = (self.files_begun + 1, true);
        Ok(())
    }
}
