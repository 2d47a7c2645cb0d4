//! Where the framework's own sorter would spill the same records. Those points decide how often the job's
//! combiner runs, on which thread its comparator does, and how much disk a task needs. So a sorter spills
//! at them or later.

use crate::error::Result;

pub trait SpillPoints: Send {
    /// Counts the first records of `batch`, as far as they go to one spill. Each is `extra` bytes longer
    /// than it looks. Returns their length, and whether a spill ends before them.
    fn take(&mut self, batch: &[u8], extra: usize) -> Result<(usize, bool)>;

    /// Whether it must see records even after the sorter has no more questions about them.
    fn counts_all(&self) -> bool;

    /// Whether the last record would be spilled alone, and so pass no combiner.
    fn is_oversized(&self) -> bool;

    /// Whether the job's code would have run on another thread than the mapper's by now.
    fn has_spilled_aside(&self) -> bool;

    /// What the spill that is filling still takes, as a multiple of `records` that have `bytes` in a batch.
    fn room(&self, records: usize, bytes: usize) -> f64;

    /// Fails if the job allows neither the framework's number of spills nor this one.
    fn check_count(&self, spills: usize) -> Result<()>;

    /// Whether the job's combiner runs again in the merge of the spills.
    fn combines_in_merge(&self) -> bool;
}
