//! Merges by a guessed order, and passes a chunk on only when the host's comparator has checked it.
//!
//! Runs that are each sorted do not prove that the guess merges them rightly. But if a chunk's keys
//! are in order, and its last one follows no run's next key, each was the least when it was taken.
//! Otherwise the chunk's records go back to their runs, and the host merges from there.

use std::sync::Arc;

use super::Merger;
use super::hosted::HostMerge;
use super::native::NativeMerge;
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::order::{Check, KeyOrder, Winners};
use crate::record::Record;
use crate::stream::{Chunk, Cursor, Source};

pub struct CheckedMerge<'a> {
    /// Gone once the guess has failed.
    native: Option<NativeMerge<'a>>,
    host: Option<HostMerge<'a>>,
    check: Check,
    /// The input of each stretch of records in the current chunk, and where the stretch ends.
    origins: Vec<(u32, u32)>,
    order: Arc<KeyOrder>,
    host_memory: usize,
    monitor: Monitor,
}

impl<'a> CheckedMerge<'a> {
    pub fn new(native: NativeMerge<'a>, check: Check, merger: &Merger) -> Self {
        Self {
            native: Some(native),
            host: None,
            check,
            origins: Vec::new(),
            order: merger.order.clone(),
            // Two such merges may run at once.
            host_memory: merger.host_memory / 2,
            monitor: merger.monitor.clone(),
        }
    }

    fn is_in_order(check: &mut Check, chunk: &Chunk, merge: &NativeMerge<'_>) -> Result<bool> {
        let mut last = None;
        for (partition, records) in chunk.partitions() {
            Record::for_each(records, |record| {
                last = Some((partition, record.key_in(records)));
                check.push(record.key_in(records), false)
            })?;
            if !check.finish()? {
                return Ok(false);
            }
        }
        let Some((partition, last)) = last else { return Ok(true) };
        for cursor in merge.cursors().filter(|cursor| cursor.partition() == Some(partition)) {
            check.push_pair(last, cursor.record()?.key_in(cursor.bytes()))?;
        }
        check.finish()
    }

    /// Returns the records of `chunk` to their runs.
    fn undo(&self, merge: NativeMerge<'a>, chunk: &mut Chunk) -> Result<HostMerge<'a>> {
        let mut cursors = merge.into_cursors();
        let mut taken: Vec<_> = cursors.iter().map(Cursor::new_chunk).collect();
        let (mut start, mut section) = (0, 0);
        for &(input, end) in &self.origins {
            section += usize::from(end > chunk.sections[section].end);
            let records = &mut taken[input as usize];
            records.data.extend(&chunk.data[start..end as usize])?;
            records.mark_part(chunk.sections[section].partition);
            start = end as usize;
        }
        chunk.clear();
        cursors.iter_mut().zip(taken).try_for_each(|(cursor, records)| cursor.put_back(records))?;
        let winners = Winners::new(self.order.clone(), self.host_memory);
        Ok(HostMerge::new(cursors, winners, self.monitor.clone()))
    }
}

impl Source for CheckedMerge<'_> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        if let Some(mut merge) = self.native.take() {
            self.origins.clear();
            merge.fill_noting(chunk, |input, end| self.origins.push((input as u32, end as u32)))?;
            if Self::is_in_order(&mut self.check, chunk, &merge)? {
                self.native = Some(merge);
                return Ok(());
            }
            self.host = Some(self.undo(merge, chunk)?);
        }
        self.host.as_mut().ok_or(Error::Closed)?.fill(chunk)
    }
}
