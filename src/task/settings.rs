//! What the engine knows of a job.

#[derive(Clone)]
pub struct Settings {
    /// A merger has one.
    pub partitions: u32,
    /// The memory bound in bytes, below 2 GiB: offsets into a buffer are 32 bits.
    pub memory: usize,
    /// In a container, how much of that may lie beside the heap.
    pub beside_heap: Option<usize>,
    /// How many threads may work beside the caller's.
    pub workers: usize,
    pub order_source: OrderSource,
    /// The key's fields, as `order::field` reads them. Empty if there are none.
    pub key_fields: Vec<i32>,
    pub combine: Combine,
    pub codec: Codec,
    /// With Snappy or LZ4, a spill may take this multiple of its size with all frames compressed.
    pub raw_allowance: f64,
    /// Whether the framework stores a repeated key once, so that spills must too to be as small.
    pub folds_keys: bool,
    pub encrypts_spills: bool,
    pub spill_permissions: u32,
}

impl Settings {
    /// A task's partitions are cut into no more ranges than this.
    pub const MOST_RANGES: usize = 8;

    /// How many workers a task with this many cores has. More would find no range to take.
    pub fn workers_for(cores: usize) -> usize {
        cores.clamp(2, Self::MOST_RANGES) - 1
    }

    /// Whether a sort or a merge may call the job's comparator.
    pub fn may_compare_in_java(&self) -> bool {
        self.order_source != OrderSource::Exact
    }
}

/// Where the description of the key came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrderSource {
    /// There are no fields: the job's comparator orders the keys.
    Java,
    /// Every key has exactly these fields.
    Exact,
    /// The fields agree with the comparator on keys that fit them. Others hand the task to it.
    Partial,
    /// The job says so. That is a guess, which the comparator checks.
    Declared,
    /// There are no fields yet: Java guesses them from a sample of keys, if it can.
    Inferred,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    None,
    /// Adds the big-endian values of identical keys, `width` bytes each, wrapping as Java does.
    Sum {
        width: usize,
    },
    Java,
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
    Java,
}
