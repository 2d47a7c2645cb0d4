//! Merges into `file.out`. Where the place of each segment is known in advance, two threads each
//! merge and write half of the partitions.

use super::helper::Helper;
use super::job::{Job, SortedBuffer, Stream};
use crate::codec::{BlockStream, output_cipher, output_codec};
use crate::config::{Cipher, Codec};
use crate::error::Result;
use crate::format::{OutputWriter, Run, Sink};
use crate::host::FileKind;
use crate::order::{LayoutCheck, Method};
use crate::sort::Sizes;

/// Stock's allowance for a segment's framing, when it asks for disk space.
const SEGMENT_OVERHEAD: u64 = 150;

/// With a smaller share of the bytes in one half, a thread that only writes helps more.
const LEAST_SHARE: f64 = 0.25;

/// Less output than this is not worth sharing.
const LEAST_CHUNKS: u64 = 8;

pub struct FinalMerge<'a> {
    pub runs: Vec<Run>,
    pub last: Option<SortedBuffer<'a>>,
    /// The memory of `last`.
    pub held: usize,
    pub spill_count: usize,
}

impl<'a> FinalMerge<'a> {
    /// Returns the size of `file.out`.
    pub fn write(self, job: &'a Job, helper: &Helper) -> Result<u64> {
        job.monitor.begin_final_merge(self.stored_size());
        let size = self.stored_size() + self.last.as_ref().map_or(0, |last| last.size);
        let partitions = job.config.partitions;
        let mut writer = OutputWriter::new(
            job.create(FileKind::Output, size + u64::from(partitions) * SEGMENT_OVERHEAD)?,
            job.create(FileKind::Index, OutputWriter::index_size(partitions))?,
            partitions,
            output_codec(job.config.codec, job.host())?,
            output_cipher(&job.config.cipher, job.host()),
        );
        let halves = Halves::of(job, &self.runs, self.last.as_ref());
        match halves.filter(|_| job.merges_fit(2, &self.runs, self.held)) {
            Some(halves) => writer = self.write_halves(job, writer, halves, helper)?,
            None => self.write_whole(job, &mut writer)?,
        }
        writer.finish(|| job.monitor.tick())
    }

    fn stored_size(&self) -> u64 {
        self.runs.iter().map(Run::stored_size).sum()
    }

    fn write_whole(self, job: &'a Job, writer: &mut OutputWriter<'_>) -> Result<()> {
        let (config, combines) =
            (&job.config, self.spill_count >= job.config.min_spills_for_combine.max(2));
        let stream = self.into_stream(job)?;
        let stream = if combines { job.combined(stream)? } else { stream };
        let size = stream.size;
        let produce = |sink: &mut dyn Sink| drain_checked(job, stream, sink, job.budget.host);
        if config.codec == Codec::Host || matches!(config.cipher, Cipher::Host) {
            produce(writer)
        } else {
            job.write_through(writer, BlockStream::of(config.codec)?, size, produce)
        }
    }

    fn into_stream(self, job: &'a Job) -> Result<Stream<'a>> {
        match self.last.map(|last| job.stream(last)).transpose()? {
            Some(last) if self.runs.is_empty() => Ok(last),
            last => job.merged(self.runs, last),
        }
    }

    fn write_halves(
        mut self,
        job: &'a Job,
        mut writer: OutputWriter<'a>,
        Halves { middle, lower_bytes }: Halves,
        helper: &Helper,
    ) -> Result<OutputWriter<'a>> {
        let runs = self.runs.iter_mut().map(Run::split_off_upper).collect();
        let last = self.last.as_mut().map(SortedBuffer::split_off_upper).transpose()?;
        let upper = Self { runs, last, ..self };
        let mut upper_writer = writer.split_off(middle, lower_bytes)?;
        let write = |half: Self, writer: &mut OutputWriter<'_>| {
            drain_checked(job, half.into_stream(job)?, writer, job.budget.host / 2)
        };
        helper.join(
            &job.monitor,
            || write(self, &mut writer),
            || write(upper, &mut upper_writer),
        )?;
        writer.join(upper_writer)
    }
}

pub struct Halves {
    middle: u32,
    /// Of the records in the partitions below `middle`.
    lower_bytes: u64,
}

impl Halves {
    /// Where to divide the partitions, if two merges at once are possible and pay.
    pub fn of(job: &Job, runs: &[Run], last: Option<&SortedBuffer<'_>>) -> Option<Self> {
        let middle = job.format.middle.filter(|_| !matches!(job.order.method(), Method::Host))?;
        let Sizes { mut lower_half, mut all, mut largest } =
            last.map(|last| last.records.sizes()).unwrap_or_default();
        for run in runs {
            (lower_half, all) = (lower_half + run.lower_bytes, all + run.stored_size());
            largest = largest.max(run.largest_frame());
        }
        let is_even = (LEAST_SHARE..1.0 - LEAST_SHARE).contains(&(lower_half as f64 / all as f64));
        // Each merge would hold its own copies of a large record.
        let are_small = largest <= 2 * job.budget.chunk;
        (is_even && are_small && all >= LEAST_CHUNKS * job.budget.chunk as u64)
            .then_some(Self { middle, lower_bytes: lower_half })
    }
}

/// Holds a declared layout to the job's comparator on the way, within `memory`.
fn drain_checked(job: &Job, stream: Stream<'_>, sink: &mut dyn Sink, memory: usize) -> Result<()> {
    match job.order.declared_layout() {
        Some(layout) => {
            job.drain(stream, &mut LayoutCheck::new(sink, layout, job.host(), memory), None)
        }
        None => job.drain(stream, sink, None),
    }
}
