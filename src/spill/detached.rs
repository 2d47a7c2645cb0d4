//! Deletes a file's name and cached pages now, and its blocks later. Only freeing those waits for the disk.

use std::fs::File;
use std::os::fd::AsRawFd;

use memmap2::{MmapOptions, MmapRaw};

use crate::file::OwnedPath;

const FS_IOC_FIEMAP: u32 = 0xc020_660b;
const FIEMAP_EXTENT_DELALLOC: u32 = 4;

/// Linux's `struct fiemap`, with room for one extent.
#[derive(Default)]
#[repr(C)]
struct FirstExtent {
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
    /// `None` if the file has no blocks yet, or the system declines. It is then deleted whole.
    pub fn of(path: OwnedPath) -> Option<Self> {
        let file = File::open(path.path()).ok().filter(has_blocks)?;
        let _mapping = MmapOptions::new().len(1).map_raw_read_only(&file).ok()?;
        // SAFETY: the descriptor is open, and no memory is passed.
        unsafe { libc::posix_fadvise(file.as_raw_fd(), 0, 0, libc::POSIX_FADV_DONTNEED) };
        Some(Self { _mapping })
    }
}

/// Dropping the cached pages of a file without blocks would write them to the disk first.
fn has_blocks(file: &File) -> bool {
    let mut first = FirstExtent { length: 1, extent_count: 1, ..FirstExtent::default() };
    // SAFETY: the descriptor is open, and the argument has room for as many extents as it says.
    let result = unsafe { libc::ioctl(file.as_raw_fd(), FS_IOC_FIEMAP as _, &raw mut first) };
    result == 0 && first.mapped_extents == 1 && first.extent_flags & FIEMAP_EXTENT_DELALLOC == 0
}
