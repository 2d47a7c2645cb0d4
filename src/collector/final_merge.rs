//! Writes `file.out` and its index.

use super::halves::Halves;
use super::helper::Helper;
use super::sorted::{SortedBuffer, SortedStream};
use super::task::Task;
use crate::codec::{BlockStream, output_cipher, output_codec};
use crate::config::{Cipher, Codec, Combine};
use crate::error::Result;
use crate::file::TaskFile;
use crate::host::FileKind;
use crate::output::OutputWriter;
use crate::spill::{Expander, Run};
use crate::stream::{Sink, write_through};

/// Stock's allowance for a segment's framing, when it asks for disk space.
const SEGMENT_OVERHEAD: u64 = 150;

pub struct FinalMerge<'a> {
    pub runs: Vec<Run>,
    pub last: Option<SortedBuffer<'a>>,
    /// The memory of the records that are not on disk.
    pub held: usize,
    /// Whether the host's combiner runs.
    pub combines: bool,
}

impl<'a> FinalMerge<'a> {
    /// Returns the size of `file.out`.
    pub fn write(self, task: &'a Task, helper: &Helper) -> Result<u64> {
        let stored =
            self.runs.iter().map(Run::stored_size).sum::<u64>() + task.large_values.stored_size();
        task.monitor.begin_final_merge(stored);
        // Stock keeps all of its spills until its output is complete, so their disk space is within the bound.
        task.spills.deleter.allow_detaching();
        let mut writer =
            create_output(task, stored, self.last.as_ref().map_or(0, |last| last.size))?;
        match Halves::of(task, &self.runs, self.last.as_ref(), self.held) {
            Some(halves) => writer = self.write_halves(task, writer, halves, helper)?,
            None => self.write_whole(task, &mut writer)?,
        }
        writer.finish(|| task.monitor.tick())
    }

    fn write_whole(self, task: &'a Task, writer: &mut OutputWriter<'_>) -> Result<()> {
        let stream = SortedStream::merged(task, self.runs, self.last)?.combined(self.combines);
        let (config, size) = (&task.config, stream.size + task.large_values.stored_size());
        let produce =
            |sink: &mut dyn Sink| stream.drain(&mut Expander::new(sink, &task.large_values), None);
        if config.codec == Codec::Host || matches!(config.cipher, Cipher::Host) {
            produce(writer)
        } else {
            write_through(writer, BlockStream::of(config.codec)?, size, &task.monitor, produce)
        }
    }

    fn write_halves(
        mut self,
        task: &'a Task,
        mut writer: OutputWriter<'a>,
        Halves { middle, lower_bytes }: Halves,
        helper: &Helper,
    ) -> Result<OutputWriter<'a>> {
        let runs = self.runs.iter_mut().filter_map(|run| match run {
            Run::Spilled(spill) => Some(Run::Spilled(spill.split_off_upper())),
            _ => None,
        });
        let last = self.last.as_mut().map(SortedBuffer::split_off_upper).transpose()?;
        let upper = Self { runs: runs.collect(), last, ..self };
        let mut upper_writer = writer.split_off(middle, lower_bytes)?;
        let write = |half: Self, writer: &mut OutputWriter<'_>| {
            SortedStream::merged(task, half.runs, half.last)?.drain(writer, None)
        };
        helper.join(
            &task.monitor,
            || task.monitor.cancel(),
            || write(self, &mut writer),
            || write(upper, &mut upper_writer),
        )?;
        writer.join(upper_writer)
    }
}

/// The output is made of `stored` bytes of runs, and `buffered` bytes of records in a buffer.
fn create_output(task: &Task, stored: u64, buffered: u64) -> Result<OutputWriter<'_>> {
    let (config, host) = (&task.config, &*task.host);
    // A codec or a combiner may leave next to nothing of a buffer. Stock then asks for no more than
    // its own buffer's size, and later for the size of its spills.
    let size = if config.codec == Codec::None && config.combine == Combine::None {
        stored + buffered
    } else {
        // Frames that stayed raw will shrink in the output.
        let shrinks = matches!(config.codec, Codec::Snappy { .. } | Codec::Lz4 { .. });
        let stored = if shrinks {
            (stored as f64 / task.spills.settings.raw_allowance) as u64
        } else {
            stored
        };
        stored.max(buffered.min(task.budget.stock_spill as u64))
    };
    let create = |kind, size| {
        let path = host.allocate(kind, size)?;
        let file =
            TaskFile::create(path, config.output_permissions, task.budget.chunk, &task.monitor);
        file.map(|file| file.expecting(size))
    };
    Ok(OutputWriter::new(
        create(FileKind::Output, size + u64::from(config.partitions) * SEGMENT_OVERHEAD)?,
        create(FileKind::Index, OutputWriter::index_size(config.partitions))?,
        config.partitions,
        output_codec(config.codec, host)?,
        output_cipher(&config.cipher, host),
    ))
}
