//! A growable byte buffer with slack after its end, so that short copies can have a fixed size.

use std::ops::{Deref, DerefMut};

use super::copy::{SHORT, copy_short};
use super::storage::Storage;
use crate::error::Result;

#[derive(Default)]
pub struct ByteBuf {
    storage: Storage,
    len: usize,
}

impl ByteBuf {
    /// It takes `capacity` bytes without growing.
    pub fn with_capacity(capacity: usize) -> Result<Self> {
        let mut storage = Storage::default();
        storage.resize(capacity + SHORT).map(|()| Self { storage, len: 0 })
    }

    /// The contents and the arbitrary bytes after them, for reads of a fixed size.
    #[inline(always)]
    pub fn padded(&self) -> &[u8] {
        &self.storage
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Gives back the storage beyond the contents.
    pub fn shrink(&mut self) -> Result<()> {
        self.storage.resize(self.len)
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Clears, and frees the storage if a large record has stretched it past `usual`.
    pub fn reset(&mut self, usual: usize) {
        self.len = 0;
        if self.storage.len() > usual {
            self.storage = Storage::default();
        }
    }

    /// Sets the length. New bytes are arbitrary.
    pub fn resize(&mut self, len: usize) -> Result<()> {
        self.spare(len.saturating_sub(self.len))?;
        self.len = len;
        Ok(())
    }

    /// At least `room` bytes after the contents; `advance` takes them in.
    #[inline(always)]
    pub fn spare(&mut self, room: usize) -> Result<&mut [u8]> {
        let needed = self.len + room + SHORT;
        if needed > self.storage.len() {
            self.storage.resize(needed + (needed / 4).min(1 << 20))?;
        }
        Ok(&mut self.storage[self.len..])
    }

    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        self.len += len;
    }

    /// Appends the first `len` bytes of `from`. It is faster when `from` goes on beyond them.
    #[inline(always)]
    pub fn extend_prefix(&mut self, from: &[u8], len: usize) -> Result<()> {
        copy_short(self.spare(len)?, from, len);
        self.len += len;
        Ok(())
    }

    #[inline(always)]
    pub fn extend(&mut self, bytes: &[u8]) -> Result<()> {
        self.spare(bytes.len())?[..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
        Ok(())
    }
}

impl Deref for ByteBuf {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.storage[..self.len]
    }
}

impl DerefMut for ByteBuf {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.storage[..self.len]
    }
}
