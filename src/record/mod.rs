//! A record as the engine frames it: `vint key length, vint value length, key, value`.

pub mod batch;
pub mod repeats;
pub mod vint;

use crate::error::{Error, Result};
use crate::memory::{ByteBuf, copy_short};

/// Where a record's parts lie in the bytes that it was read from.
#[derive(Clone, Copy, Default)]
pub struct Record {
    pub start: usize,
    pub key: usize,
    pub value: usize,
    pub end: usize,
}

impl Record {
    pub const MAX_HEADER: usize = 2 * vint::MAX_LENGTH_SIZE;

    #[inline(always)]
    pub fn read(bytes: &[u8], start: usize) -> Result<Self> {
        match Self::locate(bytes, start) {
            Some(record) if record.end <= bytes.len() => Ok(record),
            _ => Err(Error::Malformed("record")),
        }
    }

    #[inline(always)]
    fn locate(bytes: &[u8], start: usize) -> Option<Self> {
        #[cold]
        fn long_lengths(bytes: &[u8], start: usize) -> Option<(usize, usize, usize)> {
            let (key_len, at) = vint::read_length(bytes, start)?;
            vint::read_length(bytes, at).map(|(value_len, key)| (key_len, value_len, key))
        }
        let &[first, second] = bytes.get(start..)?.first_chunk()?;
        let (key_len, value_len, key) = if (first | second) < 0x80 {
            (first.into(), second.into(), start + 2)
        } else {
            long_lengths(bytes, start)?
        };
        Some(Self { start, key, value: key + key_len, end: key + key_len + value_len })
    }

    /// Writes a header and the first `key_len` bytes of `key` at `start`, leaving the value to the
    /// caller.
    #[inline(always)]
    pub fn write_key(
        to: &mut [u8],
        start: usize,
        key: &[u8],
        key_len: usize,
        value_len: usize,
    ) -> Self {
        let at = vint::write_length(to, start, key_len);
        let at = vint::write_length(to, at, value_len);
        copy_short(&mut to[at..], key, key_len);
        Self { start, key: at, value: at + key_len, end: at + key_len + value_len }
    }

    /// Appends the two lengths that start a record.
    pub fn write_header(to: &mut ByteBuf, key_len: usize, value_len: usize) -> Result<()> {
        let header = to.spare(Self::MAX_HEADER)?;
        let len = vint::write_length(header, 0, key_len);
        let len = vint::write_length(header, len, value_len);
        to.advance(len);
        Ok(())
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.end - self.start
    }

    #[inline(always)]
    pub fn key_len(self) -> usize {
        self.value - self.key
    }

    #[inline(always)]
    pub fn value_len(self) -> usize {
        self.end - self.value
    }

    #[inline(always)]
    pub fn key_in(self, bytes: &[u8]) -> &[u8] {
        &bytes[self.key..self.value]
    }

    #[inline(always)]
    pub fn value_in(self, bytes: &[u8]) -> &[u8] {
        &bytes[self.value..self.end]
    }

    /// Visits every record of `bytes`.
    #[inline(always)]
    pub fn for_each(bytes: &[u8], mut visit: impl FnMut(Self) -> Result<()>) -> Result<()> {
        let mut at = 0;
        while at < bytes.len() {
            let record = Self::read(bytes, at)?;
            visit(record)?;
            at = record.end;
        }
        Ok(())
    }
}
