//! Divides the memory bound. No size of a buffer or a run depends on the number of workers, and so no
//! result does.

use crate::runs::MergeLimits;
use crate::task::{Combine, OrderSource, Settings};

const MIN_CHUNK: usize = 8 << 10;
const MAX_CHUNK: usize = 256 << 10;
const MIN_HELD_CHUNK: usize = 4 << 10;
pub const MIN_BUFFER: usize = 64 << 10;
/// In chunks: the scratch of one sort.
const SCRATCH_CHUNKS: usize = 4;
/// In chunks: two sorts' scratch, the pipes, the writers' staging, and the combiner's batches.
const OVERHEAD_CHUNKS: usize = 24;
/// In chunks: what each further thread that sorts and writes takes beyond the bound.
const LANE_CHUNKS: usize = 8;
/// In chunks: the part of the overhead which only a second buffer or the job's combiner needs.
const LATER_OVERHEAD_CHUNKS: usize = 8;
/// More keys at once would save the job's comparator little.
const MAX_JAVA: usize = 16 << 20;
/// One pass may read this many runs even if the job's merge factor is lower: a run costs one chunk,
/// and a second pass costs all the data again.
const WIDE_MERGE: usize = 256;
/// In a task that borrows, this part of the working memory is for merging a round beside the buffer.
const ROUND_MERGE_PART: usize = 4;
/// Each range of a spill has files of its own, so a round has at least this many chunks for each.
const RANGE_CHUNKS: usize = 16;

/// The settings of the framework's own sorter.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub buffer: usize,
    /// The share of a buffer that fills before a spill.
    pub spill_share: f32,
    pub merge_factor: usize,
}

pub struct Budget {
    pub chunk: usize,
    /// No larger batch goes through the pipe.
    pub piped_batch: usize,
    pub scratch: usize,
    /// For keys on their way through the job's comparator. Each of several threads takes half of it.
    pub java: usize,
    /// That memory, if it is needed, with the scratch and the pipes.
    pub overhead: usize,
    /// For the records together, and later for the merge.
    pub working: usize,
    /// What a task's first round may take beyond that.
    pub first_round_extra: usize,
    /// As large as the job allows, so that a task that fits writes its output once.
    pub first_buffer: usize,
    /// Half, so that one buffer fills while the other is spilled.
    pub later_buffer: usize,
    /// How much of the heap may hold sorted runs. If it is not 0, there is one small buffer.
    pub loan: usize,
    /// The size of the chunks of a run in memory.
    pub held_chunk: usize,
    /// What the framework's own sorter spills at once.
    pub framework_spill: usize,
    pub most_ranges: usize,
    merge_runs: usize,
}

impl Sizes {
    /// What fills of `memory` before a spill. The framework multiplies in single precision.
    pub fn share_of(self, memory: usize) -> usize {
        (memory as f32 * self.spill_share) as usize
    }
}

impl Budget {
    pub fn new(settings: &Settings, sizes: Sizes) -> Self {
        let memory = settings.memory.min(settings.beside_heap.unwrap_or(usize::MAX));
        let loan = if memory < settings.memory { settings.memory } else { 0 };
        let chunk_for = |memory: usize| 1 << (memory / 128).clamp(MIN_CHUNK, MAX_CHUNK).ilog2();
        let (chunk, java) = (chunk_for(memory), (memory / 8).min(MAX_JAVA));
        let overhead =
            OVERHEAD_CHUNKS * chunk + if settings.may_compare_in_java() { java } else { 0 };

        // Given the framework's buffer, a task holds what that spills at once, even if the overhead must
        // then lie beyond the bound.
        let framework_spill = sizes.share_of(sizes.buffer);
        let least = if loan == 0 && memory >= sizes.buffer { framework_spill } else { 0 };
        let working = memory.saturating_sub(overhead).max(least).max(2 * MIN_BUFFER);
        let (first_buffer, later_buffer, held_chunk) = if loan == 0 {
            let first_buffer = sizes.share_of(memory).clamp(MIN_BUFFER, working);
            (first_buffer, first_buffer.min(working / 2), chunk)
        } else {
            let (readers, runs) = (working / ROUND_MERGE_PART, loan / working + 1);
            (working - readers, working - readers, (readers / runs).clamp(MIN_HELD_CHUNK, chunk))
        };

        // Java runs one combiner or one sort at a time.
        let has_combiner = settings.combine == Combine::Java;
        let is_serial = has_combiner || settings.order_source == OrderSource::Java;
        let ranges = later_buffer.max(loan / 2) / (RANGE_CHUNKS * chunk);
        let most_ranges = if is_serial { 1 } else { ranges.clamp(1, Settings::MOST_RANGES) };
        let further_lanes = most_ranges.min(settings.workers + 1).saturating_sub(2);
        Self {
            chunk,
            piped_batch: chunk_for(settings.memory),
            scratch: SCRATCH_CHUNKS * chunk,
            java: 2 * java / (2 + further_lanes),
            overhead: overhead + further_lanes * LANE_CHUNKS * chunk,
            working,
            first_round_extra: if has_combiner { 0 } else { LATER_OVERHEAD_CHUNKS * chunk },
            first_buffer,
            later_buffer,
            loan,
            held_chunk,
            framework_spill,
            most_ranges,
            merge_runs: sizes.merge_factor.max(WIDE_MERGE),
        }
    }

    /// The limits of a merge beside `held` bytes of records.
    pub fn merge_limits(&self, held: usize) -> MergeLimits {
        MergeLimits { runs: self.merge_runs, memory: self.working.saturating_sub(held) }
    }

    /// The limits from which runs must be merged early. A second pass over the disk is worse than covering
    /// more native memory with the loan.
    pub fn widest_merge(&self, held: usize) -> MergeLimits {
        let limits = self.merge_limits(held);
        MergeLimits { memory: limits.memory.max(self.loan), ..limits }
    }
}
