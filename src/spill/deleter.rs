//! Deletes files on a thread of its own. Deleting one that has reached the disk may wait for the
//! device, above all on a file system that is mounted with `discard`.

use std::mem;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use super::DetachedFile;
use crate::file::OwnedPath;
use crate::monitor::lock;

/// With this many files waiting, the caller deletes the next itself, which bounds the disk space of
/// those that are not detached.
const MOST_WAITING: usize = 128;

/// With this many files waiting, the disk frees blocks more slowly than the merge reads them.
const BEHIND: usize = 8;

#[derive(Default)]
pub struct Deleter {
    queue: Arc<Mutex<Queue>>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

#[derive(Default)]
struct Queue {
    files: Vec<OwnedPath>,
    /// The thread ends whenever it finds no file.
    has_thread: bool,
    is_closed: bool,
    /// `None` while files may not be detached.
    detached: Option<Vec<DetachedFile>>,
}

impl Deleter {
    pub fn delete(&self, file: OwnedPath) {
        let is_behind = lock(&self.queue).files.len() >= BEHIND;
        let Some(file) = (if is_behind { self.detach(file) } else { Some(file) }) else { return };
        let (mut thread, mut queue) = (lock(&self.thread), lock(&self.queue));
        if !queue.has_thread && !queue.is_closed {
            thread.take().map(JoinHandle::join);
            let queue_there = self.queue.clone();
            let builder = thread::Builder::new().name("spillway-delete".to_owned());
            *thread = builder.spawn(move || delete_all(&queue_there)).ok();
            queue.has_thread = thread.is_some();
        }
        if queue.has_thread && !queue.is_closed && queue.files.len() < MOST_WAITING {
            return queue.files.push(file);
        }
        drop((thread, queue));
        drop(file);
    }

    /// From here on, files are detached when the disk is behind, and so keep their disk space.
    pub fn allow_detaching(&self) {
        let mut queue = lock(&self.queue);
        queue.detached = (!queue.is_closed).then(Vec::new);
    }

    /// Returns the file if it is still to be deleted.
    fn detach(&self, file: OwnedPath) -> Option<OwnedPath> {
        if lock(&self.queue).detached.is_none() {
            return Some(file);
        }
        let keep = |detached| {
            if let Some(files) = &mut lock(&self.queue).detached {
                files.extend(detached);
            }
        };
        DetachedFile::of(file).map(keep).err()
    }

    /// Detaches the files that are still waiting too, and leaves all to the caller. `close` must follow.
    pub fn take_detached(&self) -> Vec<DetachedFile> {
        let waiting = mem::take(&mut lock(&self.queue).files);
        let declined: Vec<_> = waiting.into_iter().filter_map(|file| self.detach(file)).collect();
        lock(&self.queue).files.extend(declined);
        lock(&self.queue).detached.take().unwrap_or_default()
    }

    /// Returns once no file is left. From then on, each caller deletes its own.
    pub fn close(&self) {
        lock(&self.queue).is_closed = true;
        let detached = lock(&self.queue).detached.take();
        drop(detached);
        delete_all(&self.queue);
        lock(&self.thread).take().map(JoinHandle::join);
    }
}

fn delete_all(queue: &Mutex<Queue>) {
    let next = || {
        let mut queue = lock(queue);
        queue.has_thread &= !queue.files.is_empty();
        queue.files.pop()
    };
    while let Some(file) = next() {
        drop(file);
    }
}
