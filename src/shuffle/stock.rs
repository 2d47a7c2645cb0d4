//! Follows what stock's merge manager would do with the same segments. That decides how much of the
//! heap a reducer may hold, where its combiner runs, and from when the job's code may run beside the
//! reducer's thread.

use crate::config::ShuffleConfig;

#[derive(Clone, Copy)]
pub struct StockShuffle {
    /// It takes no further segment into memory while it holds more than this.
    pub memory: u64,
    /// It merges the segments in memory once they reach this size.
    pub merge_at: u64,
    /// This much may stay in memory while the reducer runs.
    pub kept: u64,
    largest_held: u64,
    /// It merges on disk once it has this many files.
    files_to_merge: usize,
    committed: u64,
    files: usize,
    /// Whether it has merged on a thread of its own.
    pub has_merged: bool,
}

impl StockShuffle {
    pub fn new(config: &ShuffleConfig, merge_factor: usize) -> Self {
        // Stock multiplies in single precision. It refuses a share outside its range, which counts
        // here as the nearest one.
        let part = |whole: u64, share: f32| (whole as f32 * share.clamp(0.0, 1.0)) as u64;
        let memory = part(config.heap, config.input_share);
        Self {
            memory,
            merge_at: (memory as f32 * config.merge_share) as u64,
            kept: part(memory, config.kept_share),
            largest_held: part(memory, config.segment_share).min(i32::MAX as u64),
            files_to_merge: 2 * merge_factor - 1,
            committed: 0,
            files: 0,
            has_merged: false,
        }
    }

    /// Whether a segment of this size goes to memory.
    pub fn holds(&self, size: u64) -> bool {
        size <= self.largest_held
    }

    /// Counts a segment, and returns whether stock now merges all that it has in memory, through the
    /// job's combiner if there is one.
    pub fn commit(&mut self, size: u64) -> bool {
        self.committed += if self.holds(size) { size } else { 0 };
        let merges = self.holds(size) && self.committed >= self.merge_at;
        if merges {
            self.committed = 0;
        }
        self.files += usize::from(merges || !self.holds(size));
        self.has_merged |= merges || self.files >= self.files_to_merge;
        merges
    }
}
