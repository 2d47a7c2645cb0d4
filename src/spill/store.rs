//! Where a task's frames go, and how they are stored.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use super::deleter::Deleter;
use super::file_sizes::FileSizes;
use crate::codec::SpillKey;
use crate::config::Codec;
use crate::error::Result;
use crate::file::{OwnedPath, TaskFile};
use crate::host::{Disks, FileKind};
use crate::loan::Loan;
use crate::memory::ByteBuf;
use crate::monitor::{Monitor, lock};

/// The usual file of a spill has at least this many chunks.
const LEAST_FILE_CHUNKS: u64 = 8;

/// After this many spills, small ones share files, so that a task needs no more inodes than stock's.
const SPILLS_APART: usize = 16;

/// A file is small while it has less than this part of all that was spilled, and than `SMALL_FILE`.
const SMALL_PART: u64 = 32;
pub(super) const SMALL_FILE: u64 = 4 << 20;

/// Spills of fewer chunks in all seldom reach the disk, and so are deleted without a wait.
const CHUNKS_IN_CACHE: u64 = 4096;

pub struct SpillSettings {
    /// The job's codec, which decides how frames are compressed.
    pub codec: Codec,
    /// With Snappy or LZ4, a spill may take this multiple of its size with all frames compressed.
    pub raw_allowance: f64,
    pub is_encrypted: bool,
    pub permissions: u32,
    pub chunk: usize,
    /// No request for disk space is above this.
    pub largest_request: u64,
    /// The first partition of the upper half, if the halves may be merged apart.
    pub middle: Option<u32>,
}

pub struct SpillStore {
    pub settings: SpillSettings,
    pub loan: Arc<Loan>,
    pub(super) key: Option<SpillKey>,
    pub(super) monitor: Monitor,
    disks: Arc<dyn Disks>,
    files: Mutex<Files>,
    pub deleter: Deleter,
    /// For the compressed bytes of the frames that are being read, so that no run needs its own.
    scratch: Mutex<Vec<ByteBuf>>,
}

#[derive(Default)]
struct Files {
    spills: usize,
    bytes: u64,
    /// The last file that was closed, and its length.
    last: (Weak<OwnedPath>, u64),
}

impl Files {
    fn small_size(&self) -> u64 {
        if self.spills > SPILLS_APART { (self.bytes / SMALL_PART).min(SMALL_FILE) } else { 0 }
    }
}

impl SpillStore {
    pub fn new(
        settings: SpillSettings,
        disks: Arc<dyn Disks>,
        loan: Arc<Loan>,
        monitor: Monitor,
    ) -> Result<Arc<Self>> {
        let key = settings.is_encrypted.then(SpillKey::random).transpose()?;
        let (files, deleter, scratch) = Default::default();
        Ok(Arc::new(Self { settings, loan, key, monitor, disks, files, deleter, scratch }))
    }

    /// Lets go of a file whose frames have been read. The last to do so has it deleted.
    pub(super) fn release(&self, file: Arc<OwnedPath>) {
        let may_wait = lock(&self.files).bytes > CHUNKS_IN_CACHE * self.settings.chunk as u64;
        if may_wait && let Some(file) = Arc::into_inner(file) {
            self.deleter.delete(file);
        }
    }

    /// Returns once the files that have been read are gone.
    pub fn close(&self) {
        self.deleter.close();
    }

    pub(super) fn take_scratch(&self) -> ByteBuf {
        lock(&self.scratch).pop().unwrap_or_default()
    }

    pub(super) fn keep_scratch(&self, mut scratch: ByteBuf) {
        scratch.reset(4 * self.settings.chunk);
        lock(&self.scratch).push(scratch);
    }

    /// Returns the number of a new spill of about `size` bytes, and the sizes of its files.
    pub(super) fn begin_spill(&self, size: u64) -> (usize, FileSizes) {
        let mut files = lock(&self.files);
        files.spills += 1;
        let least = (LEAST_FILE_CHUNKS * self.settings.chunk as u64).max(files.small_size());
        let number = files.spills - 1;
        (number, FileSizes::new(number, size, least))
    }

    /// The last file, to write on after its end, if it is small.
    pub(super) fn reopen_small(&self) -> Result<Option<TaskFile>> {
        let mut files = lock(&self.files);
        let (path, len) = std::mem::take(&mut files.last);
        let path = path.upgrade().filter(|_| len < files.small_size());
        drop(files);
        path.map(|path| TaskFile::reopen(path, len, self.settings.chunk, &self.monitor)).transpose()
    }

    /// Asks the host for the path of the first file of a spill of about `size` bytes.
    pub(super) fn allocate(&self, spill: usize, size: u64) -> Result<PathBuf> {
        self.disks.allocate(FileKind::Spill(spill), size.min(self.settings.largest_request))
    }

    pub(super) fn create(&self, path: PathBuf) -> Result<TaskFile> {
        TaskFile::create(path, self.settings.permissions, self.settings.chunk, &self.monitor)
    }

    /// Closes the last file of a spill of `stored` bytes.
    pub(super) fn end_spill(&self, file: TaskFile, stored: u64) -> Result<()> {
        let len = file.len();
        let path = file.close()?;
        let mut files = lock(&self.files);
        (files.last, files.bytes) = ((Arc::downgrade(&path), len), files.bytes + stored);
        Ok(())
    }
}
