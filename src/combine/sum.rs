//! Hadoop's `IntSumReducer` and `LongSumReducer`.

use byteorder::{BE, ByteOrder};

use crate::error::{Error, Result};
use crate::record::Record;
use crate::stream::{Chunk, Cursor, Source};
use crate::task::Monitor;
use crate::task::Phase;

/// One record for each stretch of identical keys, with the wrapping sum of their values.
pub struct Sums<'a> {
    cursor: Cursor<'a>,
    width: usize,
    monitor: &'a Monitor,
}

impl<'a> Sums<'a> {
    pub fn new(cursor: Cursor<'a>, width: usize, monitor: &'a Monitor) -> Self {
        Self { cursor, width, monitor }
    }

    #[inline(always)]
    fn value(&self, record: Record) -> Result<u64> {
        match record.value_in(self.cursor.bytes()) {
            value if value.len() != self.width => Err(Error::Malformed("value to sum")),
            value if value.len() == 4 => Ok(BE::read_u32(value).into()),
            value => Ok(BE::read_u64(value)),
        }
    }
}

impl Source for Sums<'_> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let _timer = self.monitor.time(Phase::Combining);
        let mut read = 0;
        while let Some(partition) = self.cursor.partition().filter(|_| !chunk.is_full()) {
            let first = self.cursor.record()?;
            let mut sum = self.value(first)?;
            self.cursor.move_record(first, &mut chunk.data)?;
            read += 1;
            let tail = chunk.data.len() - (first.end - first.key);
            let (key, value) = chunk.data[tail..].split_at_mut(first.key_len());
            while self.cursor.partition() == Some(partition) {
                let record = self.cursor.record()?;
                if record.key_in(self.cursor.bytes()) != key {
                    break;
                }
                sum = sum.wrapping_add(self.value(record)?);
                self.cursor.skip(record)?;
                read += 1;
            }
            value.copy_from_slice(&sum.to_be_bytes()[8 - self.width..]);
            chunk.mark(partition, 1);
        }
        self.monitor.count(|work| {
            work.combine_input += read;
            work.combine_output += chunk.records;
        });
        Ok(())
    }
}
