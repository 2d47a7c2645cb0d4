//! Turns a buffer into a source of sorted records.

mod checked;
mod grouped;
mod head_start;
mod hosted;
mod native;
mod plain;
mod radix;
mod short_key;

use std::sync::Arc;

use checked::CheckedSorter;
pub use head_start::HeadStart;
use hosted::HostSorter;
use native::NativeSorter;

use crate::buffer::{Buffer, SortKeyPlace, StoreParts, counts_to_starts};
use crate::error::Result;
use crate::host::Phase;
use crate::memory::{prefetch, prefetch_stream};
use crate::monitor::Monitor;
use crate::order::prefix::{self, Prefix};
use crate::order::{Check, Direct, KeyOrder, Method};
use crate::record::{Record, batch};
use crate::stream::Source;

pub struct SortPlan<'a> {
    pub order: &'a Arc<KeyOrder>,
    pub scratch_memory: usize,
    pub host_memory: usize,
    /// Sorts everything before the first record is read. Otherwise each partition is sorted when
    /// its turn comes, while the one before is being written.
    pub eager: bool,
    /// The first partition of the upper half.
    pub middle: usize,
    pub head_start: Option<HeadStart>,
}

/// The sizes of a buffer's records, in bytes.
#[derive(Clone, Copy, Default)]
pub struct RecordSizes {
    pub lower_half: u64,
    pub all: u64,
    /// Of a grouped buffer's records, only the keys count here.
    pub largest: usize,
}

/// A source that can be split in halves once, before any of it has been read.
pub trait SortedRecords<'a>: Source {
    fn sizes(&self) -> RecordSizes;

    fn split_off_upper(&mut self) -> Result<Box<dyn SortedRecords<'a> + 'a>>;
}

pub fn sort<'a>(
    buffer: &'a mut Buffer,
    plan: &SortPlan<'_>,
    monitor: &'a Monitor,
) -> Result<Box<dyn SortedRecords<'a> + 'a>> {
    let _timer = monitor.time(Phase::Sorting);
    let method = &buffer.method().clone();
    let (mut parts, log) = buffer.seal()?;
    let HeadStart { sizes, sorted_partitions } = match plan.head_start {
        Some(head_start) => head_start,
        None => {
            HeadStart { sizes: distribute(&mut parts, method, plan.middle)?, sorted_partitions: 0 }
        }
    };
    let sorter = sorter(method, parts.entries.len(), plan, monitor)?;
    if let Some(log) = log {
        return Ok(Box::new(grouped::GroupedRecords::new(
            parts,
            log,
            sorter,
            plan.middle,
            sizes.largest,
            monitor,
        )?));
    }
    let mut records =
        plain::PlainRecords::new(parts, sorter, sorted_partitions, plan.middle, sizes, monitor);
    // A merge of runs may be about to start, and will need the host's memory.
    if plan.eager || matches!(method, Method::Host) || matches!(plan.order.method(), Method::Host) {
        records.sort_all()?;
    }
    Ok(Box::new(records))
}

fn place_of_sort_keys(method: &Method) -> SortKeyPlace {
    match method {
        Method::Direct(direct) => SortKeyPlace::InKey(*direct),
        Method::Encoded(_) => SortKeyPlace::AfterRecord,
        Method::Host => SortKeyPlace::InKey(Direct::BYTES),
    }
}

fn sorter<'a>(
    method: &Method,
    entries: usize,
    plan: &SortPlan<'_>,
    monitor: &'a Monitor,
) -> Result<Box<dyn Sorter<'a> + 'a>> {
    let scratch = entries.min(plan.scratch_memory / size_of::<Prefix>());
    let native = NativeSorter::new(place_of_sort_keys(method), scratch, monitor)?;
    Ok(if let Method::Host = method {
        Box::new(HostSorter::new(native, plan.host_memory, plan.order.clone()))
    } else if plan.order.is_guess() {
        // Two such sorts may run at once.
        let memory = plan.host_memory / 2;
        let host = HostSorter::new(native, memory, plan.order.clone());
        let check = Check::new(plan.order, method.clone(), memory);
        Box::new(CheckedSorter::new(host, check, plan.order.clone()))
    } else {
        Box::new(native)
    })
}

/// Orders the entries of one partition. An entry's tag is its record's offset in `bytes`.
trait Sorter<'a>: Send {
    fn sort(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()>;

    /// Rewrites sorted entries of distinct keys, so that equal keys have the same rank.
    fn rank(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()>;

    /// One more, for another thread.
    fn another(&self) -> Result<Box<dyn Sorter<'a> + 'a>>;
}

/// Makes an entry for each record, in its partition's range, and turns the partitions' counts into
/// their ends.
fn distribute(parts: &mut StoreParts<'_>, method: &Method, middle: usize) -> Result<RecordSizes> {
    let keys = place_of_sort_keys(method);
    counts_to_starts(parts.partition_counts);
    let flip =
        if let SortKeyPlace::InKey(direct) = keys { Prefix::from(direct.flip) << 64 } else { 0 };
    let (bytes, mut at) = (&*parts.records, 0);
    let mut sizes = RecordSizes::default();
    while at < parts.records_end {
        let record = Record::read(bytes, at + batch::PARTITION_SIZE)?;
        let key = keys.locate(bytes, record);
        prefetch_stream(bytes, at);
        let partition = batch::partition_of(bytes, record) as usize;
        sizes.lower_half += record.len() as u64 * u64::from(partition < middle);
        sizes.all += record.len() as u64;
        sizes.largest = sizes.largest.max(record.len());
        let next = &mut parts.partition_counts[partition];
        prefetch(parts.entries, *next as usize + 8);
        parts.entries[*next as usize] =
            prefix::of(&bytes[key.start..], key.len(), record.start as u32) ^ flip;
        *next += 1;
        at = if parts.has_sort_keys {
            SortKeyPlace::AfterRecord.locate(bytes, record).end
        } else {
            record.end
        };
    }
    Ok(sizes)
}

/// The number of the first entry of `partition`.
fn start_of(partition_ends: &[u32], partition: usize) -> usize {
    partition.checked_sub(1).map_or(0, |before| partition_ends[before] as usize)
}

/// How many entries ahead of its use a record is prefetched.
const LOOK_AHEAD: usize = 12;

/// Asks for the first two cache lines of the record whose turn comes `LOOK_AHEAD` after `index`.
#[inline(always)]
fn prefetch_ahead(bytes: &[u8], entries: &[Prefix], index: usize) {
    if let Some(&entry) = entries.get(index + LOOK_AHEAD) {
        prefetch(bytes, prefix::tag(entry));
        prefetch(bytes, prefix::tag(entry) + 63);
    }
}

#[inline(always)]
fn record_of(bytes: &[u8], entry: Prefix) -> Record {
    Record::read(bytes, prefix::tag(entry)).expect("a stored record")
}
