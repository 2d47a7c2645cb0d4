//! One sorted input: a merger, whose segments Tez's fetchers have put in arrays or files.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use super::segment::SegmentReader;
use super::{HEADER_SIZE, MAGIC};
use crate::codec::decoder;
use crate::error::{Error, Result};
use crate::file::OwnedPath;
use crate::mapreduce::{SegmentInput, Shuffle, StoredBytes};
use crate::merger::Place;
use crate::spill::{ForeignBytes, ForeignRecords, LargeValues};
use crate::stream::Source;
use crate::task::{Codec, Piece, Reservation, Task};

/// A segment as it was written, in a file that a fetcher has made, or in the output of a task on this node.
pub struct SegmentFile {
    pub path: OwnedPath,
    pub bytes: Range<u64>,
}

/// Gives a shuffle the segments that Tez has fetched.
pub struct Input<'a>(pub &'a Shuffle);

impl Input<'_> {
    /// Takes an array that has been expected. The fetcher has checked and decoded its bytes. It has left the
    /// header out, but not the room for it.
    pub fn adopt_array(&self, map: u32, array: Box<dyn Piece>) -> Result<()> {
        let (Self(shuffle), size) = (self, array.size() as u64);
        let (task, _memory) = (shuffle.task().clone(), shuffle.take_expected(size)?);
        shuffle.adopt(map, Arc::new(InArray { array, task, _memory }), size, Place::Heap, 0)
    }

    pub fn adopt_file(&self, map: u32, file: SegmentFile) -> Result<()> {
        let (Self(shuffle), size) = (self, file.bytes.end - file.bytes.start);
        let (task, codec) = (shuffle.task().clone(), shuffle.codec);
        // A decoder may take megabytes, so a merge opens no more of them than stock's would.
        let decoder_memory = if codec == Codec::None { 0 } else { shuffle.share_of_stocks_merge };
        shuffle.adopt(
            map,
            Arc::new(InFile { file, codec, task }),
            size,
            Place::Disk,
            decoder_memory,
        )
    }
}

struct InArray {
    array: Box<dyn Piece>,
    task: Task,
    _memory: Reservation,
}

struct ArrayBytes {
    of: Arc<InArray>,
    left: Range<usize>,
}

impl ForeignRecords for InArray {
    fn open(
        self: Arc<Self>,
        chunk: usize,
        large_values: Option<Arc<LargeValues>>,
    ) -> Result<Box<dyn Source>> {
        let left = 0..self.array.size().saturating_sub(HEADER_SIZE);
        let bytes = Box::new(ArrayBytes { of: self.clone(), left });
        Ok(Box::new(SegmentReader::new(
            bytes,
            Some(self.clone()),
            chunk,
            large_values,
            &self.task,
        )?))
    }
}

impl ForeignBytes for InArray {
    fn read_at(&self, at: u64, bytes: &mut [u8]) -> Result<()> {
        self.array.read(at as usize, bytes)
    }

    fn is_in_heap(&self) -> bool {
        true
    }
}

impl Read for ArrayBytes {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let len = bytes.len().min(self.left.len());
        self.of.array.read(self.left.start, &mut bytes[..len]).map_err(io::Error::other)?;
        self.left.start += len;
        Ok(len)
    }
}

struct InFile {
    file: SegmentFile,
    codec: Codec,
    task: Task,
}

struct FileBytes {
    of: Arc<InFile>,
    file: File,
    at: u64,
}

impl ForeignRecords for InFile {
    fn open(
        self: Arc<Self>,
        chunk: usize,
        large_values: Option<Arc<LargeValues>>,
    ) -> Result<Box<dyn Source>> {
        let SegmentFile { path, bytes } = &self.file;
        let file = File::open(path.path()).map_err(|cause| path.error("open", cause))?;
        let (mut file, mut header) =
            (FileBytes { of: self.clone(), file, at: bytes.start }, [0; HEADER_SIZE]);
        file.read(&mut header)?;
        let codec = match header.strip_prefix(&MAGIC) {
            Some([1]) => self.codec,
            Some(_) => Codec::None,
            None => return Err(Error::CorruptSegment("it has no header".to_owned())),
        };
        let stored = StoredBytes::new(
            file,
            Some((bytes.end - bytes.start).saturating_sub(HEADER_SIZE as u64)),
        )?;
        let raw = Box::new(decoder(codec, stored)?);
        let in_place = (codec == Codec::None).then(|| self.clone() as _);
        Ok(Box::new(SegmentReader::new(raw, in_place, chunk, large_values, &self.task)?))
    }
}

/// The file is open only while it is read, since any number of values may wait in it.
impl ForeignBytes for InFile {
    fn read_at(&self, at: u64, bytes: &mut [u8]) -> Result<()> {
        let SegmentFile { path, bytes: segment } = &self.file;
        let at = segment.start + HEADER_SIZE as u64 + at;
        let read = File::open(path.path()).and_then(|file| file.read_exact_at(bytes, at));
        read.map_err(|cause| path.error("read", cause))
    }

    fn is_in_heap(&self) -> bool {
        false
    }
}

impl SegmentInput for FileBytes {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize> {
        let InFile { file: SegmentFile { path, .. }, task, .. } = &*self.of;
        let len = self.file.read_at(bytes, self.at).map_err(|cause| path.error("read", cause))?;
        self.at += len as u64;
        task.monitor.count(|work| work.bytes_read += len as u64);
        Ok(len)
    }
}
