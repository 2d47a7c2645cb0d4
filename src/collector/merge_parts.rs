//! The end of a task: merges the runs and the last buffer into `file.out`.

use super::handoff::Handoff;
use super::job::{Job, Stream};
use super::sort_and_spill;
use crate::buffer::Buffer;
use crate::codec::{BlockStream, output_cipher, output_codec};
use crate::config::{Cipher, Codec, Combine};
use crate::error::Result;
use crate::format::{OutputWriter, Run, Sink, SpillReader};
use crate::host::FileKind;
use crate::merge::{INPUT_MEMORY, merge};
use crate::order::{LayoutCheck, Method};

/// Stock's allowance for a segment's framing, when it asks for disk space.
const SEGMENT_OVERHEAD: u64 = 150;
const INDEX_ROW: u64 = 24;

/// `spills` is `None` if the task has not spilled. Returns the size of `file.out`.
pub fn merge_parts(job: &Job, mut last: Buffer, spills: Option<&Handoff>) -> Result<u64> {
    let Some(spills) = spills else { return write_output(job, job.sorted(&mut last, false)?) };

    // The host's combiner and comparator serve one sort or merge at a time.
    let is_native =
        job.config.combine != Combine::Host && !matches!(job.order.method(), Method::Host);
    if !is_native {
        spills.wait_until_idle(job.host())?;
    }
    let (held, is_empty) = (last.capacity(), last.is_empty());
    let mut runs;
    if job.config.combine == Combine::Host || is_empty {
        runs = spills.take_runs(job.host())?;
        if !is_empty {
            runs.push(sort_and_spill(job, &mut last)?);
        }
    } else {
        let in_memory = job.sorted(&mut last, true)?;
        runs = spills.take_runs(job.host())?;
        let memory = reader_memory(job, &runs).iter().sum();
        if job.budget.merge_limits(held).fit(runs.len() + 1, memory) {
            return merge_into_output(job, &runs, Some(in_memory), runs.len() + 1);
        }
        runs.push(job.write_run(in_memory)?);
    }
    drop(last);

    let (spill_count, mut start) = (runs.len(), 0);
    while let Some(group) =
        job.budget.merge_limits(0).early_merge(&reader_memory(job, &runs), start)
    {
        let run = job.write_run(merged(job, &runs[group.clone()], None)?)?;
        start = group.start + 1;
        runs.splice(group, [run]);
    }
    merge_into_output(job, &runs, None, spill_count)
}

fn reader_memory(job: &Job, runs: &[Run]) -> Vec<usize> {
    // Most orders keep each run's current key apart, and a frame's excess may be one large key.
    let key_copies = if matches!(job.order.method(), Method::Direct(_)) { 0 } else { 3 };
    let memory = |run: &Run| {
        let excess = run.largest_frame().saturating_sub(job.budget.chunk);
        run.reader_memory(&job.format) + INPUT_MEMORY + key_copies * excess
    };
    runs.iter().map(memory).collect()
}

fn merged<'a>(job: &'a Job, runs: &'a [Run], last: Option<Stream<'a>>) -> Result<Stream<'a>> {
    let mut cursors = Vec::new();
    for run in runs {
        cursors.push(job.cursor(Box::new(SpillReader::open(run, &job.format, &job.monitor)?))?);
    }
    let mut size = runs.iter().map(|run| run.file_size).sum();
    if let Some(last) = last {
        size += last.size;
        cursors.push(job.cursor(last.source)?);
    }
    let source = merge(cursors, job.order.method(), job.budget.host, &job.monitor);
    Ok(Stream { source, size, needs_host_combiner: false })
}

fn merge_into_output<'a>(
    job: &'a Job,
    runs: &'a [Run],
    last: Option<Stream<'a>>,
    spill_count: usize,
) -> Result<u64> {
    job.monitor.begin_final_merge(runs.iter().map(|run| run.file_size).sum());
    let stream = merged(job, runs, last)?;
    let combines = spill_count >= job.config.min_spills_for_combine.max(2);
    write_output(job, if combines { job.combined(stream)? } else { stream })
}

fn write_output(job: &Job, stream: Stream<'_>) -> Result<u64> {
    let (config, host, size) = (&job.config, job.host(), stream.size);
    let partitions = u64::from(config.partitions);
    let mut writer = OutputWriter::new(
        job.create(FileKind::Output, size + partitions * SEGMENT_OVERHEAD)?,
        job.create(FileKind::Index, partitions * INDEX_ROW)?,
        config.partitions,
        output_codec(config.codec, host)?,
        output_cipher(&config.cipher, host),
    );
    let produce = |sink: &mut dyn Sink| match job.order.declared_layout() {
        Some(layout) => {
            job.drain(stream, &mut LayoutCheck::new(sink, layout, host, job.budget.host), None)
        }
        None => job.drain(stream, sink, None),
    };
    if config.codec == Codec::Host || matches!(config.cipher, Cipher::Host) {
        produce(&mut writer)?;
    } else {
        job.write_through(&mut writer, BlockStream::of(config.codec)?, size, produce)?;
    }
    writer.finish(|| job.monitor.tick())
}
