//! Begins to sort a full buffer on a thread that would otherwise wait for the last spill.

use super::{RecordSizes, SortPlan, distribute, sorter, start_of};
use crate::buffer::{Buffer, Mode};
use crate::error::Result;
use crate::host::Phase;
use crate::monitor::Monitor;
use crate::order::Method;

/// The sort stops only between partitions. One with more than this part of the records could hold the
/// mapper up long after that spill has ended.
const LARGEST_PART: usize = 4;

/// How far the sort of a buffer has come.
#[derive(Clone, Copy)]
pub struct HeadStart {
    pub(super) sizes: RecordSizes,
    pub(super) sorted_partitions: usize,
}

impl HeadStart {
    /// Sorts for as long as `has_time`. Unless it returns `None`, the buffer can take no more records.
    pub fn take(
        buffer: &mut Buffer,
        plan: &SortPlan<'_>,
        monitor: &Monitor,
        has_time: impl Fn() -> bool,
    ) -> Result<Option<Self>> {
        let method = &buffer.method().clone();
        let is_native =
            !matches!((method, plan.order.method()), (Method::Host, _) | (_, Method::Host));
        if buffer.mode() != Mode::Plain || !is_native || !has_time() {
            return Ok(None);
        }
        let _timer = monitor.time(Phase::Sorting);
        let (mut parts, _) = buffer.seal()?;
        let sizes = distribute(&mut parts, method, plan.middle)?;
        let (entries, mut sorted_partitions) = (parts.entries.len(), 0);
        let mut sorter = sorter(method, entries, plan, monitor)?;
        for &end in &*parts.partition_counts {
            let range = start_of(parts.partition_counts, sorted_partitions)..end as usize;
            if range.len() > entries / LARGEST_PART || !has_time() {
                break;
            }
            sorter.sort(parts.records, &mut parts.entries[range])?;
            sorted_partitions += 1;
        }
        Ok(Some(Self { sizes, sorted_partitions }))
    }
}
