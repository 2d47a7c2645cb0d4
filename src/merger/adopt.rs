//! Takes segments that the framework's fetchers store themselves, in the heap or in files. Such a run is
//! never copied: a merge reads it where it lies.

use std::sync::Arc;

use super::receive::SAMPLED_MAPS;
use super::segments::MapRun;
use super::{Merger, Place};
use crate::error::Result;
use crate::order::Sample;
use crate::record::Record;
use crate::spill::{ForeignRecords, ForeignRun, Run};
use crate::stream::Chunk;
use crate::task::Reservation;

/// A sample costs a reading of its own, so it comes from the start of a run.
const SAMPLED_BYTES: u64 = 4 << 20;

impl Merger {
    /// Chooses the heap or the disk for a segment of `size` bytes. `take_expected` then has its memory.
    /// Returns `None` if the memory stays full for a while.
    pub fn expect(&self, size: u64) -> Result<Option<Place>> {
        self.wait_briefly(|segments| segments.place(size).is_none())?;
        self.with_segments(|segments| segments.expect(size))?
    }

    /// The memory that `expect` has reserved for a segment in the heap, which has arrived or never will.
    pub fn take_expected(&self, size: u64) -> Result<Reservation> {
        self.with_segments(|segments| segments.expected.split_off(size as usize))
    }

    /// Takes a complete segment of `size` bytes into the merge.
    pub fn adopt(
        self: &Arc<Self>,
        map: u32,
        records: Arc<dyn ForeignRecords>,
        size: u64,
        place: Place,
        decoder_memory: usize,
    ) -> Result<()> {
        let chunk = self.with_segments(|segments| segments.schedule.chunk(size, place))?;
        let run = Run::Foreign(ForeignRun {
            records,
            stored_size: size,
            raw_size: size,
            chunk,
            largest_chunk: chunk,
            is_examined: false,
            decoder_memory,
        });
        let records = MapRun { first_map: map, run, place, size, large_values: Vec::new() };
        self.with_segments(|segments| segments.adopt(records))?;
        self.start_due_merges()
    }

    /// Shows the order the keys that it must see before a merge does, and then lets it settle.
    pub(super) fn settle_order(&self, runs: &mut [MapRun]) -> Result<()> {
        self.show_keys(runs)?;
        self.infer_order()
    }

    pub(super) fn show_keys(&self, runs: &mut [MapRun]) -> Result<()> {
        let order = &self.store.merges.order;
        for records in runs {
            let samples = order.awaits_sample()
                && self.with_segments(|segments| !segments.sample.is_full())?;
            if order.screens_keys() {
                self.examine(&mut records.run)?;
            } else if let (true, Run::Foreign(run)) = (samples, &records.run) {
                self.sample(run)?;
            }
        }
        Ok(())
    }

    /// Reads a foreign run through, to learn its sizes and to let the order see each key.
    pub(super) fn examine(&self, run: &mut Run) -> Result<()> {
        let Run::Foreign(run @ ForeignRun { is_examined: false, .. }) = run else { return Ok(()) };
        let (order, mut sort_key) = (&self.store.merges.order, Vec::new());
        let (mut raw_size, mut largest) = (0, 0);
        read_through(run, u64::MAX, |records| {
            raw_size += records.len() as u64;
            Record::for_each(records, |record| {
                largest = largest.max(record.len());
                sort_key.clear();
                order.admit(records, record, &mut sort_key)
            })
        })?;
        (run.raw_size, run.is_examined) = (raw_size, true);
        run.largest_chunk = run.largest_chunk.max(largest);
        Ok(())
    }

    fn sample(&self, run: &ForeignRun) -> Result<()> {
        let size = run.raw_size.min(SAMPLED_BYTES);
        let mut sample =
            Sample::new(Sample::KEYS / self.maps.clamp(1, SAMPLED_MAPS), size as usize);
        read_through(run, size, |records| sample.scan(records, 0))?;
        self.with_segments(|segments| segments.sample.append(&sample))?
    }
}

/// Shows `visit` a run's chunks, until it has seen `most` bytes.
fn read_through(
    run: &ForeignRun,
    mut most: u64,
    mut visit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let (mut source, mut chunk) =
        (run.records.clone().open(run.chunk, None)?, Chunk::new(run.chunk));
    while most > 0 {
        source.fill(&mut chunk)?;
        if chunk.is_empty() {
            break;
        }
        visit(&chunk.data)?;
        most = most.saturating_sub(chunk.data.len() as u64);
        chunk.clear();
    }
    Ok(())
}
