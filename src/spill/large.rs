//! Large values stay out of sorts and merges. A record carries a short stub in place of one, and the
//! value waits here, in memory or on disk, until the output or the combiner needs it. So it is
//! written once whatever the number of merges, and a merge needs no memory for it.
//!
//! A stub is a random token of 128 bits that only this task knows, and the value's number.

use std::collections::HashMap;
use std::mem;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use super::frame::Frames;
use super::reader::FrameReader;
use super::store::SMALL_FILE;
use super::writer::FrameWriter;
use super::{ForeignBytes, SpillStore};
use crate::codec::random;
use crate::error::{Error, Result};
use crate::memory::ByteBuf;
use crate::record::Record;
use crate::stream::{Chunk, Sink, Source};
use crate::task::{HeldBytes, Holding, Reservation, lock};

/// A smaller value stays in its record, however large the key.
const LEAST_SIZE: usize = 64 << 10;

type Token = [u8; 16];

pub struct LargeValues {
    store: Arc<SpillStore>,
    token: OnceLock<Token>,
    waiting: Mutex<Waiting>,
}

#[derive(Default)]
struct Waiting {
    values: HashMap<u64, Value>,
    last_number: u64,
}

enum Value {
    Held(HeldBytes),
    Spilled { frames: Frames, len: usize },
    Foreign(Arc<dyn ForeignBytes>, Range<u64>),
}

impl LargeValues {
    pub fn new(store: Arc<SpillStore>) -> Self {
        Self { store, token: OnceLock::new(), waiting: Mutex::default() }
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.waiting).values.is_empty()
    }

    /// The bytes that the values take on disk and in memory.
    pub fn stored_size(&self) -> u64 {
        let size = |value: &Value| match value {
            Value::Held(bytes) => bytes.len() as u64,
            Value::Spilled { frames, .. } => frames.stored_size(),
            Value::Foreign(_, place) => place.end - place.start,
        };
        lock(&self.waiting).values.values().map(size).sum()
    }

    /// The values' own size.
    pub fn raw_size(&self) -> u64 {
        let size = |value: &Value| match value {
            Value::Held(bytes) => bytes.len() as u64,
            Value::Spilled { len, .. } => *len as u64,
            Value::Foreign(_, place) => place.end - place.start,
        };
        lock(&self.waiting).values.values().map(size).sum()
    }

    /// Appends a framed record for `record`, which is a key and its value. If the value is large, it
    /// gets a stub, and its number is returned for `hold` or `spill`.
    pub fn frame(&self, record: &[u8], key_len: usize, out: &mut ByteBuf) -> Result<Option<u64>> {
        let (key, value) =
            record.split_at_checked(key_len).ok_or(Error::Malformed("key length"))?;
        if value.len() >= LEAST_SIZE {
            return self.frame_stub(key, out).map(Some);
        }
        write_record(key, value, out).map(|()| None)
    }

    /// Appends a framed record of `key` and a new stub, and returns the number for its value.
    pub fn frame_stub(&self, key: &[u8], out: &mut ByteBuf) -> Result<u64> {
        let mut waiting = lock(&self.waiting);
        waiting.last_number += 1;
        let number = waiting.last_number;
        drop(waiting);
        write_record(key, &self.stub(number)?, out).map(|()| number)
    }

    fn stub(&self, number: u64) -> Result<Vec<u8>> {
        let token = self.token.get().copied().map_or_else(random, Ok)?;
        Ok([&self.token.get_or_init(|| token)[..], &number.to_le_bytes()].concat())
    }

    /// Keeps a value in memory.
    pub fn hold(&self, number: u64, mut value: HeldBytes) -> Result<()> {
        value.shrink()?;
        lock(&self.waiting).values.insert(number, Value::Held(value));
        Ok(())
    }

    /// Leaves a value at its `place` in the framework's own bytes.
    pub fn leave(&self, number: u64, bytes: Arc<dyn ForeignBytes>, place: Range<u64>) {
        lock(&self.waiting).values.insert(number, Value::Foreign(bytes, place));
    }

    /// The numbers of the values that have been left in the heap.
    pub fn left_in_heap(&self) -> Vec<u64> {
        let is_left =
            |value: &Value| matches!(value, Value::Foreign(bytes, _) if bytes.is_in_heap());
        let waiting = lock(&self.waiting);
        waiting
            .values
            .iter()
            .filter(|(_, value)| is_left(value))
            .map(|(&number, _)| number)
            .collect()
    }

    /// Reserves native memory that a large record has taken, or is about to.
    pub fn reserve(&self, size: usize) -> Result<Reservation> {
        self.store.task.account.reserve(Holding::Work, size)
    }

    /// Writes `value` to disk. Encrypting may change it.
    pub fn spill(&self, number: u64, value: &mut [u8]) -> Result<()> {
        self.spill_parts(number, value.len(), |write| {
            value.chunks_mut(self.store.settings.chunk).try_for_each(write)
        })
    }

    /// Writes a value of `len` bytes to disk, as `produce` hands over its parts.
    pub fn spill_parts(
        &self,
        number: u64,
        len: usize,
        produce: impl FnOnce(&mut dyn FnMut(&mut [u8]) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        // There may be many values, so one asks Java for a path only if it needs one.
        let (store, size, spill) = (&self.store, len as u64, &mut None);
        let mut writer =
            match (size < SMALL_FILE).then(|| store.reopen_small()).transpose()?.flatten() {
                Some(file) => FrameWriter::in_file(store, file),
                None => FrameWriter::new(spill.insert(store.begin(size)?), size),
            }?;
        produce(&mut |part| writer.write(part).and_then(|()| self.store.task.monitor.tick()))?;
        let spilled = Value::Spilled { frames: writer.finish()?, len };
        lock(&self.waiting).values.insert(number, spilled);
        Ok(())
    }

    /// Drops a value whose record has been dropped.
    pub fn discard(&self, number: u64) {
        lock(&self.waiting).values.remove(&number);
    }

    /// Moves a value from memory to disk, unless it has been read since.
    pub fn spill_held(&self, number: u64) -> Result<()> {
        let Some(value) = lock(&self.waiting).values.remove(&number) else { return Ok(()) };
        let ((len, mut parts), mut part) =
            (self.open(value), Chunk::new(self.store.settings.chunk));
        self.spill_parts(number, len, |write| {
            while parts.read(&mut part)? {
                write(&mut part.data)?;
                part.clear();
            }
            Ok(())
        })
    }

    /// Frees all values and their files.
    pub fn clear(&self) {
        lock(&self.waiting).values.clear();
    }

    /// The value's length and bytes, if `stub` is one. Each can be taken once.
    fn take(&self, stub: &[u8]) -> Result<Option<(usize, Parts)>> {
        let number = self.token.get().and_then(|token| stub.strip_prefix(token)?.try_into().ok());
        let Some(number) = number.map(u64::from_le_bytes) else { return Ok(None) };
        // A task that has been closed has dropped its values.
        let value = lock(&self.waiting).values.remove(&number).ok_or(Error::Closed)?;
        Ok(Some(self.open(value)))
    }

    fn open(&self, value: Value) -> (usize, Parts) {
        match value {
            Value::Held(bytes) => (bytes.len(), Parts::Held(bytes)),
            Value::Spilled { frames, len } => {
                (len, Parts::Spilled(FrameReader::new(frames, self.store.clone())))
            }
            Value::Foreign(bytes, place) => {
                ((place.end - place.start) as usize, Parts::Foreign(bytes, place))
            }
        }
    }
}

fn write_record(key: &[u8], value: &[u8], out: &mut ByteBuf) -> Result<()> {
    Record::write_header(out, key.len(), value.len())?;
    out.extend(key)?;
    out.extend(value)
}

/// What remains of the value that is being expanded.
enum Parts {
    Held(HeldBytes),
    Spilled(FrameReader),
    Foreign(Arc<dyn ForeignBytes>, Range<u64>),
}

impl Parts {
    /// Puts the next part into an empty chunk, and returns whether there was one.
    fn read(&mut self, chunk: &mut Chunk) -> Result<bool> {
        match self {
            Self::Spilled(frames) => frames.read(&mut chunk.data),
            Self::Held(bytes) => {
                let len = bytes.len().min(chunk.target());
                bytes.pop(len, &mut chunk.data).map(|()| len > 0)
            }
            Self::Foreign(bytes, left) => {
                let (at, len) = (left.start, (left.end - left.start).min(chunk.target() as u64));
                left.start += len;
                chunk.data.resize(len as usize)?;
                bytes.read_at(at, &mut chunk.data).map(|()| len > 0)
            }
        }
    }
}

/// Puts the values in place of their stubs, a chunk at a time. It stands before a sink, or after a
/// source.
pub struct Expander<T> {
    inner: T,
    values: Arc<LargeValues>,
    input: Chunk,
    section: usize,
    at: usize,
    value: Option<Parts>,
}

impl<T> Expander<T> {
    pub fn new(inner: T, values: &Arc<LargeValues>) -> Self {
        let input = Chunk::new(values.store.settings.chunk);
        Self { inner, values: values.clone(), input, section: 0, at: 0, value: None }
    }

    /// Takes the records of `chunk`, and leaves it empty.
    fn begin(&mut self, chunk: &mut Chunk) {
        self.input.clear();
        mem::swap(&mut self.input, chunk);
        (self.section, self.at) = (0, 0);
    }

    /// Fills an empty chunk, which stays empty once the input is used up.
    fn expand(&mut self, out: &mut Chunk) -> Result<()> {
        while let Some(&section) = self.input.sections.get(self.section) {
            if let Some(value) = &mut self.value {
                if !out.is_empty() {
                    return Ok(());
                }
                if value.read(out)? {
                    out.mark_part(section.partition);
                    out.is_part_of_value = true;
                    return self.values.store.task.monitor.tick();
                }
                self.value = None;
            } else if self.at == section.end as usize {
                self.section += 1;
            } else {
                let bytes = &self.input.data[..section.end as usize];
                let record = Record::read(bytes, self.at)?;
                if let Some((len, parts)) = self.values.take(record.value_in(bytes))? {
                    Record::write_header(&mut out.data, record.key_len(), len)?;
                    out.data.extend(record.key_in(bytes))?;
                    self.value = Some(parts);
                } else {
                    out.data.extend_prefix(&bytes[record.start..], record.len())?;
                }
                out.mark(section.partition, 1);
                self.at = record.end;
            }
        }
        Ok(())
    }
}

impl Sink for Expander<&mut (dyn Sink + '_)> {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        if self.values.is_empty() {
            return self.inner.write(chunk);
        }
        self.begin(chunk);
        loop {
            self.expand(chunk)?;
            if chunk.is_empty() {
                return Ok(());
            }
            self.inner.write(chunk)?;
        }
    }
}

impl Source for Expander<Box<dyn Source + '_>> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        self.expand(chunk)?;
        if chunk.is_empty() {
            self.inner.fill(chunk)?;
            if !self.values.is_empty() {
                self.begin(chunk);
                self.expand(chunk)?;
            }
        }
        Ok(())
    }
}
