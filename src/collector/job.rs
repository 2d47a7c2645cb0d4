//! What both of a task's threads share, and the steps that spilling and merging have in common.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::budget::Budget;
use crate::buffer::{Buffer, Mode};
use crate::codec::BlockStream;
use crate::combine::{Sums, combine_in_host};
use crate::config::{Combine, Config};
use crate::error::Result;
use crate::format::{
    Chunk, Cursor, Run, Sink, Source, SpillFormat, SpillReader, SpillWriter, TaskFile,
    write_in_background,
};
use crate::host::{FileKind, Host};
use crate::merge::{INPUT_MEMORY, merge};
use crate::monitor::Monitor;
use crate::order::{KeyOrder, LayoutCheck, Method};
use crate::sort::{SortPlan, SortedRecords, sort};

/// Less than this is written faster than a new thread can help with it.
const WORTH_A_THREAD: u64 = 2 << 20;

pub struct Job {
    pub config: Config,
    pub budget: Budget,
    pub order: KeyOrder,
    pub format: SpillFormat,
    pub monitor: Monitor,
    spill_files: AtomicUsize,
}

/// Sorted records on their way to a file.
pub struct Stream<'a> {
    pub source: Box<dyn Source + 'a>,
    /// An upper estimate, before any compression.
    pub size: u64,
    pub needs_host_combiner: bool,
}

/// A buffer's records in order, before any combiner.
pub struct SortedBuffer<'a> {
    pub records: Box<dyn SortedRecords<'a> + 'a>,
    /// An upper estimate.
    pub size: u64,
    is_summed: bool,
}

impl SortedBuffer<'_> {
    pub fn split_off_upper(&mut self) -> Result<Self> {
        Ok(Self { records: self.records.split_off_upper()?, ..*self })
    }
}

impl Job {
    pub fn new(config: Config, host: Arc<dyn Host>) -> Result<Self> {
        assert!(config.partitions > 0, "a task needs a partition");
        assert!(config.memory < 1 << 31, "offsets into a buffer are 31 bits");
        Ok(Self {
            budget: Budget::new(&config),
            order: KeyOrder::new(&config)?,
            format: SpillFormat::new(&config)?,
            monitor: Monitor::new(host),
            spill_files: AtomicUsize::new(0),
            config,
        })
    }

    pub fn host(&self) -> &dyn Host {
        self.monitor.host()
    }

    pub fn new_buffer(&self, capacity: usize) -> Result<Buffer> {
        Buffer::new(capacity, self.config.partitions, &self.order)
    }

    pub fn cursor<'a>(&self, source: Box<dyn Source + 'a>) -> Result<Cursor<'a>> {
        Cursor::new(source, self.budget.chunk)
    }

    pub fn sort<'a>(&'a self, buffer: &'a mut Buffer, eager: bool) -> Result<SortedBuffer<'a>> {
        let (size, is_summed) = (buffer.spill_size(), matches!(buffer.mode(), Mode::Summed { .. }));
        if is_summed {
            self.monitor.count(|work| {
                work.combine_input += buffer.records() as u64;
                work.combine_output += buffer.entries() as u64;
            });
        }
        let (scratch_memory, host_memory) = (self.budget.scratch, self.budget.host);
        let (method, middle) = (self.order.method(), self.format.middle.unwrap_or(0) as usize);
        let plan = SortPlan { method, scratch_memory, host_memory, eager, middle };
        Ok(SortedBuffer { records: sort(buffer, &plan, &self.monitor)?, size, is_summed })
    }

    /// Combines `sorted` as a spill would.
    pub fn stream<'a>(&'a self, sorted: SortedBuffer<'a>) -> Result<Stream<'a>> {
        let stream =
            Stream { source: sorted.records, size: sorted.size, needs_host_combiner: false };
        if sorted.is_summed { Ok(stream) } else { self.combined(stream) }
    }

    /// What a merge needs for each of `runs`.
    pub fn reader_memory(&self, runs: &[Run]) -> Vec<usize> {
        // Most orders keep each run's current key apart, and a frame's excess may be one large key.
        let key_copies = if matches!(self.order.method(), Method::Direct(_)) { 0 } else { 3 };
        let memory = |run: &Run| {
            let excess = run.largest_frame().saturating_sub(self.budget.chunk);
            run.reader_memory(&self.format) + INPUT_MEMORY + key_copies * excess
        };
        runs.iter().map(memory).collect()
    }

    /// Whether this many merges of `runs` fit at once, each with its part of a buffer of `held` bytes.
    pub fn merges_fit(&self, merges: usize, runs: &[Run], held: usize) -> bool {
        let inputs = runs.len() + usize::from(held > 0);
        let memory: usize = self.reader_memory(runs).iter().sum();
        self.budget.merge_limits(held).fit(merges * inputs, merges * memory)
    }

    pub fn merged<'a>(&'a self, runs: Vec<Run>, last: Option<Stream<'a>>) -> Result<Stream<'a>> {
        let (mut size, mut cursors) = (runs.iter().map(Run::stored_size).sum(), Vec::new());
        for run in runs {
            cursors.push(self.cursor(Box::new(SpillReader::new(
                run,
                &self.format,
                &self.monitor,
            )))?);
        }
        if let Some(last) = last {
            size += last.size;
            cursors.push(self.cursor(last.source)?);
        }
        let source = merge(cursors, self.order.method(), self.budget.host, &self.monitor);
        Ok(Stream { source, size, needs_host_combiner: false })
    }

    pub fn combined<'a>(&'a self, mut stream: Stream<'a>) -> Result<Stream<'a>> {
        match self.config.combine {
            Combine::None => {}
            Combine::Host => {
                if let Some(layout) = self.order.declared_layout() {
                    stream.source = Box::new(LayoutCheck::new(
                        stream.source,
                        layout,
                        self.host(),
                        self.budget.host,
                    ));
                }
                stream.needs_host_combiner = true;
            }
            Combine::Sum { width } => {
                stream.source =
                    Box::new(Sums::new(self.cursor(stream.source)?, width, &self.monitor));
            }
        }
        Ok(stream)
    }

    pub fn write_run(&self, stream: Stream<'_>) -> Result<Run> {
        let number = self.spill_files.fetch_add(1, Ordering::Relaxed);
        let file = self.create(FileKind::Spill(number), stream.size)?;
        let file_size = self.budget.spill_file_size(stream.size);
        let mut writer = SpillWriter::new(file, file_size, &self.format, number)?;
        self.write_through(&mut writer, None, stream.size, |sink| {
            self.drain(stream, sink, Some(&self.order))
        })?;
        let run = writer.finish()?;
        self.monitor.tick()?;
        Ok(run)
    }

    pub fn create(&self, kind: FileKind, size: u64) -> Result<TaskFile<'_>> {
        let is_spill = matches!(kind, FileKind::Spill(_));
        let mode = if is_spill { self.config.spill_mode } else { self.config.output_mode };
        let path = self.host().allocate(kind, size)?;
        let mut file = TaskFile::create(path, mode, self.budget.chunk, &self.monitor)?;
        // Giving back a spill's reserved blocks would wait for a busy disk.
        if !is_spill {
            file.expect(size);
        }
        Ok(file)
    }

    /// Lets `produce` write about `size` bytes to `sink`, which must not call the host.
    pub fn write_through(
        &self,
        sink: &mut dyn Sink,
        blocks: Option<BlockStream>,
        size: u64,
        produce: impl FnOnce(&mut dyn Sink) -> Result<()>,
    ) -> Result<()> {
        if size >= WORTH_A_THREAD {
            write_in_background(sink, blocks, produce)
        } else {
            produce(sink)
        }
    }

    /// Moves all of `stream` into `sink`. `merged_by` is the order that will read it again, if any.
    pub fn drain(
        &self,
        mut stream: Stream<'_>,
        sink: &mut dyn Sink,
        merged_by: Option<&KeyOrder>,
    ) -> Result<()> {
        let mut chunk = Chunk::new(self.budget.chunk);
        if stream.needs_host_combiner {
            return combine_in_host(
                self.cursor(stream.source)?,
                chunk,
                sink,
                merged_by,
                &self.monitor,
            );
        }
        loop {
            stream.source.fill(&mut chunk)?;
            if chunk.is_empty() {
                return Ok(());
            }
            sink.write(&mut chunk)?;
        }
    }
}
