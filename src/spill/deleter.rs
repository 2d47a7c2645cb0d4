//! Deletes files on a thread of its own. Deleting one that has reached the disk may wait for the
//! device, above all on a file system that is mounted with `discard`.

use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use crate::file::OwnedPath;
use crate::monitor::lock;

/// With this many files waiting, the caller deletes the next itself, which bounds their disk space.
const MOST_WAITING: usize = 128;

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
}

impl Deleter {
    pub fn delete(&self, file: OwnedPath) {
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

    /// Returns once no file is left. From then on, each caller deletes its own.
    pub fn close(&self) {
        lock(&self.queue).is_closed = true;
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
