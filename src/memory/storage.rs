//! The bytes of a `ByteBuf`. Large ones are mapped, because `malloc` would keep them resident in
//! each thread's arena after they are freed.

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::slice;

use super::Region;
use super::fallible::grow;
use crate::error::Result;

const MAPPED_FROM: usize = 1 << 20;

pub struct Storage {
    /// The owner's bytes, so that the hot loops reach them without asking which owner it is.
    start: NonNull<u8>,
    len: usize,
    owner: Owner,
}

enum Owner {
    Heap(Vec<u8>),
    Mapped(Region),
}

// SAFETY: `start` only points into `owner`, which may be sent and shared.
unsafe impl Send for Storage {}
// SAFETY: as above.
unsafe impl Sync for Storage {}

impl Default for Storage {
    fn default() -> Self {
        Self { start: NonNull::dangling(), len: 0, owner: Owner::Heap(Vec::new()) }
    }
}

impl Storage {
    /// Keeps the first `len` bytes, and may leave more.
    #[cold]
    pub fn resize(&mut self, len: usize) -> Result<()> {
        let resized = self.owner.resize(len);
        let bytes: &mut [u8] = match &mut self.owner {
            Owner::Heap(bytes) => bytes,
            Owner::Mapped(region) => region,
        };
        (self.len, self.start) = (bytes.len(), NonNull::from(bytes).cast());
        resized
    }
}

impl Owner {
    fn resize(&mut self, len: usize) -> Result<()> {
        match self {
            Self::Mapped(region) => region.resize(len)?,
            Self::Heap(bytes) if len <= bytes.len() => {}
            Self::Heap(bytes) if len < MAPPED_FROM => grow(bytes, len)?,
            Self::Heap(bytes) => {
                let mut region = Region::dense(len)?;
                region[..bytes.len()].copy_from_slice(bytes);
                *self = Self::Mapped(region);
            }
        }
        Ok(())
    }
}

impl Deref for Storage {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        // SAFETY: these are the owner's bytes, which only `resize` moves.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl DerefMut for Storage {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`, and `&mut self` makes the borrow exclusive.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}
