//! A growable byte buffer with slack behind its end, so that short copies can have a fixed size.

use std::io;
use std::ops::{Deref, DerefMut};

use crate::error::{Error, Result};

/// Copies up to this long are a pair of vector moves instead of a call.
const SHORT: usize = 32;

/// `len` default values, or an error where `vec!` would abort.
pub fn zeroed<T: Clone + Default>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    grow(&mut items, len)?;
    Ok(items)
}

/// `Vec::reserve`, with an error where that would abort.
#[inline(always)]
pub fn reserve(bytes: &mut Vec<u8>, room: usize) -> Result<()> {
    bytes.try_reserve(room).map_err(|_| out_of_memory(room))
}

#[cold]
fn grow<T: Clone + Default>(items: &mut Vec<T>, len: usize) -> Result<()> {
    let reserved = items.try_reserve_exact(len - items.len());
    reserved.map_err(|_| out_of_memory(len.saturating_mul(size_of::<T>())))?;
    items.resize(len, T::default());
    Ok(())
}

fn out_of_memory(bytes: usize) -> Error {
    Error::Memory { bytes, source: io::ErrorKind::OutOfMemory.into() }
}

/// Copies the first `len` bytes of `from`, and may overwrite a few more of `to`.
#[inline(always)]
pub fn copy_short(to: &mut [u8], from: &[u8], len: usize) {
    match (to.first_chunk_mut::<SHORT>(), from.first_chunk::<SHORT>()) {
        (Some(to), Some(from)) if len <= SHORT => *to = *from,
        _ => to[..len].copy_from_slice(&from[..len]),
    }
}

/// `copy_from_slice`, without a call for the size of most numbers.
#[inline(always)]
pub fn copy_exact(to: &mut [u8], from: &[u8]) {
    #[inline(always)]
    fn both_ends<const N: usize>(to: &mut [u8], from: &[u8]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..][..N].copy_from_slice(&from[last..][..N]);
    }
    match from.len() {
        4..8 => both_ends::<4>(to, from),
        8..=16 => both_ends::<8>(to, from),
        _ => to.copy_from_slice(from),
    }
}

/// The first `N` of `bytes`, padded with zeros if there are fewer.
#[inline(always)]
pub fn window<const N: usize>(bytes: &[u8]) -> [u8; N] {
    #[cold]
    fn pad<const N: usize>(bytes: &[u8]) -> [u8; N] {
        std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
    }
    bytes.first_chunk().copied().unwrap_or_else(|| pad(bytes))
}

#[derive(Default)]
pub struct Block {
    storage: Vec<u8>,
    len: usize,
}

impl Block {
    /// The contents and the arbitrary bytes behind them, for reads of a fixed size.
    #[inline(always)]
    pub fn padded(&self) -> &[u8] {
        &self.storage
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Clears, and frees the storage if a large record has stretched it past `usual`.
    pub fn reset(&mut self, usual: usize) {
        self.len = 0;
        if self.storage.len() > usual {
            self.storage = Vec::new();
        }
    }

    /// Sets the length. New bytes are arbitrary.
    pub fn resize(&mut self, len: usize) -> Result<()> {
        self.spare(len.saturating_sub(self.len))?;
        self.len = len;
        Ok(())
    }

    /// At least `room` bytes behind the contents; `advance` takes them in.
    #[inline(always)]
    pub fn spare(&mut self, room: usize) -> Result<&mut [u8]> {
        let needed = self.len + room + SHORT;
        if needed > self.storage.len() {
            grow(&mut self.storage, needed + (needed / 4).min(1 << 20))?;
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

impl Deref for Block {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.storage[..self.len]
    }
}

impl DerefMut for Block {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.storage[..self.len]
    }
}
