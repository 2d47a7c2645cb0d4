//! Decides where each segment goes, and when runs are merged before the end. It only computes.
//!
//! The page cache holds a segment for free, so the usual place is the disk. A segment waits in the heap
//! only where the framework would hold it too, and where that spares the disk: for a combiner, for a reader
//! that may keep its input in memory, or because the last merge could not take a run for each map. Where
//! the framework stores the segments, the heap also takes small ones, and those that a file would keep
//! compressed, since each such file needs a decoder in the last merge.

use super::budget::Budget;
use crate::merge::INPUT_MEMORY;
use crate::task::{Codec, Combine, Settings};

/// The least and the most that many maps' segments are gathered to, before they are merged to one run.
const BATCH: (u64, u64) = (8 << 20, 64 << 20);
/// A larger segment is a fair run by itself.
const LARGEST_GATHERED: u64 = 8 << 20;
/// What a run adds to a batch beside its bytes, so that one merge can take a batch of tiny ones.
const RUN_WEIGHT: u64 = 32 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Beside the heap, where it may stay while the reader runs.
    Native,
    Heap,
    Disk,
}

/// A merge of all committed segments that are in memory, to one run on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeldMerge {
    pub combines: bool,
}

/// What the framework's own merge would do with the same segments. That decides how much of the heap a
/// merger may hold, where the combiner runs, and from when the job's code may leave the reader's thread.
pub trait MergePoints: Send {
    fn limits(&self) -> HeldLimits;

    /// Counts a segment, and returns whether it now merges all that it has in memory, through the job's
    /// combiner if there is one.
    fn commit(&mut self, size: u64) -> bool;

    /// Whether it has merged on a thread of its own.
    fn has_merged(&self) -> bool;
}

/// The framework's limits on segments in memory.
#[derive(Clone, Copy)]
pub struct HeldLimits {
    /// A segment of this size has no records.
    pub empty: u64,
    pub largest: u64,
    /// It takes no further segment while it holds more than this.
    pub memory: u64,
    pub merge_at: u64,
    /// This much may stay while the reader runs.
    pub kept: u64,
    /// Whether its fetchers store each segment themselves: decoded in the heap, or as it is in a file.
    pub stores_segments: bool,
}

/// What the account says of the segments in memory.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub native: u64,
    pub native_runs: usize,
    pub heap: u64,
    /// Whether a merge is under way, and so may free some of it.
    pub is_merging: bool,
}

pub struct Schedule {
    framework: Box<dyn MergePoints>,
    limits: HeldLimits,
    budget: Budget,
    maps: u64,
    has_combiner: bool,
    has_codec: bool,
    may_compare_in_java: bool,
    /// The weight of the segments in memory that no merge has taken yet.
    gathered: u64,
    /// The number and size of all committed segments.
    seen: (u64, u64),
}

impl Schedule {
    pub fn new(
        settings: &Settings,
        maps: usize,
        budget: Budget,
        framework: Box<dyn MergePoints>,
    ) -> Self {
        Self {
            limits: framework.limits(),
            framework,
            budget,
            maps: maps as u64,
            has_combiner: settings.combine == Combine::Java,
            has_codec: settings.codec != Codec::None,
            may_compare_in_java: settings.may_compare_in_java(),
            gathered: 0,
            seen: (0, 0),
        }
    }

    /// How much of the heap may stay borrowed while the reader runs.
    pub fn kept_in_heap(&self) -> u64 {
        // What would have stayed beside the heap stays in it if the framework has put it there.
        self.limits.kept.max(if self.limits.stores_segments { self.budget.kept as u64 } else { 0 })
    }

    /// Where a segment of `size` bytes goes, or `None` if it must wait for a merge.
    pub fn place(&self, size: u64, usage: Usage) -> Option<Place> {
        let place = if size <= self.limits.empty {
            return Some(Place::Native);
        } else if size > self.limits.largest {
            Place::Disk
        } else if self.fits_beside_heap(usage.native + size, usage.native_runs + 1) {
            Place::Native
        } else if self.holds_as_framework() || self.has_many_maps() && size <= LARGEST_GATHERED {
            Place::Heap
        } else {
            Place::Disk
        };
        if place == Place::Disk || !self.is_full(usage) {
            Some(place)
        } else {
            // Only a merge frees memory, so without one a wait would never end.
            (!usage.is_merging).then_some(Place::Disk)
        }
    }

    /// As in the framework, the segment that passes the limit is still taken.
    pub fn is_full(&self, usage: Usage) -> bool {
        let most = self.batch().map_or(u64::MAX, |batch| batch / 2 * 3).min(self.limits.memory);
        usage.native + usage.heap > most
    }

    /// Counts a complete segment, and returns the merge that is due with it.
    pub fn commit(&mut self, size: u64, place: Place, usage: Usage) -> Option<HeldMerge> {
        self.seen = (self.seen.0 + 1, self.seen.1 + size);
        if place != Place::Disk && size > self.limits.empty {
            self.gathered += size + RUN_WEIGHT;
        }
        let framework_merges = self.framework.commit(size);
        let is_due = match self.batch() {
            Some(batch) if self.has_many_maps() => self.gathered >= batch,
            // The little that is in memory stays there, unless the job allows even less.
            Some(_) => framework_merges && usage.native + usage.heap >= self.limits.merge_at,
            None => framework_merges,
        };
        is_due.then(|| {
            self.gathered = 0;
            HeldMerge { combines: self.has_combiner }
        })
    }

    /// Counts a segment that the framework has in a file. To it, that is like one too large to hold.
    pub fn commit_file(&mut self, size: u64) {
        self.seen = (self.seen.0 + 1, self.seen.1 + size);
        self.framework.commit(u64::MAX);
    }

    /// How many of the `spilled` runs to merge now, so that little of that work is left for the end.
    pub fn spilled_to_merge(&self, spilled: usize) -> usize {
        if self.may_merge() && spilled >= 2 * self.budget.width { self.budget.width } else { 0 }
    }

    /// The size of the chunks in which a segment is stored. A merge reads one chunk of each of its runs at
    /// a time, so each segment in the heap gets its share of the merge's memory.
    pub fn chunk(&self, size: u64, place: Place) -> usize {
        let together = self.batch().unwrap_or(self.limits.merge_at).max(1);
        let share = (size as f64 / together as f64).max(1.0 / self.maps.max(1) as f64);
        if place == Place::Heap { self.budget.chunk_for_share(share) } else { self.budget.chunk }
    }

    /// Whether only holding what the framework holds keeps the task from needing more than that does.
    fn holds_as_framework(&self) -> bool {
        self.has_combiner || self.limits.kept > 0 || self.limits.stores_segments && self.has_codec
    }

    fn has_many_maps(&self) -> bool {
        self.maps > self.budget.width as u64
    }

    /// The job's code runs beside the reader's thread only once it would have in the framework.
    fn may_merge(&self) -> bool {
        !self.may_compare_in_java || self.framework.has_merged()
    }

    /// The weight from which held segments are merged, or `None` if only the framework's points count.
    fn batch(&self) -> Option<u64> {
        let expected = self.seen.1 / self.seen.0.max(1) * self.maps;
        let batch = (expected / (self.budget.width as u64 / 2)).clamp(BATCH.0, BATCH.1);
        (!self.holds_as_framework() && self.may_merge()).then_some(batch.min(self.limits.merge_at))
    }

    /// Whether so many runs fit with the memory for reading them in the last merge.
    fn fits_beside_heap(&self, size: u64, runs: usize) -> bool {
        let readers =
            size.min((runs * self.budget.chunk) as u64) / 4 * 5 + (runs * INPUT_MEMORY) as u64;
        size + readers <= self.budget.kept as u64
    }
}
