//! What the host has decided about a task.

/// What a map task in a container keeps beside the heap. Its other records wait in the heap.
pub const SORT_BESIDE_HEAP: usize = 10 << 20;
/// The memory of a reducer's merge. Stock gives the reducer its whole heap, so this is small.
pub const MERGE_MEMORY: usize = 12 << 20;

/// A reduce task has one partition, and no use for what describes a buffer or the output.
#[derive(Clone)]
pub struct Config {
    pub partitions: u32,
    /// The memory bound in bytes, below 2 GiB: offsets into a buffer are 32 bits.
    pub memory: usize,
    /// In a container, how much of that may lie beside the heap.
    pub beside_heap: Option<usize>,
    /// The size of stock's buffer for this job, if it is not `memory`.
    pub stock_memory: Option<usize>,
    /// The share of the buffer that fills before a spill.
    pub spill_share: f32,
    pub spill_limit: Option<usize>,
    pub merge_factor: usize,
    pub min_spills_for_combine: usize,
    pub order_source: OrderSource,
    /// The key's fields, as `order::field` reads them. Empty if there are none.
    pub key_fields: Vec<i32>,
    pub combine: Combine,
    pub codec: Codec,
    pub cipher: Cipher,
    pub spill_permissions: u32,
    pub output_permissions: u32,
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
}

/// Where the description of the key came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrderSource {
    /// There are no fields: the host's comparator orders the keys.
    Host,
    /// Every key has exactly these fields.
    Exact,
    /// The fields agree with the comparator on keys that fit them. Others hand the task to it.
    Partial,
    /// The job says so. That is a guess, which the comparator checks.
    Declared,
    /// There are no fields yet: the host guesses them from a sample of keys, if it can.
    Inferred,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    None,
    /// Adds the big-endian values of identical keys, `width` bytes each, wrapping as Java does.
    Sum {
        width: usize,
    },
    Host,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    None,
    Zlib { level: u32 },
    Gzip { level: u32 },
    Snappy { reader_buffer: usize },
    Lz4 { reader_buffer: usize },
    Bzip2 { block_size: u32, work_factor: u32 },
    Zstd { level: i32 },
    Host,
}

/// Not `Debug`, so that the key cannot reach a log.
#[derive(Clone)]
pub enum Cipher {
    None,
    Aes { key: Vec<u8> },
    Host,
}
