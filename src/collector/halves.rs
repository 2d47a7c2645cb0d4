//! The merge in halves. Where the place of each segment is known in advance, two threads each merge
//! and write half of the partitions. This file decides when.

use super::sorted::SortedBuffer;
use super::task::Task;
use crate::config::{Cipher, Codec, Combine, Config, OrderSource};
use crate::order::Method;
use crate::sort::RecordSizes;
use crate::spill::Run;

/// With a smaller share of the bytes in one half, a thread that only writes helps more.
const LEAST_SHARE: f64 = 0.25;

/// Less output than this is not worth sharing.
const LEAST_CHUNKS: u64 = 8;

/// The first partition of the upper half, for a job whose halves may be merged apart.
pub fn middle(config: &Config) -> Option<u32> {
    // Only then does the size of the records tell where the upper half starts in the output.
    let keeps_size = matches!(config.cipher, Cipher::None)
        && config.codec == Codec::None
        && config.combine == Combine::None;
    (keeps_size && config.order_source != OrderSource::Host && config.partitions > 1)
        .then_some(config.partitions / 2)
}

pub struct Halves {
    pub middle: u32,
    /// The size of the records in the partitions below `middle`.
    pub lower_bytes: u64,
}

impl Halves {
    /// Where to divide the partitions, if two merges at once are possible, pay, and fit beside `held`
    /// bytes of records.
    pub fn of(
        task: &Task,
        runs: &[Run],
        last: Option<&SortedBuffer<'_>>,
        held: usize,
    ) -> Option<Self> {
        let middle = task.spills.settings.middle?;
        let RecordSizes { mut lower_half, mut all, mut largest } =
            last.map(|last| last.records.sizes()).unwrap_or_default();
        for run in runs {
            let Run::Spilled(spill) = run else { return None };
            (lower_half, all) = (lower_half + spill.lower_bytes, all + run.stored_size());
            largest = largest.max(run.largest_chunk());
        }
        let is_native = !matches!(task.order.method(), Method::Host);
        let is_even = (LEAST_SHARE..1.0 - LEAST_SHARE).contains(&(lower_half as f64 / all as f64));
        // Each merge would hold its own copies of a large record.
        let are_small = largest <= 2 * task.budget.chunk && task.large_values.is_empty();
        let pays = is_even && all >= LEAST_CHUNKS * task.budget.chunk as u64;
        (is_native && are_small && pays && task.merges_fit(2, runs, held))
            .then_some(Self { middle, lower_bytes: lower_half })
    }

    /// Whether to spill `last`, which takes `held` bytes, to make room for two merges. One more spill
    /// among so many costs less than merging on one thread.
    pub fn need_room(task: &Task, runs: &[Run], last: &SortedBuffer<'_>, held: usize) -> bool {
        let two_readers = 2 * task.merger.reader_memory(runs).into_iter().max().unwrap_or(0);
        !task.merges_fit(2, runs, held) && Self::of(task, runs, Some(last), two_readers).is_some()
    }
}
