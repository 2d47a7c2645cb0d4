//! Reads a source record by record.

use std::ops::Range;

use super::{Chunk, Source};
use crate::error::Result;
use crate::memory::ByteBuf;
use crate::record::Record;

/// A position in a source. Unless the source has ended, it stands on a record.
pub struct Cursor<'a> {
    at: usize,
    section_end: usize,
    chunk: Chunk,
    source: Box<dyn Source + 'a>,
    next_section: usize,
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

    /// The current record and those after it in the same section.
    pub fn rest_of_section(&self) -> &[u8] {
        &self.bytes()[self.at..self.section_end]
    }

    /// Where `rest_of_section` lies in `bytes`.
    pub fn section(&self) -> Range<usize> {
        self.at..self.section_end
    }

    /// Passes over the section's records up to `end`. `bytes` stays valid until `settle`.
    #[inline(always)]
    pub fn move_to(&mut self, end: usize) {
        self.at = end;
    }

    /// Moves on to the next section if this one is used up.
    #[inline(always)]
    pub fn settle(&mut self) -> Result<()> {
        if self.at == self.section_end { self.skip_section() } else { Ok(()) }
    }

    /// Appends the current `record` to `out`, and moves on.
    #[inline(always)]
    pub fn move_record(&mut self, record: Record, out: &mut ByteBuf) -> Result<()> {
        out.extend_prefix(&self.bytes()[self.at..], record.end - self.at)?;
        self.skip(record)
    }

    #[inline(always)]
    pub fn skip(&mut self, record: Record) -> Result<()> {
        self.at = record.end;
        self.settle()
    }

    /// An empty chunk for `put_back`.
    pub fn new_chunk(&self) -> Chunk {
        Chunk::new(self.chunk.target())
    }

    /// Goes back to stand on the first of `records`, which are the last ones that it has moved.
    pub fn put_back(&mut self, mut records: Chunk) -> Result<()> {
        while let Some(partition) = self.partition {
            records.data.extend(self.rest_of_section())?;
            records.mark_part(partition);
            if self.next_section == self.chunk.sections.len() {
                break;
            }
            self.skip_section()?;
        }
        (self.chunk, self.next_section, self.section_end) = (records, 0, 0);
        self.skip_section()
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
