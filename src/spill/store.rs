//! Where a task's frames go, and how they are stored.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

use crate::codec::SpillKey;
use crate::error::Result;
use crate::file::{OwnedPath, TaskFile};
use crate::memory::ByteBuf;
use crate::task::{Codec, Disks, Settings, Task, lock};

/// A spill is cut into about this many files, of at least `LEAST_FILE_CHUNKS` each.
const FILES_PER_SPILL: u64 = 8;
const LEAST_FILE_CHUNKS: u64 = 8;
/// After this many spills, small ones share files, so that a task needs no more inodes than stock's.
const SPILLS_APART: usize = 16;
/// A file is small while it has less than this part of all that was spilled, and than `SMALL_FILE`.
const SMALL_PART: u64 = 32;
pub(super) const SMALL_FILE: u64 = 4 << 20;

pub struct SpillSettings {
    /// The job's codec, which decides how frames are compressed.
    pub codec: Codec,
    pub raw_allowance: f64,
    pub folds_keys: bool,
    pub is_encrypted: bool,
    pub permissions: u32,
    pub chunk: usize,
    /// No request for disk space is above this.
    pub largest_request: u64,
}

pub struct SpillStore {
    pub settings: SpillSettings,
    pub(super) key: Option<SpillKey>,
    pub(super) task: Task,
    disks: Arc<dyn Disks>,
    files: Mutex<Files>,
    /// For the compressed or folded bytes of the frames that are being read, so that no run needs its own.
    scratch: Mutex<Vec<ByteBuf>>,
}

#[derive(Default)]
struct Files {
    spills: usize,
    writers: usize,
    bytes: u64,
    /// Closed files that later spills may write on, and their lengths.
    small: Vec<(Weak<OwnedPath>, u64)>,
}

/// The place on disk for runs that are written together, by any number of threads.
pub struct NewSpill {
    pub(super) store: Arc<SpillStore>,
    /// Later files are named after the first.
    first_file: PathBuf,
    files: AtomicUsize,
    usual_file: u64,
}

impl SpillSettings {
    pub fn new(settings: &Settings, chunk: usize, largest_request: u64) -> Self {
        let &Settings { codec, raw_allowance, encrypts_spills, spill_permissions, .. } = settings;
        Self {
            codec,
            raw_allowance,
            folds_keys: settings.folds_keys,
            is_encrypted: encrypts_spills,
            permissions: spill_permissions,
            chunk,
            largest_request,
        }
    }
}

impl Files {
    fn small_size(&self) -> u64 {
        if self.spills > SPILLS_APART { (self.bytes / SMALL_PART).min(SMALL_FILE) } else { 0 }
    }
}

impl SpillStore {
    pub fn new(settings: SpillSettings, disks: Arc<dyn Disks>, task: Task) -> Result<Arc<Self>> {
        let key = settings.is_encrypted.then(SpillKey::random).transpose()?;
        let (files, scratch) = Default::default();
        Ok(Arc::new(Self { settings, key, task, disks, files, scratch }))
    }

    /// Asks Java where to put a spill of about `size` bytes.
    pub fn begin(self: &Arc<Self>, size: u64) -> Result<NewSpill> {
        let mut files = lock(&self.files);
        let least = (LEAST_FILE_CHUNKS * self.settings.chunk as u64).max(files.small_size());
        let number = files.spills;
        files.spills += 1;
        drop(files);
        Ok(NewSpill {
            store: self.clone(),
            first_file: self.disks.spill_path(number, size.min(self.settings.largest_request))?,
            files: AtomicUsize::new(0),
            usual_file: (size / FILES_PER_SPILL).max(least),
        })
    }

    /// A number that no other writer of the task has.
    pub(super) fn next_writer(&self) -> usize {
        let mut files = lock(&self.files);
        files.writers += 1;
        files.writers - 1
    }

    pub(super) fn take_scratch(&self) -> ByteBuf {
        lock(&self.scratch).pop().unwrap_or_default()
    }

    pub(super) fn keep_scratch(&self, mut scratch: ByteBuf) {
        scratch.reset(4 * self.settings.chunk);
        lock(&self.scratch).push(scratch);
    }

    /// A small file to write on after its end, if there is one.
    pub(super) fn reopen_small(&self) -> Result<Option<TaskFile>> {
        let small = lock(&self.files).small.pop();
        let small = small.and_then(|(path, len)| Some((path.upgrade()?, len)));
        let (chunk, monitor) = (self.settings.chunk, &self.task.monitor);
        small.map(|(path, len)| TaskFile::reopen(path, len, chunk, monitor)).transpose()
    }

    /// Closes the last file of a writer that has stored `stored` bytes.
    pub(super) fn close_file(&self, file: TaskFile, stored: u64) -> Result<()> {
        let len = file.len();
        let path = file.close()?;
        let mut files = lock(&self.files);
        files.bytes += stored;
        if len < files.small_size() {
            files.small.push((Arc::downgrade(&path), len));
        }
        Ok(())
    }
}

impl NewSpill {
    pub(super) fn create_file(&self) -> Result<TaskFile> {
        let path = match self.files.fetch_add(1, Ordering::Relaxed) {
            0 => self.first_file.clone(),
            later => self.first_file.with_added_extension(later.to_string()),
        };
        let SpillStore { settings, task, .. } = &*self.store;
        TaskFile::create(path, settings.permissions, settings.chunk, &task.monitor)
    }

    /// The size, before compression, from which a file of a run of `size` bytes is full. It cuts the run
    /// evenly, with no small file at its end. The number of files is rounded to the nearest, since the
    /// last merge needs the space of each file that it is reading twice over.
    pub(super) fn file_size(&self, size: u64) -> u64 {
        let files = (size + self.usual_file / 2) / self.usual_file;
        size / files.max(1) + self.store.settings.chunk as u64
    }
}
