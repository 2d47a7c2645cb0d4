//! Which runs to merge early, when one pass cannot take them all. A run is known here by the memory
//! that reading it takes.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct MergeLimits {
    pub runs: usize,
    pub memory: usize,
}

impl MergeLimits {
    /// Two runs always fit, however large their records: a merge has to get somewhere.
    pub fn fit(self, runs: usize, memory: usize) -> bool {
        runs <= 2 || (runs <= self.runs && memory <= self.memory)
    }

    /// The fewest runs from `start` on that help as much as one merge can, or `None` if all fit.
    /// Only neighbours are merged, which keeps equal keys in order.
    pub fn early_merge(self, runs: &[usize], start: usize) -> Option<Range<usize>> {
        let total: usize = runs.iter().sum();
        if self.fit(runs.len(), total) {
            return None;
        }
        let start = if start + 2 <= runs.len() { start } else { 0 };
        let (mut memory, mut largest, mut end) = (runs[start], runs[start], start + 1);
        while end < runs.len()
            && self.fit(end + 1 - start, memory + runs[end])
            && !self.fit(runs.len() + 1 - (end - start), total + largest - memory)
        {
            (memory, largest, end) = (memory + runs[end], largest.max(runs[end]), end + 1);
        }
        Some(start..end)
    }
}
