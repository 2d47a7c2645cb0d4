//! Decides where each segment goes, and when runs are merged before the end. It only computes.
//!
//! The page cache holds a segment for free, so the usual place is the disk. A segment waits in the heap
//! only where stock would hold it too, and where that spares the disk: for a combiner, for a reducer
//! that may keep its input in memory, or because the last merge could not take a run for each map.

use super::budget::Budget;
use super::stock::StockShuffle;
use crate::config::{Combine, Config, OrderSource, ShuffleConfig};
use crate::merge::INPUT_MEMORY;
use crate::output::END_MARK;

/// The least and the most that many maps' segments are gathered to, before they are merged to one run.
const BATCH: (u64, u64) = (8 << 20, 64 << 20);
/// A larger segment is a fair run by itself.
const LARGEST_GATHERED: u64 = 8 << 20;
/// What a run adds to a batch beside its bytes, so that one merge can take a batch of tiny ones.
const RUN_WEIGHT: u64 = 32 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Beside the heap, where it may stay while the reducer runs.
    Native,
    Heap,
    Disk,
}

/// A merge of all committed segments that are in memory, to one run on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeldMerge {
    pub combines: bool,
}

#[derive(Clone, Copy)]
pub struct Schedule {
    stock: StockShuffle,
    budget: Budget,
    maps: u64,
    has_combiner: bool,
    /// Whether a merge may call the job's comparator.
    may_compare_in_host: bool,
    /// The segments in memory, from their reservation until they have been merged or aborted.
    held: u64,
    native: u64,
    /// The weight of those that are committed, and that no merge has taken yet.
    gathered: u64,
    /// The number and size of all committed segments.
    seen: (u64, u64),
}

impl Schedule {
    pub fn new(config: &Config, shuffle: &ShuffleConfig, budget: Budget) -> Self {
        Self {
            stock: StockShuffle::new(shuffle, config.merge_factor),
            budget,
            maps: shuffle.maps as u64,
            has_combiner: config.combine == Combine::Host,
            may_compare_in_host: config.order_source != OrderSource::Exact,
            held: 0,
            native: 0,
            gathered: 0,
            seen: (0, 0),
        }
    }

    /// Whether only holding what stock holds keeps the task from writing more than stock does.
    pub fn holds_as_stock(&self) -> bool {
        self.has_combiner || self.stock.kept > 0
    }

    /// How much of the heap may stay borrowed while the reducer runs.
    pub fn kept_in_heap(&self) -> u64 {
        self.stock.kept
    }

    /// Where a segment of `size` bytes goes, or `None` if it must wait for the merge that `is_merging`.
    pub fn place(&self, size: u64, is_merging: bool) -> Option<Place> {
        let is_gathered = self.maps > self.budget.width as u64 && size <= LARGEST_GATHERED;
        let place = if size <= END_MARK.len() as u64 {
            return Some(Place::Native);
        } else if !self.stock.holds(size) {
            Place::Disk
        } else if self.native + self.native_cost(size) <= self.budget.kept as u64 {
            Place::Native
        } else if self.holds_as_stock() || is_gathered {
            Place::Heap
        } else {
            Place::Disk
        };
        if place == Place::Disk || !self.is_full() {
            Some(place)
        } else {
            // Only a merge frees memory, so without one a wait would never end.
            (!is_merging).then_some(Place::Disk)
        }
    }

    /// As in stock, the segment that passes the limit is still taken.
    pub fn is_full(&self) -> bool {
        self.held > self.batch().map_or(u64::MAX, |batch| batch / 2 * 3).min(self.stock.memory)
    }

    pub fn reserve(&mut self, size: u64, place: Place) {
        self.held += if place == Place::Disk { 0 } else { size };
        self.native += if place == Place::Native { self.native_cost(size) } else { 0 };
    }

    pub fn release(&mut self, size: u64, place: Place) {
        self.held -= if place == Place::Disk { 0 } else { size };
        self.native -= if place == Place::Native { self.native_cost(size) } else { 0 };
    }

    /// Counts a complete segment, and returns the merge that is due with it.
    pub fn commit(&mut self, size: u64, place: Place) -> Option<HeldMerge> {
        self.seen = (self.seen.0 + 1, self.seen.1 + size);
        if place != Place::Disk && size > END_MARK.len() as u64 {
            self.gathered += size + RUN_WEIGHT;
        }
        let stock_merges = self.stock.commit(size);
        let is_due = match self.batch() {
            Some(batch) if self.maps > self.budget.width as u64 => self.gathered >= batch,
            // What fits beside the heap stays there, unless the job allows even less.
            Some(_) => stock_merges && self.held >= self.stock.merge_at,
            None => stock_merges,
        };
        is_due.then(|| {
            self.gathered = 0;
            HeldMerge { combines: self.has_combiner }
        })
    }

    /// How many of the `spilled` runs to merge now, so that little of that work is left for the end.
    pub fn spilled_to_merge(&self, spilled: usize) -> usize {
        if self.may_merge() && spilled >= 2 * self.budget.width { self.budget.width } else { 0 }
    }

    /// The size of the chunks in which a held segment is stored. A merge reads one chunk of each of its
    /// runs at a time, so each segment gets its share of the merge's memory.
    pub fn held_chunk(&self, size: u64, place: Place) -> usize {
        let together = self.batch().unwrap_or(self.stock.merge_at).max(1);
        let share = (size as f64 / together as f64).max(1.0 / self.maps.max(1) as f64);
        if place == Place::Heap { self.budget.chunk_for_share(share) } else { self.budget.chunk }
    }

    /// The job's code runs beside the reducer's thread only once stock's would have.
    fn may_merge(&self) -> bool {
        !self.may_compare_in_host || self.stock.has_merged
    }

    /// The weight from which held segments are merged, or `None` if that happens only where stock does it.
    fn batch(&self) -> Option<u64> {
        let expected = self.seen.1 / self.seen.0.max(1) * self.maps;
        let batch = (expected / (self.budget.width as u64 / 2)).clamp(BATCH.0, BATCH.1);
        (!self.holds_as_stock() && self.may_merge()).then_some(batch.min(self.stock.merge_at))
    }

    /// A segment's own memory, and that of reading it in the last merge.
    fn native_cost(&self, size: u64) -> u64 {
        size + size.min(self.budget.chunk as u64) / 4 * 5 + INPUT_MEMORY as u64
    }
}
