//! The unit in which sorted records move: from buffers, spills and merges, into files.

use std::ops::Range;

use super::Record;
use crate::error::Result;
use crate::memory::Block;

/// Whole records in sorted order, divided into one section for each partition present.
pub struct Chunk {
    pub data: Block,
    pub sections: Vec<Section>,
    pub records: u64,
    pub(super) compressed: CompressedSections,
    /// A chunk is full from this size on. Its last record may reach beyond.
    target: usize,
}

#[derive(Clone, Copy)]
pub struct Section {
    pub partition: u32,
    pub end: u32,
}

/// The sections that have been compressed on their way to the output's writer, if any.
#[derive(Default)]
pub(super) struct CompressedSections {
    pub bytes: Vec<u8>,
    pub ends: Vec<usize>,
}

impl CompressedSections {
    pub fn get(&self, section: usize) -> Option<&[u8]> {
        let end = *self.ends.get(section)?;
        let start = section.checked_sub(1).map_or(0, |before| self.ends[before]);
        (start < end).then(|| &self.bytes[start..end])
    }
}

impl Chunk {
    pub fn new(target: usize) -> Self {
        let (data, sections, compressed) = Default::default();
        Self { data, sections, records: 0, compressed, target }
    }

    pub fn target(&self) -> usize {
        self.target
    }

    pub fn is_empty(&self) -> bool {
        self.sections.is_empty()
    }

    /// The length of `data` from which the chunk is full.
    #[inline(always)]
    pub fn limit(&self) -> usize {
        self.target.saturating_sub(size_of_val(&self.sections[..]))
    }

    pub fn is_full(&self) -> bool {
        self.data.len() >= self.limit()
    }

    /// Whether a large record has stretched the chunk well past its target.
    pub fn is_stretched(&self) -> bool {
        self.data.len() > 2 * self.target
    }

    pub fn clear(&mut self) {
        self.data.reset(3 * self.target);
        self.sections.clear();
        self.compressed.bytes.clear();
        self.compressed.ends.clear();
        self.records = 0;
    }

    /// Assigns the `records` appended since the last call to `partition`.
    pub fn mark(&mut self, partition: u32, records: u64) {
        let end = self.data.len() as u32;
        self.records += records;
        match self.sections.last_mut() {
            Some(last) if last.partition == partition => last.end = end,
            _ if records == 0 => {}
            _ => self.sections.push(Section { partition, end }),
        }
    }

    /// Moves the first `count` sections to a chunk of their own, which counts no records.
    pub(super) fn take_first(&mut self, count: usize) -> Result<Self> {
        let (mut first, end) = (Self::new(self.target), self.sections[count - 1].end);
        first.data.extend(&self.data[..end as usize])?;
        first.sections.extend(self.sections.drain(..count));
        self.data.copy_within(end as usize.., 0);
        self.data.resize(self.data.len() - end as usize)?;
        self.sections.iter_mut().for_each(|section| section.end -= end);
        Ok(first)
    }

    /// Each partition present, with its records.
    pub fn partitions(&self) -> impl Iterator<Item = (u32, &[u8])> {
        self.sections.iter().scan(0, |start, section| {
            let records = &self.data[*start..section.end as usize];
            *start = section.end as usize;
            Some((section.partition, records))
        })
    }
}

pub trait Source: Send {
    /// Appends the next records to an empty chunk. It stays empty once the source has ended.
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()>;
}

pub trait Sink: Send {
    /// Takes the records, and leaves the chunk empty.
    fn write(&mut self, chunk: &mut Chunk) -> Result<()>;
}

/// A position in a source. Unless the source has ended, it stands on a record.
pub struct Cursor<'a> {
    source: Box<dyn Source + 'a>,
    chunk: Chunk,
    next_section: usize,
    at: usize,
    section_end: usize,
    partition: Option<u32>,
}

impl<'a> Cursor<'a> {
    pub fn new(source: Box<dyn Source + 'a>, chunk_size: usize) -> Result<Self> {
        let chunk = Chunk::new(chunk_size);
        let mut cursor =
            Self { source, chunk, next_section: 0, at: 0, section_end: 0, partition: None };
        cursor.skip_section()?;
        Ok(cursor)
    }

    /// The current record's partition, or `None` at the end.
    #[inline(always)]
    pub fn partition(&self) -> Option<u32> {
        self.partition
    }

    /// The bytes that `record` points into.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        self.chunk.data.padded()
    }

    #[inline(always)]
    pub fn record(&self) -> Result<Record> {
        Record::read(&self.bytes()[..self.section_end], self.at)
    }

    /// The current record and those behind it in the same section.
    pub fn rest_of_section(&self) -> &[u8] {
        &self.bytes()[self.at..self.section_end]
    }

    /// Where `rest_of_section` lies in `bytes`.
    pub fn section(&self) -> Range<usize> {
        self.at..self.section_end
    }

    /// Appends the section's records up to `end` to `out`. `bytes` stays valid until `settle`.
    #[inline(always)]
    pub fn copy_until(&mut self, end: usize, out: &mut Block) -> Result<()> {
        out.extend_prefix(&self.bytes()[self.at..], end - self.at)?;
        self.at = end;
        Ok(())
    }

    /// Moves on to the next section if this one is used up.
    #[inline(always)]
    pub fn settle(&mut self) -> Result<()> {
        if self.at == self.section_end { self.skip_section() } else { Ok(()) }
    }

    /// Appends the current `record` to `out`, and moves on.
    #[inline(always)]
    pub fn move_record(&mut self, record: Record, out: &mut Block) -> Result<()> {
        self.copy_until(record.end, out)?;
        self.settle()
    }

    #[inline(always)]
    pub fn skip(&mut self, record: Record) -> Result<()> {
        self.at = record.end;
        self.settle()
    }

    #[inline(never)]
    pub fn skip_section(&mut self) -> Result<()> {
        self.at = self.section_end;
        if self.next_section == self.chunk.sections.len() {
            self.chunk.clear();
            (self.next_section, self.at, self.section_end, self.partition) = (0, 0, 0, None);
            self.source.fill(&mut self.chunk)?;
        }
        if let Some(section) = self.chunk.sections.get(self.next_section) {
            self.next_section += 1;
            self.section_end = section.end as usize;
            self.partition = Some(section.partition);
        }
        Ok(())
    }
}
