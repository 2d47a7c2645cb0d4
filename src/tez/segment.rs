//! Reads a segment's decoded bytes as chunks of whole records. Memory grows only with the bytes that really
//! arrive, whatever a length says.

use std::io::Read;
use std::sync::Arc;

use crate::codec::decoding_error;
use crate::error::{Error, Result};
use crate::mapreduce::{END_MARK, LARGE_VALUE};
use crate::memory::ByteBuf;
use crate::record::Record;
use crate::record::repeats::{Head, Unfolder};
use crate::spill::{ForeignBytes, LargeValues};
use crate::stream::{Chunk, Source};
use crate::task::{Holding, Monitor, Reservation, Task};

/// Progress is reported after this many bytes of records.
const REPORT_EVERY: usize = 1 << 20;
/// A large key is in the bytes that have been read, in the unfolder, and in the chunk.
const KEY_COPIES: usize = 3;

pub struct SegmentReader {
    /// Gone after the last record, and with it the segment's file or array.
    raw: Option<Box<dyn Read + Send>>,
    /// The same bytes, unless a codec makes them, and how many have been read.
    in_place: Option<Arc<dyn ForeignBytes>>,
    read: u64,
    folded: ByteBuf,
    /// How much of that has been unfolded.
    at: usize,
    /// How much is read at once, and how much a chunk gets.
    step: usize,
    unfolder: Unfolder,
    large_values: Option<Arc<LargeValues>>,
    large_key: Reservation,
    monitor: Monitor,
    unreported: usize,
}

impl SegmentReader {
    /// It holds about `memory` bytes with the chunk that it fills. `ForeignRecords` explains `large_values`.
    pub fn new(
        raw: Box<dyn Read + Send>,
        in_place: Option<Arc<dyn ForeignBytes>>,
        memory: usize,
        large_values: Option<Arc<LargeValues>>,
        task: &Task,
    ) -> Result<Self> {
        Ok(Self {
            raw: Some(raw),
            in_place,
            read: 0,
            folded: ByteBuf::default(),
            at: 0,
            step: memory / 2,
            unfolder: Unfolder::default(),
            large_values,
            large_key: task.account.reserve(Holding::Work, 0)?,
            monitor: task.monitor.clone(),
            unreported: 0,
        })
    }

    /// Drops the bytes that have been unfolded, and reads more.
    fn read_on(&mut self) -> Result<()> {
        let (raw, kept) = (self.raw.as_mut().ok_or(Error::Closed)?, self.folded.len() - self.at);
        if self.at > 0 {
            self.folded.copy_within(self.at.., 0);
        }
        self.folded.resize(kept + self.step)?;
        let len = raw.read(&mut self.folded[kept..]).map_err(decoding_error)?;
        (self.at, self.read) = (0, self.read + len as u64);
        self.folded.resize(kept + len)?;
        if len == 0 { Err(corrupt("it ends early")) } else { Ok(()) }
    }

    fn take_large_value(&mut self, head: &Head, chunk: &mut Chunk) -> Result<()> {
        let (key, len) = (self.unfolder.take_key(head, &self.folded[self.at..])?, head.value.len());
        self.at += head.value.start;
        let start = self.read - (self.folded.len() - self.at) as u64;
        if let Some(large_values) = self.large_values.clone() {
            let number = large_values.frame_stub(key, &mut chunk.data)?;
            let Some(bytes) = self.in_place.clone() else {
                return large_values.spill_parts(number, len, |write| self.pass_on(len, write));
            };
            large_values.leave(number, bytes, start..start + len as u64);
        } else {
            Record::write_header(&mut chunk.data, key.len(), 0)?;
            chunk.data.extend(key)?;
        }
        // The checksum covers these bytes too.
        self.pass_on(len, &mut |_| Ok(()))
    }

    /// Hands the next `len` bytes to `write`, in parts.
    fn pass_on(
        &mut self,
        mut len: usize,
        write: &mut dyn FnMut(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        while len > 0 {
            if self.at == self.folded.len() {
                self.read_on()?;
            }
            let part = len.min(self.folded.len() - self.at);
            write(&mut self.folded[self.at..][..part])?;
            (self.at, len) = (self.at + part, len - part);
        }
        Ok(())
    }

    /// Reads what follows the end mark, since the checksum is checked after the last byte.
    fn finish(&mut self) -> Result<()> {
        if let Some(mut raw) = self.raw.take() {
            std::io::copy(&mut raw, &mut std::io::sink()).map_err(decoding_error)?;
        }
        (self.in_place, self.folded, self.unfolder) = Default::default();
        self.large_key.shrink_to(0);
        self.monitor.tick()
    }

    /// Appends the next records, and returns their number: 0 if it has only read on.
    fn step(&mut self, chunk: &mut Chunk) -> Result<u64> {
        let (used, records) =
            self.unfolder.unfold(&self.folded[self.at..], &mut chunk.data, self.step)?;
        self.at += used;
        let rest = &self.folded[self.at..];
        if records > 0 {
            return Ok(records);
        }
        match self.unfolder.head(rest) {
            Some(head) if head.value.len() >= LARGE_VALUE && head.value.start <= rest.len() => {
                self.take_large_value(&head, chunk).map(|()| 1)
            }
            None if rest.starts_with(&END_MARK) && !self.unfolder.is_between_marks() => {
                self.finish().map(|()| 0)
            }
            None if rest.len() >= Record::MAX_HEADER => {
                Err(corrupt("a record's lengths are wrong"))
            }
            _ => {
                if rest.len() > LARGE_VALUE {
                    self.large_key.resize(KEY_COPIES * rest.len())?;
                }
                self.read_on().map(|()| 0)
            }
        }
    }
}

impl Source for SegmentReader {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        while self.raw.is_some() && chunk.is_empty() {
            let records = self.step(chunk)?;
            chunk.mark(0, records);
        }
        self.unreported += chunk.data.len();
        if self.unreported >= REPORT_EVERY {
            self.unreported = 0;
            self.monitor.tick()?;
        }
        Ok(())
    }
}

fn corrupt(reason: &str) -> Error {
    Error::CorruptSegment(reason.to_owned())
}
