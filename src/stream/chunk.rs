//! The unit in which sorted records move: from buffers, spills and merges, into files.

use std::ops::Range;

use byteorder::{ByteOrder, LE};

use crate::error::Result;
use crate::memory::ByteBuf;
use crate::task::Keys;

/// Records in sorted order, divided into one section for each partition present. They are whole,
/// except where a large value passes in parts on its way to the output or the combiner.
pub struct Chunk {
    pub data: ByteBuf,
    pub sections: Vec<Section>,
    pub records: u64,
    pub is_part_of_value: bool,
    pub compressed: CompressedSections,
    pub received: ReceivedBlock,
    pub provenance: Provenance,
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
pub struct CompressedSections {
    pub bytes: Vec<u8>,
    pub ends: Vec<usize>,
}

/// A compressed block of the segment that the chunk's records came from, if there is one.
#[derive(Default)]
pub struct ReceivedBlock {
    pub bytes: ByteBuf,
    /// The place in the chunk of what it decompresses to, which may reach beyond the last record.
    pub place: Range<usize>,
}

/// What it takes to check a chunk that a guessed order has merged, and to undo that merge.
#[derive(Default)]
pub struct Provenance {
    /// The run of each stretch of records, and where the stretch ends.
    pub origins: Vec<(u32, u32)>,
    /// The next key of each run that has more of the chunk's last partition.
    pub heads: Keys,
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
        let (data, sections, compressed, received, provenance) = Default::default();
        Self {
            data,
            sections,
            records: 0,
            is_part_of_value: false,
            compressed,
            received,
            provenance,
            target,
        }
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
        self.data.len() + self.provenance.heads.bytes().len() > 2 * self.target
    }

    pub fn clear(&mut self) {
        self.data.reset(4 * self.target);
        self.sections.clear();
        self.compressed.bytes.clear();
        self.compressed.ends.clear();
        self.received.place = 0..0;
        self.provenance.origins.clear();
        self.provenance.heads.clear();
        (self.records, self.is_part_of_value) = (0, false);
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

    /// Assigns the bytes appended since the last call, such as part of a record, to `partition`, and
    /// counts no record.
    pub fn mark_part(&mut self, partition: u32) {
        self.mark(partition, 1);
        self.records -= 1;
    }

    /// Appends the table of sections to `data`, which then describes itself.
    pub fn append_sections(&mut self) -> Result<()> {
        for section in &self.sections {
            self.data.extend(&section.partition.to_le_bytes())?;
            self.data.extend(&section.end.to_le_bytes())?;
        }
        self.data.extend(&(self.sections.len() as u32).to_le_bytes())
    }

    /// Undoes `append_sections`. Returns `None` if the table is malformed.
    pub fn take_sections(&mut self) -> Option<()> {
        let (rest, count) = self.data.split_last_chunk()?;
        let table_size = u32::from_le_bytes(*count) as usize * size_of::<Section>();
        let (records, table) = rest.split_at(rest.len().checked_sub(table_size)?);
        self.sections.extend(
            table
                .chunks_exact(size_of::<Section>())
                .map(|row| Section { partition: LE::read_u32(row), end: LE::read_u32(&row[4..]) }),
        );
        let (sections, len) = (&self.sections, records.len());
        let well_formed = sections.is_sorted_by(|a, b| a.partition < b.partition && a.end < b.end)
            && sections.first()?.end > 0
            && sections.last()?.end as usize == len;
        self.data.resize(len).ok().filter(|()| well_formed)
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
