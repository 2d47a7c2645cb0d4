//! What a fetcher's thread does with a segment: it checks it, and stores it as a run.

use std::sync::atomic::Ordering;

use super::parser::Parser;
use super::stored::StoredBytes;
use super::{Fetched, MapRun, Shuffle};
use crate::codec::decoder;
use crate::config::Codec;
use crate::error::{Result, catching};
use crate::host::SegmentInput;
use crate::memory::MAPPED_FROM;
use crate::merge::Merger;
use crate::order::Sample;
use crate::spill::{HeldRun, PooledRun, Run, Spill};
use crate::stream::{Chunk, Sink, WORTH_A_THREAD};

/// No larger block is stored as it arrived. Hadoop's codecs write blocks of up to 256 KB by default.
const LARGEST_BLOCK: usize = 288 << 10;

/// The sample of keys comes from the first so many segments.
const SAMPLED_MAPS: usize = 16;

/// Hadoop's shuffle reports progress by itself, but only a report tells it the bytes that were written.
const CHUNKS_PER_REPORT: usize = 16;

/// What is known of a segment before its bytes.
#[derive(Clone, Copy)]
pub struct Segment {
    pub map: u32,
    /// With the checksum.
    pub stored_len: u64,
    /// With the end mark.
    pub raw_len: u64,
    /// Whether it stays in memory. The host answers for that memory.
    pub is_held: bool,
}

impl Shuffle {
    /// Reads, checks and stores a segment, on any number of threads at once, and returns a number for
    /// `commit` or `abort`. After an error nothing of it is left, and the shuffle may go on.
    pub fn fetch(&self, segment: Segment, input: &mut dyn SegmentInput) -> Result<u64> {
        // Several fetchers keep several cores busy by themselves.
        let is_alone = self.fetchers.fetch_add(1, Ordering::Relaxed) == 0;
        let mut large_values = Vec::new();
        let fetched = catching(|| {
            let is_sampled = self.merger.order.awaits_sample()
                && !self.with_runs(|runs| runs.sample.is_full())?;
            let keys = Sample::KEYS / self.maps.clamp(1, SAMPLED_MAPS);
            let mut sample = is_sampled.then(|| Sample::new(keys, segment.raw_len as usize));
            let (run, spilled_records) =
                self.store(segment, input, is_alone, &mut large_values, &mut sample)?;
            // The job's code sees no key before its checksum has held.
            if let Some(sample) = sample {
                self.with_runs(|runs| runs.sample.append(&sample))??;
            }
            let (records, large_values) =
                (MapRun { first_map: segment.map, run }, large_values.clone());
            self.with_runs(|runs| {
                runs.last_number += 1;
                runs.fetched
                    .insert(runs.last_number, Fetched { records, spilled_records, large_values });
                runs.last_number
            })
        });
        self.fetchers.fetch_sub(1, Ordering::Relaxed);
        fetched.inspect_err(|_| self.discard(&large_values))
    }

    fn store(
        &self,
        segment: Segment,
        input: &mut dyn SegmentInput,
        is_alone: bool,
        large_values: &mut Vec<u64>,
        sample: &mut Option<Sample>,
    ) -> Result<(Run, u64)> {
        let Merger { order, spills, monitor, .. } = &self.merger;
        let largest_chunk =
            if segment.is_held { 0 } else { self.budget.largest_chunk.min(LARGEST_BLOCK) };
        let mut produce = |sink: &mut dyn Sink, chunk: &mut Chunk| {
            let mut stored =
                StoredBytes::new(input, (self.codec != Codec::Host).then_some(segment.stored_len))?;
            let may_share = is_alone && segment.raw_len >= WORTH_A_THREAD;
            let raw = decoder(self.codec, &mut stored, may_share)?;
            let mut parser = Parser::new(
                raw,
                segment.raw_len,
                largest_chunk,
                order,
                &self.large_values,
                large_values,
            );
            let mut chunks = 0;
            loop {
                parser.fill(chunk)?;
                if chunk.is_empty() {
                    drop(parser);
                    return stored.finish();
                }
                if let Some(sample) = sample {
                    sample.scan(&chunk.data, 0)?;
                }
                sink.write(chunk)?;
                chunks += 1;
                if chunks % CHUNKS_PER_REPORT == 0 {
                    monitor.tick()?;
                }
            }
        };
        let (size, new_chunk) = (segment.raw_len as usize, || Chunk::new(self.budget.chunk));
        if !segment.is_held {
            Spill::write_uncounted(spills, segment.stored_len, |sink| {
                produce(sink, &mut new_chunk())
            })
        } else if size < MAPPED_FROM {
            let (mut run, mut chunk) = (PooledRun::new(size, &self.pool), self.pool.take()?);
            produce(&mut run, &mut chunk)?;
            self.pool.give(chunk);
            Ok((Run::Pooled(run), 0))
        } else {
            let mut run = HeldRun::new(size)?;
            produce(&mut run, &mut new_chunk())?;
            Ok((Run::Held(run), 0))
        }
    }

    pub(super) fn discard(&self, large_values: &[u64]) {
        large_values.iter().for_each(|&number| self.large_values.discard(number));
    }
}
