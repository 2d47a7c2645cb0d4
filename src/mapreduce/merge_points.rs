//! Follows what stock's merge manager would do with the same segments.

use super::{END_MARK, ShuffleConfig};
use crate::merger::{HeldLimits, MergePoints};

pub struct StockShuffle {
    limits: HeldLimits,
    /// It merges on disk once it has this many files.
    files_to_merge: usize,
    committed: u64,
    files: usize,
    has_merged: bool,
}

impl StockShuffle {
    pub fn new(config: &ShuffleConfig, merge_factor: usize) -> Self {
        // Stock multiplies in single precision. It refuses a share outside its range, which counts
        // here as the nearest one.
        let part = |whole: u64, share: f32| (whole as f32 * share.clamp(0.0, 1.0)) as u64;
        let memory = part(config.heap, config.input_share);
        let limits = HeldLimits {
            empty: END_MARK.len() as u64,
            largest: part(memory, config.segment_share).min(i32::MAX as u64),
            memory,
            merge_at: (memory as f32 * config.merge_share) as u64,
            kept: part(memory, config.kept_share),
            stores_segments: config.stores_segments,
        };
        Self {
            limits,
            files_to_merge: 2 * merge_factor - 1,
            committed: 0,
            files: 0,
            has_merged: false,
        }
    }
}

impl MergePoints for StockShuffle {
    fn limits(&self) -> HeldLimits {
        self.limits
    }

    fn commit(&mut self, size: u64) -> bool {
        let is_held = size <= self.limits.largest;
        self.committed += if is_held { size } else { 0 };
        let merges = is_held && self.committed >= self.limits.merge_at;
        if merges {
            self.committed = 0;
        }
        self.files += usize::from(merges || !is_held);
        self.has_merged |= merges || self.files >= self.files_to_merge;
        merges
    }

    fn has_merged(&self) -> bool {
        self.has_merged
    }
}
