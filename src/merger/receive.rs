//! Stores one segment as a run, from the chunks that the framework's reader makes of it.

use super::segments::{MapRun, Pending};
use super::{Merger, Place};
use crate::error::{Error, Result, catching};
use crate::memory::ByteBuf;
use crate::order::Sample;
use crate::record::Record;
use crate::spill::{HeldRun, Run};
use crate::stream::{Chunk, Sink};
use crate::task::{Holding, Reservation};

/// No larger block is stored as it arrived. Hadoop's codecs write blocks of up to 256 KB by default.
const LARGEST_BLOCK: usize = 288 << 10;
/// The sample of keys comes from the first so many segments.
pub(super) const SAMPLED_MAPS: usize = 16;
/// The framework's shuffle reports progress by itself, but only a report tells it the bytes written.
const CHUNKS_PER_REPORT: usize = 16;

/// What is known of a segment before its bytes.
#[derive(Clone, Copy)]
pub struct Segment {
    pub map: u32,
    /// Its size as it arrives, and once it is decoded.
    pub stored_len: u64,
    pub raw_len: u64,
}

enum Destination<'a> {
    Memory(&'a mut HeldRun),
    Disk(&'a mut dyn Sink),
}

/// Takes the records of one segment.
pub struct Receiver<'a> {
    merger: &'a Merger,
    to: Destination<'a>,
    large_values: &'a mut Vec<u64>,
    sample: &'a mut Option<Sample>,
    /// The size of the chunks that it wants.
    pub chunk: usize,
    /// A chunk may grow to this size in order to end with a whole compressed block.
    pub largest_chunk: usize,
    chunks: usize,
    sort_key: Vec<u8>,
    memory: Reservation,
}

impl Merger {
    /// Has `read` deliver the segment with the reservation `number`, on any number of threads at once.
    /// `commit` or `abort` follows. After an error the reservation is gone, and the merger may go on.
    pub fn receive(
        &self,
        number: u64,
        segment: Segment,
        read: impl FnOnce(&mut Receiver<'_>) -> Result<()>,
    ) -> Result<()> {
        let (mut large_values, mut sample) = (Vec::new(), None);
        let received = catching(|| {
            let (size, place, chunk, room) = self
                .with_segments(|segments| {
                    if self.store.merges.order.awaits_sample() && !segments.sample.is_full() {
                        let keys = Sample::KEYS / self.maps.clamp(1, SAMPLED_MAPS);
                        sample = Some(Sample::new(keys, segment.raw_len as usize));
                    }
                    let Pending { size, place, chunk, room, .. } =
                        segments.pending.get_mut(&number)?;
                    Some((*size, *place, *chunk, room.take()))
                })?
                .ok_or(Error::Closed)?;
            let (large, keys) = (&mut large_values, &mut sample);
            let read = |to: Destination<'_>| {
                let largest_chunk = self.budget.largest_chunk.min(LARGEST_BLOCK);
                read(&mut Receiver {
                    merger: self,
                    to: to.reborrowed(),
                    large_values: large,
                    sample: keys,
                    chunk,
                    largest_chunk: if place == Place::Disk { largest_chunk } else { 0 },
                    chunks: 0,
                    sort_key: Vec::new(),
                    memory: self.task().account.reserve(Holding::Work, 0)?,
                })
            };
            let (run, spilled_records) = match room.map(HeldRun::new) {
                Some(mut run) => {
                    read(Destination::Memory(&mut run))?;
                    run.bytes.shrink().map(|()| (Run::Held(run), 0))?
                }
                None => (self.store.spills.begin(segment.stored_len)?)
                    .write_uncounted(segment.stored_len, |sink| read(Destination::Disk(sink)))?,
            };
            let records = MapRun {
                first_map: segment.map,
                run,
                place,
                size,
                large_values: large_values.clone(),
            };
            self.with_segments(|segments| {
                let pending = segments.pending.get_mut(&number).ok_or(Error::Closed)?;
                pending.received = Some((records, spilled_records));
                // The job's code sees no key before the whole segment has proved good.
                sample.as_ref().map_or(Ok(()), |sample| segments.sample.append(sample))
            })?
        });
        received.inspect_err(|_| {
            self.discard(&large_values);
            self.abort(number);
        })
    }
}

impl<'a> Destination<'a> {
    fn reborrowed<'b>(self) -> Destination<'b>
    where
        'a: 'b,
    {
        match self {
            Self::Memory(run) => Destination::Memory(run),
            Self::Disk(sink) => Destination::Disk(sink),
        }
    }
}

impl Receiver<'_> {
    /// Returns the end and the number of the whole records at the start of `data`. The order sees each
    /// key now, so that no merge meets one that it cannot place.
    pub fn admit(&mut self, data: &[u8]) -> Result<(usize, u64)> {
        let order = &self.merger.store.merges.order;
        let (mut at, mut records, screens) = (0, 0, order.screens_keys());
        while let Ok(record) = Record::read(data, at) {
            if screens {
                self.sort_key.clear();
                order.admit(data, record, &mut self.sort_key)?;
            }
            (at, records) = (record.end, records + 1);
        }
        Ok((at, records))
    }

    /// Hears that a key of `len` bytes is about to arrive. It is copied as it is framed or compressed.
    pub fn expect_key(&mut self, len: usize) -> Result<()> {
        self.memory.resize(2 * len)
    }

    /// Takes a value of `len` bytes apart, as `read` hands over its parts. Returns a record of `key` and a
    /// stub, to go in a chunk in its place.
    pub fn large_value(
        &mut self,
        key: &[u8],
        len: usize,
        read: impl FnOnce(&mut dyn FnMut(&mut [u8]) -> Result<()>) -> Result<()>,
    ) -> Result<ByteBuf> {
        let (mut stubbed, large_values) = (ByteBuf::default(), &self.merger.store.large_values);
        let number = large_values.frame_stub(key, &mut stubbed)?;
        self.large_values.push(number);
        if let Destination::Memory(run) = &mut self.to {
            let mut held = run.bytes.share_room(len);
            read(&mut |part| held.push(part))?;
            large_values.hold(number, held)?;
        } else {
            large_values.spill_parts(number, len, read)?;
        }
        Ok(stubbed)
    }

    /// Takes records that have been admitted, and leaves the chunk empty.
    pub fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        self.sample.iter_mut().try_for_each(|sample| sample.scan(&chunk.data, 0))?;
        let sink = match &mut self.to {
            Destination::Memory(run) => return run.write(chunk),
            Destination::Disk(sink) => sink,
        };
        sink.write(chunk)?;
        self.chunks += 1;
        if self.chunks.is_multiple_of(CHUNKS_PER_REPORT) {
            self.merger.task().monitor.tick()
        } else {
            Ok(())
        }
    }
}
