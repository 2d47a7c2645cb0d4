//! What every part of a task shares: its workers, its account of memory, its progress, its settings,
//! and the traits through which it sees Java.

mod account;
mod held_bytes;
mod java;
mod keys;
mod loan;
mod monitor;
mod settings;
mod workers;

use std::sync::Arc;

pub use account::{Account, Holding, Reservation};
pub use held_bytes::HeldBytes;
pub use java::{
    Answer, CombineStream, Combiner, Comparator, Disks, Heap, Java, Phase, Piece, Progress,
    Threads, Work,
};
pub use keys::Keys;
pub use monitor::{Monitor, lock};
pub use settings::{Codec, Combine, OrderSource, Settings};
pub use workers::{Job, Patience, Pipe, Worker, Workers};

/// A handle: its clones stand for the same task.
#[derive(Clone)]
pub struct Task {
    pub workers: Workers,
    pub account: Arc<Account>,
    pub monitor: Monitor,
}

impl Task {
    /// Up to `kept` bytes of the heap stay borrowed while they are out of use.
    pub fn new(settings: &Settings, kept: usize, java: &Arc<dyn Java>) -> Self {
        Self {
            workers: Workers::new(settings.workers, java.clone()),
            account: Account::new(settings.beside_heap, kept, java.clone()),
            monitor: Monitor::new(java.clone()),
        }
    }

    /// Stops all work soon. Each holder of memory then gives it back as it is dropped.
    pub fn close(&self) {
        self.monitor.cancel();
        self.workers.close();
        self.account.stop_keeping();
    }
}
