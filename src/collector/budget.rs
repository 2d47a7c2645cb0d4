//! Divides the memory bound.

use crate::config::{Config, OrderSource};
use crate::merge::MergeLimits;

const MIN_CHUNK: usize = 8 << 10;
const MAX_CHUNK: usize = 256 << 10;
const MIN_BUFFER: usize = 64 << 10;

/// In chunks: the scratch of one sort.
const SCRATCH_CHUNKS: usize = 4;

/// In chunks: two sorts' scratch, both queues, the writer's staging, and the combiner's batches.
const OVERHEAD_CHUNKS: usize = 24;

/// One pass may read this many runs even if the job's merge factor is lower: a run costs one
/// descriptor and one chunk, and a second pass costs all the data again.
const WIDE_MERGE: usize = 256;

/// A spill is cut into about this many files, but none of fewer chunks than `MIN_SPILL_FILE`.
const FILES_PER_SPILL: u64 = 8;
const MIN_SPILL_FILE: u64 = 8;

pub struct Budget {
    pub chunk: usize,
    pub scratch: usize,
    /// For keys on their way through the host's comparator.
    pub host: usize,
    /// For the buffers together, and later for the merge.
    pub working: usize,
    /// As large as the job allows, so that a task that fits writes its output once.
    pub first_buffer: usize,
    /// Half, so that one buffer fills while the other is spilled.
    pub later_buffer: usize,
    merge_runs: usize,
}

impl Budget {
    pub fn new(config: &Config) -> Self {
        let chunk = (config.memory / 128).clamp(MIN_CHUNK, MAX_CHUNK);
        let chunk = 1 << chunk.ilog2();
        let host = config.memory / 8;
        let reserved = OVERHEAD_CHUNKS * chunk
            + if config.order_source == OrderSource::Exact { 0 } else { host };
        let working = config.memory.saturating_sub(reserved).max(2 * MIN_BUFFER);
        let share = (config.memory as f64 * f64::from(config.spill_share)) as usize;
        let first_buffer = share.clamp(MIN_BUFFER, working);
        let later_buffer = first_buffer.min(working / 2);
        let merge_runs = config.merge_factor.max(WIDE_MERGE);
        let scratch = SCRATCH_CHUNKS * chunk;
        Self { chunk, scratch, host, working, first_buffer, later_buffer, merge_runs }
    }

    pub fn spill_file_size(&self, spill_size: u64) -> u64 {
        (spill_size / FILES_PER_SPILL).max(MIN_SPILL_FILE * self.chunk as u64)
    }

    /// The limits of a merge beside `held` bytes of buffer.
    pub fn merge_limits(&self, held: usize) -> MergeLimits {
        MergeLimits { runs: self.merge_runs, memory: self.working.saturating_sub(held) }
    }
}
