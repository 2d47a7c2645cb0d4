//! Merges by a guessed order, and passes a chunk on only when the job's comparator has checked it.
//!
//! Runs that are each sorted do not prove that the guess merges them rightly. But if a chunk's keys
//! are in order, and its last one follows no run's next key, each was the least when it was taken.
//! Otherwise the chunk's records go back to their runs, and a new merge starts from there, by the revised
//! guess or by the job's comparator.

use std::mem;
use std::sync::{Arc, Mutex};

use super::Merges;
use super::keys::SortKeys;
use super::native::NativeMerge;
use crate::error::{Error, Result};
use crate::order::{Check, Verdict};
use crate::record::Record;
use crate::stream::{Chunk, Cursor, Source};
use crate::task::Phase;
use crate::task::lock;

/// The half that runs none of the job's code, and so may work ahead on another thread. It ends when
/// the other half takes its merge away.
#[derive(Clone)]
pub struct GuessedMerge<'a, K>(Arc<Mutex<Option<NativeMerge<'a, K>>>>);

impl<'a, K> GuessedMerge<'a, K> {
    pub fn new(merge: NativeMerge<'a, K>) -> Self {
        Self(Arc::new(Mutex::new(Some(merge))))
    }
}

impl<K: SortKeys> Source for GuessedMerge<'_, K> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let Some(merge) = &mut *lock(&self.0) else { return Ok(()) };
        let mut origins = mem::take(&mut chunk.provenance.origins);
        merge.fill_noting(chunk, |run, end| origins.push((run as u32, end as u32)))?;
        chunk.provenance.origins = origins;
        let Some(last) = chunk.sections.last().map(|section| section.partition) else {
            return Ok(());
        };
        for cursor in merge.cursors().filter(|cursor| cursor.partition() == Some(last)) {
            chunk.provenance.heads.push(cursor.record()?.key_in(cursor.bytes()))?;
        }
        Ok(())
    }
}

pub struct CheckedMerge<'a, K> {
    guessed: GuessedMerge<'a, K>,
    /// Gives the chunks of `guessed`, or once the guess has failed, those of the new merge.
    source: Box<dyn Source + 'a>,
    /// Gone once the guess has failed.
    check: Option<Check>,
    merges: Merges,
}

impl<'a, K: SortKeys> CheckedMerge<'a, K> {
    pub fn new(
        guessed: GuessedMerge<'a, K>,
        source: Box<dyn Source + 'a>,
        check: Check,
        merges: Merges,
    ) -> Self {
        Self { guessed, source, check: Some(check), merges }
    }

    /// Returns the records of `chunk`, and all that have been merged after them, to their runs.
    fn undo(&mut self, chunk: &mut Chunk) -> Result<Vec<Cursor<'a>>> {
        let mut cursors = lock(&self.guessed.0).take().ok_or(Error::Closed)?.into_cursors();
        let mut taken: Vec<_> = cursors.iter().map(Cursor::new_chunk).collect();
        while !chunk.is_empty() {
            let (mut start, mut section) = (0, 0);
            for &(run, end) in &chunk.provenance.origins {
                section += usize::from(end > chunk.sections[section].end);
                let records = &mut taken[run as usize];
                records.data.extend(&chunk.data[start..end as usize])?;
                records.mark_part(chunk.sections[section].partition);
                start = end as usize;
            }
            chunk.clear();
            self.source.fill(chunk)?;
        }
        cursors.iter_mut().zip(taken).try_for_each(|(cursor, records)| cursor.put_back(records))?;
        Ok(cursors)
    }
}

fn is_in_order(check: &mut Check, chunk: &Chunk) -> Result<bool> {
    let mut last = &[][..];
    for (_, records) in chunk.partitions() {
        Record::for_each(records, |record| {
            last = record.key_in(records);
            check.push(&records[record.key..], record.key_len(), false)
        })?;
        if check.finish()? != Verdict::Agreed {
            return Ok(false);
        }
    }
    let heads = &chunk.provenance.heads;
    (0..heads.len()).try_for_each(|run| check.push_pair(last, heads.get(run)))?;
    Ok(check.finish()? == Verdict::Agreed)
}

impl<K: SortKeys> Source for CheckedMerge<'_, K> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        self.source.fill(chunk)?;
        let Some(check) = &mut self.check else { return Ok(()) };
        let _timer = self.merges.monitor.time(Phase::Merging);
        if is_in_order(check, chunk)? {
            return Ok(());
        }
        let (cursors, merges) = (self.undo(chunk)?, &self.merges);
        // Other ranges may be merging too. The relay has seen the end of its source, and takes no other.
        let (method, memory) = (merges.order.method(), merges.java_memory / 2);
        self.source = merges.merge_by(&method, cursors, memory, Ok)?;
        self.check = None;
        self.source.fill(chunk)
    }
}
