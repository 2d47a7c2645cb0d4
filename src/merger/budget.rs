//! Divides the memory of a merger.

use crate::merge::{INPUT_MEMORY, key_copies};
use crate::runs::MergeLimits;
use crate::task::Settings;

const MIN_CHUNK: usize = 4 << 10;
const MAX_CHUNK: usize = 128 << 10;

/// Chunks shrink until a merge can take all maps at once, or this many.
const WIDE_MERGE: usize = 128;

#[derive(Clone, Copy)]
pub struct Budget {
    pub chunk: usize,
    /// A merge of all maps could still take runs with chunks of this size.
    pub largest_chunk: usize,
    /// For keys on their way through the job's comparator.
    pub java: usize,
    /// Segments that take no more than this stay in memory while the reducer runs.
    pub kept: usize,
    /// For the records that a worker has merged ahead of the reader.
    pub merged_ahead: usize,
    /// How many runs of usual records one merge takes.
    pub width: usize,
    readers: usize,
}

impl Budget {
    pub fn new(settings: &Settings, maps: usize) -> Self {
        let java = settings.memory / 4;
        let readers = settings.memory - if settings.may_compare_in_java() { java } else { 0 };
        // A reader holds a chunk, which may grow by a quarter.
        let each = (readers / maps.clamp(1, WIDE_MERGE)).saturating_sub(INPUT_MEMORY);
        let chunk = 1 << (each / 5 * 4).clamp(MIN_CHUNK, MAX_CHUNK).ilog2();
        // This solves the sum in `RunStore::reader_memory_of` for a run's largest chunk.
        let copies = key_copies(settings.may_compare_in_java());
        let largest_chunk = (each + copies * chunk) / (5 + 4 * copies) * 4;
        let width = (readers / (chunk / 4 * 5 + INPUT_MEMORY)).max(2);
        let (kept, merged_ahead) = (settings.memory / 4, settings.memory / 12);
        Self { chunk, largest_chunk, java, kept, merged_ahead, width, readers }
    }

    /// The size of the chunks of a run that has this `share` of a merge's records. Together they take
    /// half of the merge's memory.
    pub fn chunk_for_share(&self, share: f64) -> usize {
        (((self.readers / 2) as f64 * share) as usize).clamp(MIN_CHUNK, self.chunk)
    }

    /// The limits of a merge beside `held` bytes of segments.
    pub fn merge_limits(&self, held: usize) -> MergeLimits {
        MergeLimits { runs: usize::MAX, memory: self.readers.saturating_sub(held) }
    }
}
