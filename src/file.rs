//! A file that the task writes: deleted on drop unless it is kept.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, ErrorKind, IoSlice, Seek, SeekFrom, Write};
use std::os::fd::IntoRawFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result};
use crate::memory::ByteBuf;
use crate::task::Monitor;

pub struct OwnedPath {
    path: PathBuf,
    kept: AtomicBool,
}

impl OwnedPath {
    pub fn new(path: PathBuf, is_kept: bool) -> Self {
        Self { path, kept: AtomicBool::new(is_kept) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn error(&self, action: &'static str, source: io::Error) -> Error {
        Error::File { action, path: self.path.clone(), source }
    }

    pub fn keep(&self) {
        self.kept.store(true, Ordering::Relaxed);
    }
}

impl Drop for OwnedPath {
    fn drop(&mut self) {
        if !*self.kept.get_mut() {
            // The file may be gone already, and the task's directory goes with the task.
            let _ = fs::remove_file(&self.path);
        }
    }
}

pub struct TaskFile {
    file: File,
    path: Arc<OwnedPath>,
    pending: ByteBuf,
    write_size: usize,
    written: u64,
    monitor: Monitor,
}

/// A place in a file, from which a writer of its own will fill it.
pub struct FilePlace {
    path: Arc<OwnedPath>,
    start: u64,
    write_size: usize,
    monitor: Monitor,
}

impl FilePlace {
    pub fn open(self) -> Result<TaskFile> {
        TaskFile::reopen(self.path, self.start, self.write_size, &self.monitor)
    }
}

impl TaskFile {
    /// Small writes are gathered until they come to half of `write_size`, so a whole chunk goes out
    /// without a copy.
    pub fn create(
        path: PathBuf,
        permissions: u32,
        write_size: usize,
        monitor: &Monitor,
    ) -> Result<Self> {
        let opened = OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(true)
            .mode(permissions)
            .open(&path);
        let file = match opened {
            Ok(file) => file,
            Err(source) => return Err(Error::File { action: "create", path, source }),
        };
        let path = Arc::new(OwnedPath::new(path, false));
        // The job's umask decides, not the process's.
        file.set_permissions(Permissions::from_mode(permissions))
            .map_err(|source| path.error("set the permissions of", source))?;
        Ok(Self::at(file, path, write_size, monitor))
    }

    /// Opens a file of this task again, to write from `start` on.
    pub fn reopen(
        path: Arc<OwnedPath>,
        start: u64,
        write_size: usize,
        monitor: &Monitor,
    ) -> Result<Self> {
        let opened = OpenOptions::new().write(true).open(path.path());
        let file = opened.map_err(|source| path.error("open", source))?;
        let mut file = Self::at(file, path, write_size, monitor);
        file.skip_to(start).map(|()| file)
    }

    fn at(file: File, path: Arc<OwnedPath>, write_size: usize, monitor: &Monitor) -> Self {
        Self {
            file,
            path,
            pending: ByteBuf::default(),
            write_size,
            written: 0,
            monitor: monitor.clone(),
        }
    }

    pub fn place(&self, start: u64) -> FilePlace {
        FilePlace {
            path: self.path.clone(),
            start,
            write_size: self.write_size,
            monitor: self.monitor.clone(),
        }
    }

    /// Has a writer that has written nothing begin at `start`.
    pub fn skip_to(&mut self, start: u64) -> Result<()> {
        self.file
            .seek(SeekFrom::Start(start))
            .map_err(|source| self.path.error("write", source))?;
        self.written = start;
        Ok(())
    }

    pub fn path(&self) -> &Arc<OwnedPath> {
        &self.path
    }

    pub fn len(&self) -> u64 {
        self.written + self.pending.len() as u64
    }

    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if self.pending.len() + bytes.len() < self.write_size / 2 {
            self.pending.extend(bytes)
        } else {
            self.write_out(bytes)
        }
    }

    pub fn close(mut self) -> Result<Arc<OwnedPath>> {
        self.write_out(&[])?;
        // Some file systems report a full disk only now, and dropping a `File` would not hear it.
        // SAFETY: the descriptor is ours, and nothing else will close it.
        if unsafe { libc::close(self.file.into_raw_fd()) } != 0 {
            return Err(self.path.error("close", io::Error::last_os_error()));
        }
        Ok(self.path)
    }

    /// Writes what is pending, and then `bytes`.
    fn write_out(&mut self, bytes: &[u8]) -> Result<()> {
        let mut parts = &mut [IoSlice::new(&self.pending), IoSlice::new(bytes)][..];
        let len = (self.pending.len() + bytes.len()) as u64;
        IoSlice::advance_slices(&mut parts, 0);
        while !parts.is_empty() {
            match self.file.write_vectored(parts) {
                Ok(0) => return Err(self.path.error("write", ErrorKind::WriteZero.into())),
                Ok(written) => IoSlice::advance_slices(&mut parts, written),
                Err(source) if source.kind() == ErrorKind::Interrupted => {}
                Err(source) => return Err(self.path.error("write", source)),
            }
        }
        self.written += len;
        self.monitor.count(|work| work.bytes_written += len);
        self.pending.clear();
        Ok(())
    }
}
