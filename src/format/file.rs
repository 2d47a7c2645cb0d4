//! A file that the task writes: deleted on drop unless it is kept.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Seek, SeekFrom, Write};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::memory::Block;
use crate::monitor::Monitor;

/// Blocks that are allocated ahead, this many bytes at a time, make writing to ext4 a third faster.
const RESERVATION: u64 = 8 << 20;
const WORTH_RESERVING: u64 = 1 << 20;

pub struct OwnedPath {
    path: PathBuf,
    kept: bool,
}

impl OwnedPath {
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn error(&self, action: &'static str, source: io::Error) -> Error {
        Error::File { action, path: self.path.clone(), source }
    }

    pub fn keep(mut self) {
        self.kept = true;
    }
}

impl Drop for OwnedPath {
    fn drop(&mut self) {
        if !self.kept {
            // The file may be gone already, and the task's directory goes with the task.
            let _ = fs::remove_file(&self.path);
        }
    }
}

pub struct TaskFile<'a> {
    file: File,
    path: OwnedPath,
    mode: u32,
    pending: Block,
    write_size: usize,
    /// Where this writer began. Before it lies another's part of the file.
    start: u64,
    written: u64,
    /// No reservation reaches beyond this.
    expected: u64,
    /// Where the last reservation ends.
    reserved: u64,
    monitor: &'a Monitor,
}

impl<'a> TaskFile<'a> {
    /// Writes go out `write_size` bytes at a time: the page cache is fastest on aligned blocks.
    pub fn create(
        path: PathBuf,
        mode: u32,
        write_size: usize,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let opened =
            OpenOptions::new().write(true).create(true).truncate(true).mode(mode).open(&path);
        let file = match opened {
            Ok(file) => file,
            Err(source) => return Err(Error::File { action: "create", path, source }),
        };
        let path = OwnedPath { path, kept: false };
        // The job's umask decides, not the process's.
        file.set_permissions(Permissions::from_mode(mode))
            .map_err(|source| path.error("set the permissions of", source))?;
        let (pending, start, written, expected, reserved) = Default::default();
        Ok(Self {
            file,
            path,
            mode,
            pending,
            write_size,
            start,
            written,
            expected,
            reserved,
            monitor,
        })
    }

    pub fn create_alike(&self, path: PathBuf) -> Result<Self> {
        Self::create(path, self.mode, self.write_size, self.monitor)
    }

    /// Says about how long the file will be.
    pub fn expect(&mut self, len: u64) {
        self.expected = len;
    }

    /// A second writer for the bytes from `start` on. This one must end there, and then `join` it.
    pub fn split_off(&mut self, start: u64) -> Result<Self> {
        let opened = OpenOptions::new().write(true).open(self.path());
        let mut file = opened.map_err(|source| self.path.error("open", source))?;
        file.seek(SeekFrom::Start(start)).map_err(|source| self.path.error("write", source))?;
        let path = OwnedPath { path: self.path().to_owned(), kept: true };
        let expected = std::mem::replace(&mut self.expected, start);
        Ok(Self { file, path, pending: Block::default(), start, written: start, expected, ..*self })
    }

    pub fn join(self, rest: Self) -> Result<Self> {
        if self.len() != rest.start {
            return Err(Error::Malformed("first half of a file"));
        }
        Ok(Self { path: self.close()?, ..rest })
    }

    pub fn path(&self) -> &Path {
        self.path.path()
    }

    pub fn len(&self) -> u64 {
        self.written + self.pending.len() as u64
    }

    pub fn count_records(&self, records: u64) {
        self.monitor.count(|work| work.records_written += records);
    }

    pub fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        loop {
            let room = self.write_size - (self.len() % self.write_size as u64) as usize;
            let Some((head, rest)) = bytes.split_at_checked(room) else {
                return self.pending.extend(bytes);
            };
            self.pending.extend(head)?;
            self.write_pending()?;
            bytes = rest;
        }
    }

    pub fn close(mut self) -> Result<OwnedPath> {
        self.write_pending()?;
        if self.reserved > self.written {
            self.file.set_len(self.written).map_err(|source| self.path.error("write", source))?;
        }
        // Some file systems report a full disk only now, and dropping a `File` would not hear it.
        // SAFETY: the descriptor is ours, and nothing else will close it.
        if unsafe { libc::close(self.file.into_raw_fd()) } != 0 {
            return Err(self.path.error("close", io::Error::last_os_error()));
        }
        Ok(self.path)
    }

    /// Only advice: if the file system declines, a write that cannot succeed will say why.
    fn reserve_ahead(&mut self) {
        let len = self.expected.saturating_sub(self.written).min(RESERVATION);
        if self.written >= self.reserved && len >= WORTH_RESERVING {
            self.reserved = self.written + len;
            let (start, len) = (self.written as libc::off_t, len as libc::off_t);
            // SAFETY: the descriptor is open, and no memory is passed.
            unsafe {
                libc::fallocate(self.file.as_raw_fd(), libc::FALLOC_FL_KEEP_SIZE, start, len)
            };
        }
    }

    fn write_pending(&mut self) -> Result<()> {
        self.reserve_ahead();
        self.file.write_all(&self.pending).map_err(|source| self.path.error("write", source))?;
        self.written += self.pending.len() as u64;
        self.monitor.count(|work| work.bytes_written += self.pending.len() as u64);
        self.pending.clear();
        Ok(())
    }
}
