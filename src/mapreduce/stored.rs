//! A segment's bytes as they arrive: the codec's stream, and then its checksum.

use std::io::{self, Read};

use super::{CHECKSUM_SIZE, SegmentInput};
use crate::codec::decoding_error;
use crate::error::{Error, Result};

pub struct StoredBytes<I> {
    input: I,
    /// The bytes before the checksum that have not been read; `None` if Java checks them.
    left: Option<u64>,
    checksum: crc32fast::Hasher,
}

impl<I: SegmentInput> StoredBytes<I> {
    /// `len` includes the checksum, which is checked as the last byte before it is read.
    pub fn new(input: I, len: Option<u64>) -> Result<Self> {
        let left = len
            .map(|len| len.checked_sub(CHECKSUM_SIZE as u64).ok_or_else(cut_short))
            .transpose()?;
        Ok(Self { input, left, checksum: crc32fast::Hasher::new() })
    }

    /// Reads and checks what the codec has left, since the next segment follows on the same connection.
    pub fn finish(mut self) -> Result<()> {
        if self.left.is_some() {
            io::copy(&mut self, &mut io::sink()).map_err(decoding_error)?;
        }
        Ok(())
    }

    fn read_some(&mut self, bytes: &mut [u8]) -> Result<usize> {
        Some(self.input.read(bytes)?).filter(|&len| len > 0).ok_or_else(cut_short)
    }

    fn read_checked(&mut self, bytes: &mut [u8]) -> Result<usize> {
        let Some(left) = self.left else { return self.input.read(bytes) };
        let wanted = left.min(bytes.len() as u64) as usize;
        let len = self.read_some(&mut bytes[..wanted])?;
        self.checksum.update(&bytes[..len]);
        self.left = Some(left - len as u64);
        if left == len as u64 {
            let (mut found, mut at) = ([0; CHECKSUM_SIZE], 0);
            while at < found.len() {
                at += self.read_some(&mut found[at..])?;
            }
            if found != self.checksum.clone().finalize().to_be_bytes() {
                return Err(Error::CorruptSegment("its checksum does not match".to_owned()));
            }
        }
        Ok(len)
    }
}

impl<I: SegmentInput> Read for StoredBytes<I> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if bytes.is_empty() || self.left == Some(0) {
            return Ok(0);
        }
        self.read_checked(bytes).map_err(io::Error::other)
    }
}

fn cut_short() -> Error {
    Error::CorruptSegment("it ends early".to_owned())
}
