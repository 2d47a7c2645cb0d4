//! Reads frames back, and trusts none before its checksum.
//!
//! A file is open only while one frame is read, so a merge of any width needs one descriptor.

use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use super::SpillStore;
use super::compressed_frame::decompress;
use super::frame::{Extent, FrameSize, Frames, Header};
use crate::error::{Error, Result};
use crate::memory::ByteBuf;
use crate::task::Codec;

pub struct FrameReader {
    /// Those still to be read.
    frames: Frames,
    store: Arc<SpillStore>,
}

impl FrameReader {
    pub fn new(frames: Frames, store: Arc<SpillStore>) -> Self {
        Self { frames, store }
    }

    /// Replaces the contents of `raw` with the next frame, and returns whether there was one.
    pub fn read(&mut self, raw: &mut ByteBuf) -> Result<bool> {
        self.read_with(raw, |raw| raw, |_| Some(()))
    }

    /// Like `read`, into the bytes of `target`. The frame is damaged unless `parse` accepts it.
    pub fn read_with<T>(
        &mut self,
        target: &mut T,
        bytes_of: fn(&mut T) -> &mut ByteBuf,
        parse: fn(&mut T) -> Option<()>,
    ) -> Result<bool> {
        // Nothing moves on until the whole frame is good, so a read that fails can only fail again.
        let Some(mut extent) = self.frames.extents.front().cloned() else { return Ok(false) };
        self.read_frame(&mut extent, bytes_of(target))?;
        parse(target).ok_or_else(|| damaged(&extent, "a frame's partitions are malformed"))?;
        extent.frames.start += 1;
        self.frames.extents.pop_front();
        // The last extent in a file deletes it.
        if !extent.frames.is_empty() {
            self.frames.extents.push_front(extent);
        }
        Ok(true)
    }

    fn read_frame(&self, extent: &mut Extent, raw: &mut ByteBuf) -> Result<()> {
        let (store, spill, frame) = (&self.store, self.frames.number, extent.frames.start);
        let file =
            File::open(extent.file.path()).map_err(|cause| extent.file.error("open", cause))?;
        let mut header = Header::default();
        read_bytes(&file, extent, &mut header)?;
        let (size, largest) = (FrameSize::read(&header), self.frames.largest);
        if size.stored > largest.stored || size.raw > largest.raw {
            return Err(damaged(extent, "a frame is longer than any that was written"));
        }
        let is_compressed = size.stored < size.raw && store.settings.codec != Codec::None;
        let mut compressed = if is_compressed { store.take_scratch() } else { ByteBuf::default() };
        let stored = if is_compressed { &mut compressed } else { &mut *raw };
        stored.resize(size.stored)?;
        read_bytes(&file, extent, stored)?;
        store.task.monitor.count(|work| work.bytes_read += (header.len() + size.stored) as u64);
        if header != size.header(spill, frame, stored) {
            return Err(damaged(extent, "a checksum does not match"));
        }
        if let Some(key) = &store.key {
            key.apply(spill, frame, stored);
        }
        if is_compressed {
            if !decompress(store.settings.codec, &compressed, size.raw, raw)? {
                return Err(damaged(extent, "a frame does not decompress"));
            }
            store.keep_scratch(compressed);
        }
        Ok(())
    }
}

fn read_bytes(file: &File, extent: &mut Extent, bytes: &mut [u8]) -> Result<()> {
    file.read_exact_at(bytes, extent.bytes.start).map_err(|source| match source.kind() {
        ErrorKind::UnexpectedEof => damaged(extent, "it ends early"),
        _ => extent.file.error("read", source),
    })?;
    extent.bytes.start += bytes.len() as u64;
    Ok(())
}

fn damaged(extent: &Extent, reason: &'static str) -> Error {
    Error::DamagedSpill { path: extent.file.path().to_owned(), reason }
}
