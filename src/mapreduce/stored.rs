//! A segment's bytes as they arrive: the codec's stream, and then its checksum.

use std::io::{self, Read};

use super::{CHECKSUM_SIZE, SegmentInput};
use crate::codec::decoding_error;
use crate::error::{Error, Result};

pub struct StoredBytes<'a> {
    input: &'a mut dyn SegmentInput,
    /// The bytes before the checksum that have not been read; `None` if Java checks them.
    left: Option<u64>,
    checksum: crc32fast::Hasher,
}

impl<'a> StoredBytes<'a> {
    /// `len` includes the checksum.
    pub fn new(input: &'a mut dyn SegmentInput, len: Option<u64>) -> Result<Self> {
        let left = len
            .map(|len| len.checked_sub(CHECKSUM_SIZE as u64).ok_or_else(cut_short))
            .transpose()?;
        Ok(Self { input, left, checksum: crc32fast::Hasher::new() })
    }

    /// Reads what the codec has left, since the next segment follows on the same connection, and then
    /// checks all of it.
    pub fn finish(mut self) -> Result<()> {
        if self.left.is_none() {
            return Ok(());
        }
        io::copy(&mut self, &mut io::sink()).map_err(decoding_error)?;
        let (expected, mut found) = (self.checksum.clone().finalize(), [0; CHECKSUM_SIZE]);
        self.left = Some(CHECKSUM_SIZE as u64);
        self.read_exact(&mut found).map_err(decoding_error)?;
        if found != expected.to_be_bytes() {
            return Err(Error::CorruptSegment("its checksum does not match".to_owned()));
        }
        Ok(())
    }
}

impl Read for StoredBytes<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let wanted = self.left.unwrap_or(u64::MAX).min(bytes.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let len = self.input.read(&mut bytes[..wanted]).map_err(io::Error::other)?;
        if let Some(left) = &mut self.left {
            if len == 0 {
                return Err(io::Error::other(cut_short()));
            }
            *left -= len as u64;
            self.checksum.update(&bytes[..len]);
        }
        Ok(len)
    }
}

fn cut_short() -> Error {
    Error::CorruptSegment("it ends early".to_owned())
}
