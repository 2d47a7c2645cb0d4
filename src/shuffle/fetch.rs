//! What a fetcher's thread does with a segment: it checks it, and stores it as a run.

use std::sync::atomic::Ordering;

use super::parser::Parser;
use super::runs::MapRun;
use super::stored::StoredBytes;
use super::{Place, Shuffle};
use crate::codec::decoder;
use crate::config::Codec;
use crate::error::{Error, Result, catching};
use crate::host::SegmentInput;
use crate::loan::HeldBytes;
use crate::merge::Merger;
use crate::order::Sample;
use crate::spill::{HeldRun, Run, Spill};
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
}

/// Where a segment's records and large values go.
pub(super) enum Destination<'a> {
    Memory(&'a mut HeldRun),
    Disk(&'a mut dyn Sink),
}

/// What reading a segment leaves beside its run.
struct Findings {
    large_values: Vec<u64>,
    sample: Option<Sample>,
}

impl Shuffle {
    /// Reads, checks and stores the segment that has the reservation `number`, on any number of threads
    /// at once. `commit` or `abort` follows. After an error the reservation is gone, and the shuffle may
    /// go on.
    pub fn fetch(&self, number: u64, segment: Segment, input: &mut dyn SegmentInput) -> Result<()> {
        // Several fetchers keep several cores busy by themselves.
        let is_alone = self.fetchers.fetch_add(1, Ordering::Relaxed) == 0;
        let mut findings = Findings { large_values: Vec::new(), sample: None };
        let fetched = catching(|| {
            if self.merger.order.awaits_sample() && !self.with_runs(|runs| runs.sample.is_full())? {
                let keys = Sample::KEYS / self.maps.clamp(1, SAMPLED_MAPS);
                findings.sample = Some(Sample::new(keys, segment.raw_len as usize));
            }
            let (run, spilled_records) =
                self.store(number, segment, input, is_alone, &mut findings)?;
            let (first_map, large_values) = (segment.map, findings.large_values.clone());
            let records = MapRun { first_map, run, large_values, reserved: Vec::new() };
            self.with_runs(|runs| {
                let reservation = runs.reservations.get_mut(&number).ok_or(Error::Closed)?;
                reservation.fetched = Some((records, spilled_records));
                // The job's code sees no key before its checksum has held.
                findings.sample.as_ref().map_or(Ok(()), |sample| runs.sample.append(sample))
            })?
        });
        self.fetchers.fetch_sub(1, Ordering::Relaxed);
        fetched.inspect_err(|_| {
            self.discard(&findings.large_values);
            self.abort(number);
        })
    }

    /// Returns the run, and how many of its records went to disk.
    fn store(
        &self,
        number: u64,
        segment: Segment,
        input: &mut dyn SegmentInput,
        is_alone: bool,
        findings: &mut Findings,
    ) -> Result<(Run, u64)> {
        let (place, room, chunk) = self
            .with_runs(|runs| {
                let reservation = runs.reservations.get_mut(&number)?;
                let chunk = runs.schedule.held_chunk(reservation.size, reservation.place);
                Some((reservation.place, reservation.room.take(), chunk))
            })?
            .ok_or(Error::Closed)?;
        let mut read =
            |to: Destination<'_>| self.read(segment, input, is_alone, chunk, to, findings);
        if place == Place::Disk {
            return Spill::write_uncounted(&self.merger.spills, segment.stored_len, |sink| {
                read(Destination::Disk(sink))
            });
        }
        let size = HeldRun::room_for(segment.raw_len as usize, 1, chunk);
        let mut run = HeldRun::new(room.map_or_else(|| HeldBytes::native(size), Ok)?);
        read(Destination::Memory(&mut run))?;
        run.bytes.shrink().map(|()| (Run::Held(run), 0))
    }

    fn read(
        &self,
        segment: Segment,
        input: &mut dyn SegmentInput,
        is_alone: bool,
        chunk: usize,
        mut to: Destination<'_>,
        findings: &mut Findings,
    ) -> Result<()> {
        let Merger { order, monitor, .. } = &self.merger;
        let largest_chunk = match to {
            Destination::Memory(_) => 0,
            Destination::Disk(_) => self.budget.largest_chunk.min(LARGEST_BLOCK),
        };
        let mut stored =
            StoredBytes::new(input, (self.codec != Codec::Host).then_some(segment.stored_len))?;
        let may_share = is_alone && segment.raw_len >= WORTH_A_THREAD;
        let mut parser = Parser::new(
            decoder(self.codec, &mut stored, may_share)?,
            segment.raw_len,
            largest_chunk,
            order,
            &self.large_values,
            &mut findings.large_values,
        );
        let mut chunk = Chunk::new(chunk);
        for count in 1.. {
            parser.fill(&mut chunk, &mut to)?;
            if chunk.is_empty() {
                break;
            }
            if let Some(sample) = &mut findings.sample {
                sample.scan(&chunk.data, 0)?;
            }
            match &mut to {
                Destination::Memory(run) => run.write(&mut chunk)?,
                Destination::Disk(sink) => {
                    sink.write(&mut chunk)?;
                    if count % CHUNKS_PER_REPORT == 0 {
                        monitor.tick()?;
                    }
                }
            }
        }
        drop(parser);
        stored.finish()
    }

    pub(super) fn discard(&self, large_values: &[u64]) {
        large_values.iter().for_each(|&number| self.large_values.discard(number));
    }
}
