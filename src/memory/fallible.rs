//! `Vec` allocations that fail with an error instead of aborting.

use std::io;

use crate::error::{Error, Result};

/// `len` default values, or an error where `vec!` would abort.
pub fn zeroed<T: Clone + Default>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    grow(&mut items, len)?;
    Ok(items)
}

/// `Vec::reserve`, with an error where that would abort.
#[inline(always)]
pub fn reserve<T>(items: &mut Vec<T>, room: usize) -> Result<()> {
    items.try_reserve(room).map_err(|_| out_of_memory(room.saturating_mul(size_of::<T>())))
}

#[cold]
pub(super) fn grow<T: Clone + Default>(items: &mut Vec<T>, len: usize) -> Result<()> {
    let reserved = items.try_reserve_exact(len - items.len());
    reserved.map_err(|_| out_of_memory(len.saturating_mul(size_of::<T>())))?;
    items.resize(len, T::default());
    Ok(())
}

fn out_of_memory(bytes: usize) -> Error {
    Error::Memory { bytes, source: io::ErrorKind::OutOfMemory.into() }
}

/// `Vec::extend_from_slice`, with an error where that would abort.
pub fn append(to: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
    reserve(to, bytes.len()).map(|()| to.extend_from_slice(bytes))
}
