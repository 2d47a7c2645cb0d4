//! What the core needs from whoever runs it: the JVM in production, plain Rust in tests.
//!
//! The core calls the host only on threads that the host lent it.

use std::path::PathBuf;

use crate::error::Result;
use crate::memory::Block;

pub trait Host: Task + Comparator + Combiner + Send + Sync {
    /// The job's own codec or cipher.
    fn filter(&self, kind: FilterKind) -> Box<dyn Filter + '_>;
}

pub trait Task {
    /// Where to create a file of about `size` bytes.
    fn allocate(&self, file: FileKind, size: u64) -> Result<PathBuf>;

    /// Takes the work done since the last report. A report is progress, even an empty one.
    fn report(&self, work: &Work) -> Result<()>;

    /// Fails if the calling thread should stop waiting. Waiting is not progress.
    fn check_interrupt(&self) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Spill(usize),
    Output,
    Index,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub bytes_read: u64,
    pub bytes_written: u64,
    pub records_written: u64,
    /// Of the native sum only: the host counts for its own combiner.
    pub combine_input: u64,
    pub combine_output: u64,
    /// How much of the final merge is done, from 0 to 1.
    pub merged: f32,
}

/// The job's own order, asked a batch at a time.
pub trait Comparator {
    /// Fills `order` with the indexes of `keys`, sorted. It comes holding each key's age: of equal
    /// keys, the one with the lower number goes first.
    fn sort(&self, keys: &Keys, order: &mut [i32]) -> Result<()>;

    /// Sets `signs[i]` to the comparison of key `i` with key `i + 1`.
    fn compare_neighbours(&self, keys: &Keys, signs: &mut [i32]) -> Result<()>;

    /// Starts a merge in which, of equal keys, the earlier run's wins.
    fn begin_merge(&self, runs: usize) -> Result<()>;

    /// Gives `run` its next window of keys; an empty one ends the run. Once every run has had a
    /// window, merges until a window is used up, and returns how many `winners` it wrote.
    fn merge(&self, run: usize, window: &Keys, winners: &mut [i32]) -> Result<usize>;

    /// Hears that a key has left the native order's range.
    fn take_over(&self) -> Result<()>;

    /// Shows a key in an error message.
    fn describe(&self, key: &[u8]) -> Result<String>;
}

pub trait Combiner {
    /// Runs a new instance of the job's combiner over one partition.
    fn combine(&self, stream: &mut dyn CombineStream) -> Result<()>;
}

/// Both directions carry whole records in IFile framing.
pub trait CombineStream: Send {
    /// The partition's next records, or `None` after its last.
    fn pull(&mut self) -> Result<Option<&[u8]>>;

    fn push(&mut self, records: &[u8]) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilterKind {
    Codec,
    Cipher,
}

/// A codec or cipher, applied to one segment after another. Each call appends to `out`.
pub trait Filter: Send {
    /// Starts a segment at `offset` in the file.
    fn begin(&mut self, offset: u64, out: &mut Vec<u8>) -> Result<()>;

    fn write(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<()>;

    fn finish(&mut self, out: &mut Vec<u8>) -> Result<()>;
}

/// Serialized keys, end to end.
#[derive(Default)]
pub struct Keys {
    bytes: Block,
    ends: Vec<i32>,
}

impl Keys {
    /// What the host may spend on each key beyond copies of its bytes: indexes, and an object.
    const OVERHEAD: usize = 96;

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn ends(&self) -> &[i32] {
        &self.ends
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn get(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start as usize..self.ends[index] as usize]
    }

    /// What `count` keys of `bytes` in all take, both halves together.
    pub(crate) fn memory(count: usize, bytes: usize) -> usize {
        4 * bytes + Self::OVERHEAD * count
    }

    pub(crate) fn is_within(&self, memory: usize) -> bool {
        self.is_empty() || Self::memory(self.len(), self.bytes.len()) < memory
    }

    pub(crate) fn push(&mut self, key: &[u8]) -> Result<()> {
        self.bytes.extend(key)?;
        self.ends.push(self.bytes.len() as i32);
        Ok(())
    }

    pub(crate) fn keep_last(&mut self) {
        let (end, len) = (self.bytes.len(), self.get(self.len() - 1).len());
        self.bytes.copy_within(end - len..end, 0);
        self.clear();
        self.bytes.advance(len);
        self.ends.push(len as i32);
    }

    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }
}
