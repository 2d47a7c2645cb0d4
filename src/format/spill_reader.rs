//! Reads a spill back, and trusts none of it before its checksum.

use std::fs::File;
use std::io::{ErrorKind, Read};

use byteorder::{ByteOrder, LE};

use super::chunk::Section;
use super::spill::{FrameSize, Header, SpillFile};
use super::{Chunk, Run, Source, SpillFormat};
use crate::error::{Error, Result};
use crate::memory::Block;
use crate::monitor::Monitor;

pub struct SpillReader<'a> {
    /// The files behind the open one.
    run: Run,
    open: Option<OpenFile<'a>>,
    format: &'a SpillFormat,
    monitor: &'a Monitor,
    packed: Block,
}

impl<'a> SpillReader<'a> {
    pub fn new(run: Run, format: &'a SpillFormat, monitor: &'a Monitor) -> Self {
        Self { run, open: None, format, monitor, packed: Block::default() }
    }

    fn open_next(&mut self) -> Result<Option<OpenFile<'a>>> {
        let Some(spill) = self.run.files.pop_front() else { return Ok(None) };
        let file =
            File::open(spill.path.path()).map_err(|cause| spill.path.error("open", cause))?;
        let (Run { number, largest, .. }, Self { format, monitor, .. }) = (&self.run, &self);
        Ok(Some(OpenFile { file, spill, number: *number, largest: *largest, format, monitor }))
    }
}

impl Source for SpillReader<'_> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let open = self.open.take().map_or_else(|| self.open_next(), |open| Ok(Some(open)))?;
        // Only a spill of no records has a file of no frames.
        let Some(mut open) = open.filter(|open| !open.spill.frames.is_empty()) else {
            return Ok(());
        };
        open.read_frame(chunk, &mut self.packed)?;
        self.open = (!open.spill.frames.is_empty()).then_some(open);
        Ok(())
    }
}

struct OpenFile<'a> {
    file: File,
    /// Its frames are those still to be read.
    spill: SpillFile,
    number: usize,
    largest: FrameSize,
    format: &'a SpillFormat,
    monitor: &'a Monitor,
}

impl OpenFile<'_> {
    fn damaged(&self, reason: &'static str) -> Error {
        Error::DamagedSpill { path: self.spill.path.path().to_owned(), reason }
    }

    fn read(&self, bytes: &mut [u8]) -> Result<()> {
        (&self.file).read_exact(bytes).map_err(|source| match source.kind() {
            ErrorKind::UnexpectedEof => self.damaged("it ends early"),
            _ => self.spill.path.error("read", source),
        })?;
        self.monitor.count(|work| work.bytes_read += bytes.len() as u64);
        Ok(())
    }

    fn read_header(&self) -> Result<Header> {
        let mut header = Header::default();
        self.read(&mut header)?;
        let size = FrameSize::read(&header);
        if size.stored > self.largest.stored || size.raw > self.largest.raw {
            return Err(self.damaged("a frame is longer than any that was written"));
        }
        Ok(header)
    }

    /// Reads, checks and decrypts the bytes behind `header`.
    fn read_stored(&self, header: Header, stored: &mut Block) -> Result<()> {
        let size = FrameSize::read(&header);
        stored.resize(size.stored)?;
        self.read(stored)?;
        if header != size.header(self.number, self.spill.frames.start, stored) {
            return Err(self.damaged("a checksum does not match"));
        }
        if let Some(key) = &self.format.key {
            key.apply(self.number, self.spill.frames.start, stored);
        }
        Ok(())
    }

    fn read_frame(&mut self, chunk: &mut Chunk, packed: &mut Block) -> Result<()> {
        let header = self.read_header()?;
        let size = FrameSize::read(&header);
        if let Some(packing) = self.format.packing.filter(|_| size.stored < size.raw) {
            self.read_stored(header, packed)?;
            chunk.data.resize(size.raw)?;
            if !packing.unpack(packed, &mut chunk.data) {
                return Err(self.damaged("a frame does not decompress"));
            }
        } else {
            self.read_stored(header, &mut chunk.data)?;
        }
        self.spill.frames.start += 1;
        let records_end = read_sections(&chunk.data, &mut chunk.sections)
            .ok_or_else(|| self.damaged("a frame's partitions are malformed"))?;
        chunk.data.resize(records_end)
    }
}

/// Reads the table at the end of `frame`, and returns where the records end.
fn read_sections(frame: &[u8], sections: &mut Vec<Section>) -> Option<usize> {
    let (rest, count) = frame.split_last_chunk()?;
    let table_size = u32::from_le_bytes(*count) as usize * size_of::<Section>();
    let (records, table) = rest.split_at(rest.len().checked_sub(table_size)?);
    sections.extend(
        table
            .chunks_exact(size_of::<Section>())
            .map(|row| Section { partition: LE::read_u32(row), end: LE::read_u32(&row[4..]) }),
    );
    let well_formed = sections.is_sorted_by(|a, b| a.partition < b.partition && a.end < b.end)
        && sections.first()?.end > 0
        && sections.last()?.end as usize == records.len();
    well_formed.then_some(records.len())
}
