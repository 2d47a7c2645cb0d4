//! One map task: a sorter, whose records become `file.out` and its index.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use super::cipher::AesSegments;
use super::folding::Folding;
use super::output::{self, OutputWriter};
use super::spill_points::StockSpills;
use super::{Cipher, Config};
use crate::codec::{Filter, encoder};
use crate::error::Result;
use crate::file::TaskFile;
use crate::sorter::{LastMerge, Part, Sorter};
use crate::spill::Expander;
use crate::stream::{Sink, WORTH_SHARING, compress_ahead, write_behind};
use crate::task::{Codec, Combine, Java, OrderSource};

/// Stock writes its spills and then its output, so spills of twice the size would make 1.5 times its
/// bytes.
const RAW_ALLOWANCE: f64 = 1.9;
/// Stock's allowance for a segment's framing, when it asks for disk space.
const SEGMENT_OVERHEAD: u64 = 150;
/// Less output than this is not worth sharing.
const LEAST_SHARED_CHUNKS: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputFile {
    Data,
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilterKind {
    Codec,
    Cipher,
}

/// What a map task needs from Java for its output.
pub trait OutputServices: Java {
    /// Where to create a file of about `size` bytes. The index comes second.
    fn output_path(&self, file: OutputFile, size: u64) -> Result<PathBuf>;

    /// The job's own codec or cipher.
    fn filter(&self, kind: FilterKind) -> Box<dyn Filter + '_>;
}

pub struct Collector {
    sorter: Sorter,
    config: Config,
    java: Arc<dyn OutputServices>,
}

/// Records go straight to the sorter.
impl Deref for Collector {
    type Target = Sorter;

    fn deref(&self) -> &Sorter {
        &self.sorter
    }
}

impl Collector {
    pub fn new(config: Config, java: Arc<dyn OutputServices>) -> Result<Self> {
        let (settings, spill_points) = (config.settings(RAW_ALLOWANCE), StockSpills::new(&config));
        let sorter = Sorter::new(settings, config.sizes(), Box::new(spill_points), java.clone())?;
        Ok(Self { sorter, config, java })
    }

    /// Writes `file.out` and its index, closes the collector, and returns the size of `file.out`.
    pub fn flush(&self) -> Result<u64> {
        let Config { codec, cipher, combine, dialect, .. } = &self.config;
        // Only then does the size of the records tell where each range starts in the output.
        let keeps_size =
            matches!((codec, cipher, combine), (Codec::None, Cipher::None, Combine::None))
                && !dialect.folds_keys;
        self.sorter.finish(if keeps_size { usize::MAX } else { 1 }, |merge| {
            let writer = self.create_output(&merge)?;
            let writer = if pays_in_ranges(&merge) {
                self.write_ranges(merge, writer)?
            } else {
                self.write_in_order(merge, writer)?
            };
            writer.finish(|| self.task().monitor.tick())
        })
    }

    /// Each range is merged and written by whichever thread takes it.
    fn write_ranges<'a>(
        &self,
        merge: LastMerge<'_>,
        mut writer: OutputWriter<'a>,
    ) -> Result<OutputWriter<'a>> {
        let place = |(range, part): (usize, &Part<'_>)| {
            writer.set_aside(merge.ranges.partitions(range).end, part.raw_size())
        };
        let places: Vec<_> = merge.parts.iter().enumerate().map(place).collect();
        let parts = places.into_iter().zip(merge.parts).collect();
        let checksums = self.task().workers.for_each(parts, merge.lanes, |(place, part)| {
            place.write(|sink| part.drain(sink, false, None))
        })?;
        writer.after_parts(&checksums)
    }

    /// One thread merges, and others compress and write behind it where that takes none of the job's code.
    fn write_in_order<'a>(
        &self,
        merge: LastMerge<'_>,
        mut writer: OutputWriter<'a>,
    ) -> Result<OutputWriter<'a>> {
        let (LastMerge { parts, combines, large_values, .. }, config) = (merge, &self.config);
        let size = parts.iter().map(Part::raw_size).sum::<u64>() + large_values.raw_size();
        let produce = |sink: &mut dyn Sink| {
            let unknown = (config.order_source != OrderSource::Exact).then_some(&*self.java as _);
            let mut sink = Folding::new(sink, config.dialect.folds_keys, unknown);
            let mut sink = Expander::new(&mut sink as &mut dyn Sink, large_values);
            parts.into_iter().try_for_each(|part| part.drain(&mut sink, combines, None))
        };
        match (config.codec, &config.cipher) {
            _ if size < WORTH_SHARING => produce(&mut writer),
            (codec @ (Codec::Snappy { .. } | Codec::Lz4 { .. }), _) => {
                compress_ahead(&mut writer, codec, self.task(), produce)
            }
            (Codec::Java, _) | (_, Cipher::Java) => produce(&mut writer),
            _ => write_behind(&mut writer, &self.task().workers, produce),
        }
        .map(|()| writer)
    }

    fn create_output(&self, merge: &LastMerge<'_>) -> Result<OutputWriter<'_>> {
        let (config, java) = (&self.config, &*self.java);
        let create = |file, size| {
            let (path, chunk) = (java.output_path(file, size)?, merge.budget.chunk);
            TaskFile::create(path, config.output_permissions, chunk, &self.task().monitor)
        };
        let size = self.expected_size(merge) + u64::from(config.partitions) * SEGMENT_OVERHEAD;
        let data = create(OutputFile::Data, size)?;
        let index = create(OutputFile::Index, output::index_size(config.partitions))?;
        let codec = match config.codec {
            Codec::Java => Some(java.filter(FilterKind::Codec)),
            codec => encoder(codec)?.map(|encoder| encoder as _),
        };
        let cipher = match &config.cipher {
            Cipher::None => None,
            Cipher::Aes { key } => Some(Box::new(AesSegments::new(key)) as _),
            Cipher::Java => Some(java.filter(FilterKind::Cipher)),
        };
        Ok(OutputWriter::new(data, index, 0..config.partitions, &config.dialect, codec, cipher))
    }

    fn expected_size(&self, merge: &LastMerge<'_>) -> u64 {
        let stored = merge.parts.iter().map(Part::stored_size).sum::<u64>()
            + merge.large_values.stored_size();
        let buffered: u64 = merge.parts.iter().map(Part::buffered_size).sum();
        // A codec or a combiner may leave next to nothing of a buffer. Stock then asks for no more than
        // its own buffer's size, and later for the size of its spills.
        let at_least = buffered.min(merge.budget.framework_spill as u64);
        match (self.config.codec, self.config.combine) {
            (Codec::None, Combine::None) if !self.config.dialect.folds_keys => stored + buffered,
            // Frames that stayed raw will shrink in the output.
            (Codec::Snappy { .. } | Codec::Lz4 { .. }, _) => {
                ((stored as f64 / RAW_ALLOWANCE) as u64).max(at_least)
            }
            _ => stored.max(at_least),
        }
    }
}

/// If one range has most of the records, a thread that only writes helps more. And each merge would hold its
/// own copies of a large record.
fn pays_in_ranges(merge: &LastMerge<'_>) -> bool {
    let size: u64 = merge.parts.iter().map(Part::raw_size).sum();
    merge.lanes > 1
        && size >= LEAST_SHARED_CHUNKS * merge.budget.chunk as u64
        && merge.large_values.is_empty()
        && merge
            .parts
            .iter()
            .all(|part| part.raw_size() <= size / 4 * 3 && part.has_small_records())
}
