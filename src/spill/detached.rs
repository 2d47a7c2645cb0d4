//! Deletes a file's name and cached pages now, and its blocks later. Only freeing those waits for the disk.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicUsize, Ordering};

use memmap2::{MmapOptions, MmapRaw};

use crate::file::OwnedPath;

const FS_IOC_FIEMAP: u32 = 0xc020_660b;
const FIEMAP_EXTENT_DELALLOC: u32 = 4;

/// Each detached file takes one of the process's 65,530 mappings.
const MOST_DETACHED: usize = 4096;
static DETACHED: AtomicUsize = AtomicUsize::new(0);

/// Linux's `struct fiemap`, with room for one extent.
#[derive(Default)]
#[repr(C)]
struct OneExtent {
    start: u64,
    length: u64,
    flags: u32,
    mapped_extents: u32,
    extent_count: u32,
    reserved: u32,
    extent_place: [u64; 5],
    extent_flags: u32,
    extent_reserved: [u32; 3],
}

/// Keeps the blocks of a deleted file until it is dropped, or the process ends. It does so through a
/// mapping that nobody touches, which unlike a descriptor counts against no low limit.
pub struct DetachedFile {
    _mapping: MmapRaw,
}

impl DetachedFile {
    /// A file without blocks is quick to delete whole, and gives `None`. The file comes back if there are
    /// too many, or the system declines.
    pub fn of(path: OwnedPath) -> Result<Option<Self>, OwnedPath> {
        if DETACHED.load(Ordering::Relaxed) >= MOST_DETACHED {
            return Err(path);
        }
        let Ok(file) = File::open(path.path()) else { return Err(path) };
        match has_blocks(&file) {
            None => return Err(path),
            // Dropping its cached pages would write them to the disk first.
            Some(false) => return Ok(None),
            Some(true) => {}
        }
        let Ok(_mapping) = MmapOptions::new().len(1).map_raw_read_only(&file) else {
            return Err(path);
        };
        // SAFETY: the descriptor is open, and no memory is passed.
        unsafe { libc::posix_fadvise(file.as_raw_fd(), 0, 0, libc::POSIX_FADV_DONTNEED) };
        DETACHED.fetch_add(1, Ordering::Relaxed);
        Ok(Some(Self { _mapping }))
    }
}

impl Drop for DetachedFile {
    fn drop(&mut self) {
        DETACHED.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Whether the file's last byte has a block, if the file system tells. Writeback goes from the start on.
fn has_blocks(file: &File) -> Option<bool> {
    let start = file.metadata().ok()?.len().saturating_sub(1);
    let mut last = OneExtent { start, length: 1, extent_count: 1, ..OneExtent::default() };
    // SAFETY: the descriptor is open, and the argument has room for as many extents as it says.
    let result = unsafe { libc::ioctl(file.as_raw_fd(), FS_IOC_FIEMAP as _, &raw mut last) };
    (result == 0)
        .then_some(last.mapped_extents == 1 && last.extent_flags & FIEMAP_EXTENT_DELALLOC == 0)
}
