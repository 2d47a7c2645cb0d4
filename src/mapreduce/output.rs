//! Writes `file.out` and its index, as Hadoop's shuffle reads them.

use std::mem;
use std::ops::Range;

use super::{CHECKSUM_SIZE, Dialect, END_MARK};
use crate::codec::Filter;
use crate::error::{Error, Result};
use crate::file::{FilePlace, TaskFile};
use crate::stream::{Chunk, Sink};
use crate::task::Phase;

const INDEX_ROW: u64 = 24;

/// Filters get at most this much at once, so that a large record does not stretch their output.
const FILTER_INPUT: usize = 1 << 20;

type OptionalFilter<'a> = Option<Box<dyn Filter + 'a>>;

pub struct OutputWriter<'a> {
    data: SealedFile<'a>,
    omits_empty: bool,
    index: TaskFile,
    index_checksum: crc32fast::Hasher,
    codec: OptionalFilter<'a>,
    coded: Vec<u8>,
    /// What the codec makes of no records. Starting a codec is expensive, so it is asked once.
    coded_empty: Option<Vec<u8>>,
    /// Where its partitions end.
    partitions: u32,
    next_partition: u32,
    /// The raw length so far of the segment of `next_partition - 1`, while it is open.
    open: Option<u64>,
    /// The size of the segments that have been left to other writers.
    set_aside: u64,
}

/// Where the segments of some partitions go, for a writer of their own.
pub struct PartPlace {
    data: FilePlace,
    index: FilePlace,
    partitions: Range<u32>,
    data_end: u64,
}

/// The size of the index rows for `partitions`.
pub fn index_size(partitions: u32) -> u64 {
    u64::from(partitions) * INDEX_ROW
}

impl PartPlace {
    /// Lets `produce` write the records, and returns the checksum of their index rows.
    pub fn write(
        self,
        produce: impl FnOnce(&mut dyn Sink) -> Result<()>,
    ) -> Result<crc32fast::Hasher> {
        let mut writer = OutputWriter::new(
            self.data.open()?,
            self.index.open()?,
            self.partitions,
            &Dialect::default(),
            None,
            None,
        );
        produce(&mut writer)?;
        writer.skip_to(writer.partitions)?;
        if writer.data.file.len() != self.data_end {
            return Err(Error::Malformed("size of a range"));
        }
        writer.data.file.close()?;
        writer.index.close().map(|_| writer.index_checksum)
    }
}

impl<'a> OutputWriter<'a> {
    pub fn new(
        file: TaskFile,
        index: TaskFile,
        partitions: Range<u32>,
        dialect: &Dialect,
        codec: OptionalFilter<'a>,
        cipher: OptionalFilter<'a>,
    ) -> Self {
        let header = dialect.header.clone();
        let (checksum, encrypted, start, header_len) = Default::default();
        Self {
            data: SealedFile { file, header, cipher, checksum, encrypted, start, header_len },
            omits_empty: dialect.omits_empty,
            index,
            index_checksum: crc32fast::Hasher::new(),
            codec,
            coded: Vec::new(),
            coded_empty: None,
            partitions: partitions.end,
            next_partition: partitions.start,
            open: None,
            set_aside: 0,
        }
    }

    /// Leaves its next partitions, up to `end`, to another writer, given the size of their records. It is
    /// for a writer that has the default dialect and neither a codec nor a cipher, and has written nothing.
    pub fn set_aside(&mut self, end: usize, record_bytes: u64) -> PartPlace {
        let partitions = mem::replace(&mut self.next_partition, end as u32)..end as u32;
        let start = self.set_aside;
        self.set_aside +=
            record_bytes + (partitions.len() * (END_MARK.len() + CHECKSUM_SIZE)) as u64;
        let (data, index) =
            (self.data.file.place(start), self.index.place(index_size(partitions.start)));
        PartPlace { data, index, partitions, data_end: self.set_aside }
    }

    /// Goes on after all that it has set aside, with the checksums of those writers in order.
    pub fn after_parts(mut self, checksums: &[crc32fast::Hasher]) -> Result<Self> {
        checksums.iter().for_each(|checksum| self.index_checksum.combine(checksum));
        self.data.file.skip_to(self.set_aside)?;
        self.index.skip_to(index_size(self.next_partition)).map(|()| self)
    }

    /// Completes both files, and returns the size of `file.out`. They stay only if `confirm` agrees.
    pub fn finish(mut self, confirm: impl FnOnce() -> Result<()>) -> Result<u64> {
        self.skip_to(self.partitions)?;
        self.index.write(&u64::from(self.index_checksum.finalize()).to_be_bytes())?;
        let size = self.data.file.len();
        let (data, index) = (self.data.file.close()?, self.index.close()?);
        confirm()?;
        data.keep();
        index.keep();
        Ok(size)
    }

    /// Ends the open segment, and writes empty ones up to `partition`.
    fn skip_to(&mut self, partition: u32) -> Result<()> {
        if let Some(raw_len) = self.open.take() {
            self.append(&END_MARK)?;
            self.through_codec(|codec, out| codec.finish(out))?;
            self.end_segment(raw_len)?;
        }
        while self.next_partition < partition {
            self.write_empty()?;
            self.next_partition += 1;
        }
        Ok(())
    }

    fn write_empty(&mut self) -> Result<()> {
        if self.omits_empty {
            return self.write_row([self.data.file.len(), 0, 0]);
        }
        let empty = self.coded_empty.take().map_or_else(|| self.code_empty(), Ok)?;
        self.data.begin()?;
        self.data.write(&empty)?;
        self.coded_empty = Some(empty);
        self.end_segment(0)
    }

    fn code_empty(&mut self) -> Result<Vec<u8>> {
        let Some(codec) = &mut self.codec else { return Ok(END_MARK.to_vec()) };
        let mut coded = Vec::new();
        codec.begin(0, &mut coded)?;
        codec.write(&END_MARK, &mut coded)?;
        codec.finish(&mut coded)?;
        Ok(coded)
    }

    fn begin_segment(&mut self, partition: u32) -> Result<()> {
        if partition < self.next_partition || partition >= self.partitions {
            return Err(Error::Malformed("order of partitions"));
        }
        self.skip_to(partition)?;
        self.next_partition += 1;
        self.data.begin()?;
        let start = self.data.start;
        self.through_codec(|codec, out| codec.begin(start, out))
    }

    fn append(&mut self, records: &[u8]) -> Result<()> {
        if self.codec.is_none() {
            return self.data.write(records);
        }
        let mut parts = records.chunks(FILTER_INPUT);
        parts.try_for_each(|part| self.through_codec(|codec, out| codec.write(part, out)))
    }

    fn through_codec(
        &mut self,
        step: impl FnOnce(&mut dyn Filter, &mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let Some(codec) = &mut self.codec else { return Ok(()) };
        self.coded.clear();
        step(&mut **codec, &mut self.coded)?;
        self.data.write(&self.coded)
    }

    fn end_segment(&mut self, records_len: u64) -> Result<()> {
        self.data.end()?;
        let raw_len = self.data.header_len + records_len + END_MARK.len() as u64;
        self.write_row([self.data.start, raw_len, self.data.file.len() - self.data.start])
    }

    /// A row has a segment's start, its raw length and its stored length.
    fn write_row(&mut self, row: [u64; 3]) -> Result<()> {
        let row = row.map(u64::to_be_bytes);
        self.index_checksum.update(row.as_flattened());
        self.index.write(row.as_flattened())
    }
}

impl Sink for OutputWriter<'_> {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        let _timer = self.data.file.monitor().time(Phase::Writing);
        for (section, (partition, records)) in chunk.partitions().enumerate() {
            if self.open.is_none() || partition != self.next_partition - 1 {
                self.begin_segment(partition)?;
            }
            if let Some(blocks) = chunk.compressed.get(section) {
                self.through_codec(|codec, out| codec.finish(out))?;
                self.data.write(blocks)?;
            } else {
                self.append(records)?;
            }
            *self.open.get_or_insert(0) += records.len() as u64;
        }
        self.data.file.monitor().count(|work| work.records_written += chunk.records);
        chunk.clear();
        // A run that needs no merge would report no progress otherwise.
        self.data.file.monitor().tick()
    }
}

/// The layers below the codec: each segment's checksum, then its encryption.
struct SealedFile<'a> {
    file: TaskFile,
    header: Vec<u8>,
    cipher: OptionalFilter<'a>,
    checksum: crc32fast::Hasher,
    encrypted: Vec<u8>,
    start: u64,
    /// The length of that header and the cipher's, which the index counts as raw bytes too.
    header_len: u64,
}

impl SealedFile<'_> {
    fn begin(&mut self) -> Result<()> {
        let start = self.file.len();
        self.file.write(&self.header)?;
        self.through_cipher(|cipher, out| cipher.begin(start, out))?;
        (self.start, self.header_len) = (start, self.file.len() - start);
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.checksum.update(bytes);
        self.encrypt(bytes)
    }

    fn end(&mut self) -> Result<()> {
        let checksum = mem::take(&mut self.checksum).finalize();
        self.encrypt(&checksum.to_be_bytes())?;
        self.through_cipher(|cipher, out| cipher.finish(out))
    }

    fn encrypt(&mut self, bytes: &[u8]) -> Result<()> {
        if self.cipher.is_none() {
            return self.file.write(bytes);
        }
        let mut parts = bytes.chunks(FILTER_INPUT);
        parts.try_for_each(|part| self.through_cipher(|cipher, out| cipher.write(part, out)))
    }

    fn through_cipher(
        &mut self,
        step: impl FnOnce(&mut dyn Filter, &mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let Some(cipher) = &mut self.cipher else { return Ok(()) };
        self.encrypted.clear();
        step(&mut **cipher, &mut self.encrypted)?;
        self.file.write(&self.encrypted)
    }
}
