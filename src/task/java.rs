//! What the engine needs from Java, as traits, so that its tests need no JVM.

use std::path::PathBuf;

use super::{Keys, Worker};
use crate::error::Result;
use crate::memory::ByteBuf;

/// All of it. Each part of the engine gets only the trait that it needs.
pub trait Java: Disks + Threads + Heap + Progress + Comparator + Combiner {}

impl<T: Disks + Threads + Heap + Progress + Comparator + Combiner> Java for T {}

pub trait Disks: Send + Sync {
    /// Where to create the task's spill `number`, of about `size` bytes.
    fn spill_path(&self, number: usize, size: u64) -> Result<PathBuf>;
}

pub trait Threads: Send + Sync {
    /// Has a new thread run `worker`, with the task's class loader and credentials.
    fn start(&self, worker: Worker) -> Result<()>;
}

pub trait Heap: Send + Sync {
    /// A new piece of a few megabytes, unless the heap would then have less than `headroom` free.
    fn lend(&self, headroom: usize) -> Result<Option<Box<dyn Piece>>>;
}

/// Bytes of Java's heap, which it gets back when they are dropped.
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
    /// Of the native sum only: Java counts for its own combiner.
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

pub trait Combiner {
    /// Runs a new instance of the job's combiner over one partition.
    fn combine(&self, stream: &mut dyn CombineStream) -> Result<()>;
}

/// Both directions carry records as `record` frames them.
pub trait CombineStream: Send {
    /// The partition's next bytes, or `None` after its last. A large record takes several calls.
    fn pull(&mut self) -> Result<Option<&[u8]>>;

    /// Takes whole records.
    fn push(&mut self, records: &[u8]) -> Result<()>;

    /// Takes one large record without its framing: the key, and then the value.
    fn push_large(&mut self, record: ByteBuf, key_len: usize) -> Result<()>;
}
