//! A file that the task writes: deleted on drop unless it is kept.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::memory::Block;
use crate::monitor::Monitor;

/// Blocks that are allocated ahead, this many bytes at a time, make writing to ext4 a third faster.
const RESERVATION: u64 = 8 << 20;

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
    pending: Block,
    write_size: usize,
    len: u64,
    written: u64,
    /// Where the last reservation ends; 0 while the file is too small for one.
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
        let (pending, len, written, reserved) = Default::default();
        Ok(Self { file, path, pending, write_size, len, written, reserved, monitor })
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn count_records(&self, records: u64) {
        self.monitor.count(|work| work.records_written += records);
    }

    pub fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        self.len += bytes.len() as u64;
        loop {
            let room = self.write_size - self.pending.len();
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
        if self.reserved > self.len {
            self.file.set_len(self.len).map_err(|source| self.path.error("write", source))?;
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
        if self.written >= self.reserved.max(RESERVATION / 4) {
            let (start, len) = (self.written as libc::off_t, RESERVATION as libc::off_t);
            // SAFETY: the descriptor is open, and no memory is passed.
            unsafe {
                libc::fallocate(self.file.as_raw_fd(), libc::FALLOC_FL_KEEP_SIZE, start, len)
            };
            self.reserved = self.written + RESERVATION;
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
