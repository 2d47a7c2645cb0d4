//! Divides the memory bound.

use crate::config::{Combine, Config, OrderSource};
use crate::merge::MergeLimits;

const MIN_CHUNK: usize = 8 << 10;
const MAX_CHUNK: usize = 256 << 10;
pub const MIN_BUFFER: usize = 64 << 10;

/// In chunks: the scratch of one sort.
const SCRATCH_CHUNKS: usize = 4;

/// In chunks: two sorts' scratch, both queues, the writer's staging, and the combiner's batches.
const OVERHEAD_CHUNKS: usize = 24;

/// In chunks: the part of that which only a second buffer or the host's combiner needs. Work in halves
/// has no writer thread, whose queue leaves the room for a second sort and a second file.
const LATER_OVERHEAD_CHUNKS: usize = 8;

/// More keys at once would save the host's comparator little. `MemoryPlan` in the shim knows this.
const MAX_HOST: usize = 16 << 20;

/// One pass may read this many runs even if the job's merge factor is lower: a run costs one chunk,
/// and a second pass costs all the data again.
const WIDE_MERGE: usize = 256;

/// In a task that borrows, this part of the working memory is for merging a round beside the buffer.
const ROUND_MERGE_PART: usize = 4;
const MIN_HELD_CHUNK: usize = 4 << 10;

pub struct Budget {
    pub chunk: usize,
    /// No larger batch is queued for the intake thread.
    pub queued_batch: usize,
    /// How much of the heap may hold sorted runs. If it is not 0, the rest of the budget is small.
    pub loan: usize,
    /// The size of the chunks of a run in memory.
    pub held_chunk: usize,
    pub scratch: usize,
    /// For keys on their way through the host's comparator.
    pub host: usize,
    /// For the records together, and later for the merge.
    pub working: usize,
    /// What a task's first round may take beyond that.
    pub first_round_extra: usize,
    /// As large as the job allows, so that a task that fits writes its output once.
    pub first_buffer: usize,
    /// Half, so that one buffer fills while the other is spilled.
    pub later_buffer: usize,
    /// The size of stock's buffer, and how much of it fills before a spill.
    pub stock_buffer: usize,
    pub stock_spill: usize,
    merge_runs: usize,
}

impl Budget {
    pub fn new(config: &Config) -> Self {
        let share_of = |memory: usize| (memory as f32 * config.spill_share) as usize;
        let memory = config.memory.min(config.beside_heap.unwrap_or(usize::MAX));
        let loan = if memory < config.memory { config.memory } else { 0 };
        let chunk_for = |memory: usize| 1 << (memory / 128).clamp(MIN_CHUNK, MAX_CHUNK).ilog2();
        let chunk = chunk_for(memory);
        let host = (memory / 8).min(MAX_HOST);
        let reserved = OVERHEAD_CHUNKS * chunk
            + if config.order_source == OrderSource::Exact { 0 } else { host };
        let stock_buffer = config.stock_memory.unwrap_or(config.memory);
        let stock_spill = share_of(stock_buffer);
        // Given stock's buffer, a task holds what stock spills at once, even if the overhead must then
        // lie beyond the bound.
        let least = if loan == 0 && memory >= stock_buffer { stock_spill } else { 0 };
        let working = memory.saturating_sub(reserved).max(least).max(2 * MIN_BUFFER);
        let (first_buffer, later_buffer, held_chunk) = if loan == 0 {
            let first_buffer = share_of(memory).clamp(MIN_BUFFER, working);
            (first_buffer, first_buffer.min(working / 2), chunk)
        } else {
            let (readers, runs) = (working / ROUND_MERGE_PART, loan / working + 1);
            (working - readers, working - readers, (readers / runs).clamp(MIN_HELD_CHUNK, chunk))
        };
        Self {
            chunk,
            queued_batch: chunk_for(config.memory),
            loan,
            held_chunk,
            scratch: SCRATCH_CHUNKS * chunk,
            host,
            working,
            first_round_extra: if config.combine == Combine::Host {
                0
            } else {
                LATER_OVERHEAD_CHUNKS * chunk
            },
            first_buffer,
            later_buffer,
            stock_buffer,
            stock_spill,
            merge_runs: config.merge_factor.max(WIDE_MERGE),
        }
    }

    /// The limits from which runs must be merged early. A second pass over the disk is worse than covering
    /// more native memory with the loan.
    pub fn widest_merge(&self, held: usize) -> MergeLimits {
        MergeLimits {
            runs: self.merge_runs,
            memory: self.working.max(self.loan).saturating_sub(held),
        }
    }

    /// The limits of a merge beside `held` bytes of records.
    pub fn merge_limits(&self, held: usize) -> MergeLimits {
        MergeLimits { runs: self.merge_runs, memory: self.working.saturating_sub(held) }
    }
}
