//! An anonymous mapping: zeroed, and resident only where it has been touched.

use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;
use std::{fs, io};

use memmap2::{Advice, MmapMut, RemapOptions};

use crate::error::{Error, Result};

/// A multiple of every supported page size.
const PAGE: usize = 64 << 10;

/// In a region of fewer huge pages, one that is partly used would be a large share of the bound.
const LEAST_HUGE_PAGES: usize = 8;

/// `None` if the kernel has no huge pages. They have 2 MB on x86-64, but up to 512 MB on arm64.
static HUGE_PAGE: LazyLock<Option<usize>> = LazyLock::new(|| {
    let size = fs::read_to_string("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size").ok()?;
    size.trim().parse().ok()
});

pub struct Region {
    map: MmapMut,
    /// The length is a multiple of this, which keeps huge pages whole when the mapping moves.
    grain: usize,
}

impl Region {
    /// A region that is used from its start on, and grows to about `expected` bytes.
    pub fn growing_to(expected: usize) -> Result<Self> {
        let huge_page = HUGE_PAGE.filter(|&size| expected / size >= LEAST_HUGE_PAGES);
        Self::map(0, huge_page.unwrap_or(PAGE), huge_page.is_some())
    }

    /// At least `len` bytes, all of which will be used.
    pub fn dense(len: usize) -> Result<Self> {
        Self::map(len, PAGE, true)
    }

    fn map(len: usize, grain: usize, has_huge_pages: bool) -> Result<Self> {
        let len = len.max(1).next_multiple_of(grain);
        let map = MmapMut::map_anon(len).map_err(refusal(len))?;
        if has_huge_pages {
            // A kernel that declines gives small pages, which are only slower.
            let _ = map.advise(Advice::HugePage);
        }
        Ok(Self { map, grain })
    }

    /// How much may be resident after the last byte that was touched.
    pub fn overhang(&self) -> usize {
        if self.grain > PAGE { self.grain } else { 0 }
    }

    /// How much of `memory` the region can use without an overhang.
    pub fn usable(&self, memory: usize) -> usize {
        if memory < 2 * self.overhang() { memory } else { memory - memory % self.overhang().max(1) }
    }

    /// Grows or shrinks to at least `len` bytes, and keeps those that it had.
    pub fn resize(&mut self, len: usize) -> Result<()> {
        let len = len.max(1).next_multiple_of(self.grain);
        if len == self.map.len() {
            return Ok(());
        }
        // SAFETY: the mapping has no file whose end it could pass.
        unsafe { self.map.remap(len, RemapOptions::new().may_move(true)) }.map_err(refusal(len))
    }

    /// Makes room for `len` bytes, in steps that keep remapping rare and the address space small.
    #[inline]
    pub fn reserve(&mut self, len: usize) -> Result<()> {
        if len <= self.map.len() { Ok(()) } else { self.resize(len + len.min(4 << 20)) }
    }
}

fn refusal(bytes: usize) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Memory { bytes, source }
}

impl Deref for Region {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.map
    }
}

impl DerefMut for Region {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.map
    }
}
