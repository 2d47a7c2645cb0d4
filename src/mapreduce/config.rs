//! A job's settings, as its tasks have read them.

use crate::sorter::Sizes;
use crate::task::{Codec, Combine, OrderSource, Settings};

/// What a map task in a container keeps beside the heap. Its other records wait in the heap.
const SORT_BESIDE_HEAP: usize = 10 << 20;
/// The memory of a reducer's merge. Stock gives the reducer its whole heap, so this is small.
const MERGE_MEMORY: usize = 12 << 20;
/// Where a task has several sorters and mergers, each gets its share of those sizes, but at least this.
const LEAST_SHARE: usize = 2 << 20;

/// A reduce task has one partition, and no use for what describes a buffer or the output. `Settings`
/// explains the fields that it has too.
#[derive(Clone)]
pub struct Config {
    pub partitions: u32,
    pub memory: usize,
    pub beside_heap: Option<usize>,
    pub workers: usize,
    /// The size of stock's buffer for this job, if it is not `memory`.
    pub stock_memory: Option<usize>,
    /// The share of the buffer that fills before a spill.
    pub spill_share: f32,
    /// Whether stock spills on another thread than the mapper's.
    pub spills_aside: bool,
    pub spill_limit: Option<usize>,
    pub merge_factor: usize,
    pub min_spills_for_combine: usize,
    pub order_source: OrderSource,
    pub key_fields: Vec<i32>,
    pub combine: Combine,
    pub codec: Codec,
    pub cipher: Cipher,
    pub dialect: Dialect,
    pub spill_permissions: u32,
    pub output_permissions: u32,
}

/// How a framework's IFile differs from MapReduce's, which is the default.
#[derive(Clone, Default)]
pub struct Dialect {
    /// What each segment starts with, before the bytes that its checksum covers.
    pub header: Vec<u8>,
    /// Whether a partition without records takes no bytes.
    pub omits_empty: bool,
    pub folds_keys: bool,
}

/// What only a reduce task has: its maps, and the settings of stock's merge.
#[derive(Clone, Copy)]
pub struct ShuffleConfig {
    pub maps: usize,
    /// The size of the heap, or what the job has set in its place.
    pub heap: u64,
    /// The share of the heap that holds segments.
    pub input_share: f32,
    /// The shares of that which one segment may take, which start a merge, and which may stay while the
    /// reducer runs.
    pub segment_share: f32,
    pub merge_share: f32,
    pub kept_share: f32,
    /// `HeldLimits` explains this.
    pub stores_segments: bool,
}

/// Not `Debug`, so that the key cannot reach a log.
#[derive(Clone)]
pub enum Cipher {
    None,
    Aes { key: Vec<u8> },
    Java,
}

impl Config {
    /// In a container, it is one of `sharers` that keep memory beside the heap.
    pub fn for_sorter(self, sharers: Option<usize>) -> Self {
        Self { beside_heap: sharers.map(|sharers| share(SORT_BESIDE_HEAP, sharers)), ..self }
    }

    /// All of a merge's own memory lies beside the heap, since the reducer may need all of that.
    pub fn for_reducer(self, sharers: Option<usize>) -> Self {
        let beside_heap = sharers.map(|sharers| share(MERGE_MEMORY, sharers));
        Self { partitions: 1, memory: beside_heap.unwrap_or(MERGE_MEMORY), beside_heap, ..self }
    }

    pub fn settings(&self, raw_allowance: f64) -> Settings {
        Settings {
            partitions: self.partitions,
            memory: self.memory,
            beside_heap: self.beside_heap,
            workers: self.workers,
            order_source: self.order_source,
            key_fields: self.key_fields.clone(),
            combine: self.combine,
            codec: self.codec,
            raw_allowance,
            folds_keys: self.dialect.folds_keys,
            encrypts_spills: !matches!(self.cipher, Cipher::None),
            spill_permissions: self.spill_permissions,
        }
    }

    pub fn sizes(&self) -> Sizes {
        let buffer = self.stock_memory.unwrap_or(self.memory);
        Sizes { buffer, spill_share: self.spill_share, merge_factor: self.merge_factor }
    }
}

fn share(memory: usize, sharers: usize) -> usize {
    (memory / sharers).max(LEAST_SHARE)
}
