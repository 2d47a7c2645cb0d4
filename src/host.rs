//! What the core needs from whoever runs it: the JVM in production, plain Rust in tests.
//!
//! The core calls the host only on threads that the host lent it.

use std::path::PathBuf;

use crate::error::Result;
use crate::memory::{ByteBuf, reserve};

/// All of it. Each part of the core gets only the trait that it needs.
pub trait Host: Disks + Progress + Comparator + Combiner + Filters + Heap {}

impl<T: Disks + Progress + Comparator + Combiner + Filters + Heap> Host for T {}

pub trait Filters {
    /// The job's own codec or cipher.
    fn filter(&self, kind: FilterKind) -> Box<dyn Filter + '_>;
}

pub trait Disks: Send + Sync {
    /// Where to create a file of about `size` bytes.
    fn allocate(&self, file: FileKind, size: u64) -> Result<PathBuf>;
}

pub trait Heap: Send + Sync {
    /// A new piece of a few megabytes, unless the heap would then have less than `headroom` free.
    fn lend(&self, headroom: usize) -> Result<Option<Box<dyn Piece>>>;
}

/// Bytes of the host's heap, which it gets back when they are dropped.
pub trait Piece: Send + Sync {
    fn size(&self) -> usize;

    fn write(&self, at: usize, bytes: &[u8]) -> Result<()>;

    fn read(&self, at: usize, bytes: &mut [u8]) -> Result<()>;

    /// Gives its pages back to the system, and with them its contents.
    fn vacate(&self) -> Result<()>;
}

pub trait Progress: Send + Sync {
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

/// In the order of `TaskTimes` in the shim.
#[derive(Clone, Copy)]
pub enum Phase {
    Sorting,
    Combining,
    Writing,
    Merging,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub bytes_read: u64,
    pub bytes_written: u64,
    pub records_written: u64,
    /// Of the native sum only: the host counts for its own combiner.
    pub combine_input: u64,
    pub combine_output: u64,
    /// The nanoseconds spent in each `Phase`, summed over the threads.
    pub nanos: [u64; 4],
    /// How much of the final merge is done, from 0 to 1.
    pub merged: f32,
}

/// The job's own order, asked a batch at a time.
pub trait Comparator: Send + Sync {
    /// Fills `order` with the indexes of `keys`, sorted. Equal keys may come in any order, and each
    /// but the first of them has the bits of its index inverted.
    fn sort(&self, keys: &Keys, order: &mut [i32]) -> Result<()>;

    /// Sets `signs[i]` to the comparison of key `i` with key `i + 1`.
    fn compare_neighbours(&self, keys: &Keys, signs: &mut [i32]) -> Result<()>;

    /// Starts a merge in which, of equal keys, the earlier run's wins. Its `number` is a small one that
    /// no other running merge has.
    fn begin_merge(&self, number: usize, runs: usize) -> Result<()>;

    /// Gives `run` its next window of keys; an empty one ends the run. Once every run has had a
    /// window, merges until a window is used up, and returns how many `winners` it wrote.
    fn merge(&self, number: usize, run: usize, window: &Keys, winners: &mut [i32])
    -> Result<usize>;

    /// Guesses the key's fields, as `order::field` reads them, from these `answers` and those of all
    /// earlier calls, or returns none. Only the first call may run the job's code. It has no `keys` if
    /// the task is too small to repay a guess.
    fn infer(&self, keys: &Keys, answers: &[Answer]) -> Result<Vec<i32>>;

    /// Hears that it orders from here on. If a guess has failed, `keys` start with two that it has
    /// placed wrongly.
    fn take_over(&self, keys: &Keys) -> Result<()>;
}

/// The indexes of two keys, and the comparison of the first with the second: -1, 0 or 1.
pub type Answer = [i32; 3];

/// One map's segment, on its way to a reducer.
pub trait SegmentInput {
    /// Fills the start of `bytes`, and returns how much that is: 0 only at the end.
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize>;
}

pub trait Combiner {
    /// Runs a new instance of the job's combiner over one partition.
    fn combine(&self, stream: &mut dyn CombineStream) -> Result<()>;
}

/// Both directions carry records in IFile framing.
pub trait CombineStream: Send {
    /// The partition's next bytes, or `None` after its last. A large record takes several calls.
    fn pull(&mut self) -> Result<Option<&[u8]>>;

    /// Takes whole records.
    fn push(&mut self, records: &[u8]) -> Result<()>;

    /// Takes one large record without its framing: the key, and then the value.
    fn push_large(&mut self, record: ByteBuf, key_len: usize) -> Result<()>;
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
    bytes: ByteBuf,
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

    #[inline(always)]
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
        self.push_prefix(key, key.len())
    }

    /// Adds the first `len` of `bytes`. It is faster when they go on.
    #[inline(always)]
    pub(crate) fn push_prefix(&mut self, bytes: &[u8], len: usize) -> Result<()> {
        self.bytes.extend_prefix(bytes, len)?;
        reserve(&mut self.ends, 1)?;
        self.ends.push(self.bytes.len() as i32);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn last(&self) -> Option<&[u8]> {
        self.len().checked_sub(1).map(|last| self.get(last))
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
