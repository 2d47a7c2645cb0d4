//! What `collect` takes: records end to end, each after its little-endian partition number.

use super::Record;
use crate::error::{Error, Result};

pub const PARTITION_SIZE: usize = 4;

/// The partition and record at `at`.
#[inline(always)]
pub fn read(batch: &[u8], at: usize, partitions: usize) -> Result<(u32, Record)> {
    let record = Record::read(batch, at + PARTITION_SIZE)?;
    let partition = partition_of(batch, record);
    if partition as usize >= partitions {
        return Err(Error::Malformed("partition"));
    }
    Ok((partition, record))
}

#[inline(always)]
pub fn partition_of(batch: &[u8], record: Record) -> u32 {
    use byteorder::{ByteOrder, LE};
    LE::read_u32(&batch[record.start - PARTITION_SIZE..record.start])
}
