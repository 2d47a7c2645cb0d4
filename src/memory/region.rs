//! An anonymous mapping: zeroed, and resident only where it has been touched.

use std::ops::{Deref, DerefMut};
use std::{io, ptr, slice};

use crate::error::{Error, Result};

/// A multiple of every supported page size.
const GRAIN: usize = 64 << 10;

const HUGE_PAGE: usize = 2 << 20;

/// In a smaller region, one partly used huge page would be a large part of the memory bound.
const HUGE_PAGES_FROM: usize = 8 * HUGE_PAGE;

pub struct Region {
    start: *mut u8,
    len: usize,
}

// SAFETY: a region owns its mapping, as a `Box<[u8]>` owns its bytes.
unsafe impl Send for Region {}

impl Region {
    /// Maps at least `len` bytes, to be used from the start on.
    pub fn new(len: usize) -> Result<Self> {
        Self::map(len, HUGE_PAGES_FROM)
    }

    /// Maps at least `len` bytes, and touches them all.
    pub fn resident(len: usize) -> Result<Self> {
        let mut region = Self::map(len, HUGE_PAGE)?;
        // A page that is read before it is written faults twice, and stalls the other cores.
        region.fill(0);
        Ok(region)
    }

    fn map(len: usize, huge_pages_from: usize) -> Result<Self> {
        let len = len.max(1).next_multiple_of(GRAIN);
        let protection = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: the kernel picks the address, so no existing memory is affected.
        let start = unsafe { libc::mmap(ptr::null_mut(), len, protection, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(Error::Memory { bytes: len, source: io::Error::last_os_error() });
        }
        if len >= huge_pages_from {
            // SAFETY: the range is the new mapping, and the advice leaves its contents alone.
            unsafe { libc::madvise(start, len, libc::MADV_HUGEPAGE) };
        }
        Ok(Self { start: start.cast(), len })
    }

    /// How much of a new region may be resident behind the last byte that was touched.
    pub fn overhang(&self) -> usize {
        if self.len >= HUGE_PAGES_FROM { HUGE_PAGE } else { 0 }
    }

    /// Returns all but the first `len` bytes to the system.
    pub fn truncate(&mut self, len: usize) {
        let len = len.max(1).next_multiple_of(GRAIN);
        if len >= self.len {
            return;
        }
        // SAFETY: the tail is page-aligned, ours, and not borrowed.
        if unsafe { libc::munmap(self.start.add(len).cast(), self.len - len) } == 0 {
            self.len = len;
        }
    }
}

impl Deref for Region {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        // SAFETY: `len` initialised bytes are mapped at `start` until drop.
        unsafe { slice::from_raw_parts(self.start, self.len) }
    }
}

impl DerefMut for Region {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`, and `&mut self` makes the borrow exclusive.
        unsafe { slice::from_raw_parts_mut(self.start, self.len) }
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and no borrow outlives `self`.
        unsafe { libc::munmap(self.start.cast(), self.len) };
    }
}
