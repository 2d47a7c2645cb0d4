//! Turns a buffer into sources of sorted records, one for each range of its partitions.

mod checked;
mod grouped;
mod java;
mod native;
mod plain;
mod radix;
mod ranges;
mod short_key;

use std::sync::Arc;

use checked::CheckedSorter;
use java::JavaSorter;
use native::NativeSorter;
pub use ranges::Ranges;

use crate::buffer::{Buffer, SortKeyPlace, StoreParts, counts_to_starts};
use crate::error::Result;
use crate::memory::{prefetch, prefetch_stream};
use crate::order::prefix::{self, Prefix};
use crate::order::{Check, Direct, KeyOrder, Method};
use crate::record::{Record, batch};
use crate::stream::Source;
use crate::task::Monitor;
use crate::task::Phase;

#[derive(Clone, Copy)]
pub struct SortPlan<'a> {
    pub order: &'a Arc<KeyOrder>,
    pub ranges: Ranges,
    pub scratch_memory: usize,
    pub java_memory: usize,
    pub monitor: &'a Monitor,
}

/// The records of one range. Any thread may read them, and sorts them as it does.
pub struct SortedRange<'a> {
    pub records: Box<dyn Source + 'a>,
    pub sizes: RecordSizes,
}

/// In bytes.
#[derive(Clone, Copy, Default)]
pub struct RecordSizes {
    pub all: u64,
    /// Of a grouped buffer's records, only the keys count here.
    pub largest: usize,
}

pub fn sort<'a>(buffer: &'a mut Buffer, plan: SortPlan<'a>) -> Result<Vec<SortedRange<'a>>> {
    let _timer = plan.monitor.time(Phase::Sorting);
    let method = buffer.method().clone();
    let (mut parts, log) = buffer.seal()?;
    let sizes = distribute(&mut parts, &method, plan.ranges)?;
    match log {
        Some(log) => grouped::sort(parts, log, &method, plan, sizes),
        None => Ok(plain::sort(parts, &method, plan, sizes)),
    }
}

fn place_of_sort_keys(method: &Method) -> SortKeyPlace {
    match method {
        Method::Direct(direct) => SortKeyPlace::InKey(*direct),
        Method::Encoded(_) => SortKeyPlace::AfterRecord,
        Method::Java => SortKeyPlace::InKey(Direct::BYTES),
    }
}

fn sorter<'a>(method: &Method, entries: usize, plan: SortPlan<'a>) -> Result<Box<dyn Sorter + 'a>> {
    let scratch = entries.min(plan.scratch_memory / size_of::<Prefix>());
    let native = NativeSorter::new(place_of_sort_keys(method), scratch, plan.monitor)?;
    Ok(if let Method::Java = method {
        Box::new(JavaSorter::new(native, plan.java_memory, plan.order.clone()))
    } else if plan.order.is_guess() {
        // Other threads may be sorting other ranges.
        let memory = plan.java_memory / 2;
        let java = JavaSorter::new(native, memory, plan.order.clone());
        let check = Check::new(plan.order, method.clone(), memory);
        Box::new(CheckedSorter::new(java, check, plan.order.clone()))
    } else {
        Box::new(native)
    })
}

/// Orders the entries of one partition. An entry's tag is its record's offset in `bytes`.
trait Sorter: Send {
    fn sort(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()>;

    /// Rewrites sorted entries of distinct keys, so that equal keys have the same rank.
    fn rank(&mut self, bytes: &[u8], entries: &mut [Prefix]) -> Result<()>;
}

/// Makes an entry for each record, in its partition's range, and turns the partitions' counts into
/// their ends. Returns the sizes of each range.
fn distribute(
    parts: &mut StoreParts<'_>,
    method: &Method,
    ranges: Ranges,
) -> Result<Vec<RecordSizes>> {
    let keys = place_of_sort_keys(method);
    counts_to_starts(parts.partition_counts);
    let flip =
        if let SortKeyPlace::InKey(direct) = keys { Prefix::from(direct.flip) << 64 } else { 0 };
    let (bytes, mut at) = (&*parts.records, 0);
    let mut sizes = vec![RecordSizes::default(); ranges.count()];
    while at < parts.records_end {
        let record = Record::read(bytes, at + batch::PARTITION_SIZE)?;
        let key = keys.locate(bytes, record);
        prefetch_stream(bytes, at);
        let partition = batch::partition_of(bytes, record) as usize;
        let range = &mut sizes[ranges.of(partition)];
        (range.all, range.largest) =
            (range.all + record.len() as u64, range.largest.max(record.len()));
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
