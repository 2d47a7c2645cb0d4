//! Takes sorted segments on any number of threads, and gives back their merge. A segment is checked and
//! stored on the thread that brings it, as a run in memory or on disk, unless the framework has stored it
//! already. One wide merge of the runs feeds the reader.

mod adopt;
mod budget;
mod early;
mod last_merge;
mod receive;
mod schedule;
mod segments;

use std::mem;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub use budget::Budget;
pub use receive::{Receiver, Segment};
pub use schedule::{HeldLimits, HeldMerge, MergePoints, Place, Schedule, Usage};
use segments::Segments;

use crate::error::{Error, Result};
use crate::order::KeyOrder;
use crate::runs::RunStore;
use crate::spill::{HeldRun, SpillSettings};
use crate::stream::{Chunk, Source};
use crate::task::{Java, Job, Settings, Task, lock};

/// A fetcher that is refused memory drops its connection, and all bytes that are under way. So it
/// first waits this long for a merge to free some.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Merger {
    maps: usize,
    budget: Budget,
    java: Arc<dyn Java>,
    store: RunStore,
    /// Gone after `close`.
    segments: Mutex<Option<Segments>>,
    early_merges: Mutex<Option<Job<()>>>,
    merged: Mutex<Option<Box<dyn Source>>>,
    /// What the reader is reading. It outlasts `close`.
    current: Mutex<Chunk>,
}

impl Merger {
    pub fn new(
        settings: &Settings,
        maps: usize,
        merge_points: Box<dyn MergePoints>,
        java: Arc<dyn Java>,
    ) -> Result<Arc<Self>> {
        let budget = Budget::new(settings, maps);
        let store = RunStore::new(
            Task::new(settings, usize::MAX, &java),
            KeyOrder::new(settings, java.clone())?,
            SpillSettings::new(settings, budget.chunk, u64::MAX),
            budget.java,
            &java,
        )?;
        let schedule = Schedule::new(settings, maps, budget, merge_points);
        let segments = Mutex::new(Some(Segments::new(schedule, store.task.account.clone())?));
        let (early_merges, merged) = Default::default();
        let current = Mutex::new(Chunk::new(last_merge::CHUNK));
        Ok(Arc::new(Self { maps, budget, java, store, segments, early_merges, merged, current }))
    }

    pub fn task(&self) -> &Task {
        &self.store.task
    }

    fn with_segments<T>(&self, step: impl FnOnce(&mut Segments) -> T) -> Result<T> {
        lock(&self.segments).as_mut().map(step).ok_or(Error::Closed)
    }

    /// Waits for as long as `is_stalled`, but only for a while, and returns whether that is over.
    fn wait_briefly(&self, is_stalled: impl Fn(&mut Segments) -> bool) -> Result<bool> {
        let (deadline, mut goes_on) = (Instant::now() + PATIENCE, false);
        let is_done = || {
            goes_on = !self.with_segments(&is_stalled).unwrap_or(false);
            goes_on || Instant::now() >= deadline
        };
        self.task().workers.wait_until(is_done, &|| Ok(())).map(|()| goes_on)
    }

    /// Finds a place for a segment with `size` bytes of records, and returns a number for `receive`. Returns
    /// `None` if the memory stays full for a while; `await_room` then tells when to ask again.
    pub fn reserve(&self, size: u64) -> Result<Option<u64>> {
        self.wait_briefly(|segments| segments.place(size).is_none())?;
        let Some((number, memory, chunk)) =
            self.with_segments(|segments| segments.reserve(size))??
        else {
            return Ok(None);
        };
        // Borrowing may take long, so it holds no other fetcher up.
        let room =
            memory.map(|memory| memory.into_room(HeldRun::room_for(size as usize, 1, chunk)));
        let room = room.transpose().inspect_err(|_| self.abort(number))?.flatten();
        self.with_segments(|segments| segments.give_room(number, room)).map(|()| Some(number))
    }

    /// Waits a while for a merge to free memory, and returns whether a fetcher need wait no longer.
    pub fn await_room(&self) -> bool {
        self.wait_briefly(|segments| segments.is_stalled()).unwrap_or(true)
    }

    /// Takes a segment that has been received into the merge.
    pub fn commit(self: &Arc<Self>, number: u64) -> Result<()> {
        let spilled_records =
            self.with_segments(|segments| segments.commit(number).unwrap_or(0))?;
        self.task().monitor.count(|work| work.records_written += spilled_records);
        self.start_due_merges()
    }

    fn start_due_merges(self: &Arc<Self>) -> Result<()> {
        let needs_merges = self.with_segments(|segments| {
            segments.has_merge_due() && !mem::replace(&mut segments.is_merging, true)
        })?;
        if needs_merges {
            let merger = self.clone();
            // The slot is taken first, so that a later job is never replaced, and withdrawn, by this one.
            let mut slot = lock(&self.early_merges);
            let started = self.task().workers.start(move || merger.merge_early());
            *slot = started.map_err(|failure| self.fail(failure)).ok();
        }
        Ok(())
    }

    pub fn abort(&self, number: u64) {
        if let Ok(Some(records)) = self.with_segments(|segments| segments.abort(number)) {
            self.discard(&records.large_values);
        }
        self.task().workers.signal();
    }

    fn discard(&self, large_values: &[u64]) {
        large_values.iter().for_each(|&number| self.store.large_values.discard(number));
    }

    /// Keeps the failure of an early merge for `begin_merge`.
    fn fail(&self, failure: Error) {
        if let Some(segments) = &mut *lock(&self.segments) {
            (segments.failure, segments.is_merging) = (Some(failure), false);
        }
    }

    fn infer_order(&self) -> Result<()> {
        self.store
            .merges
            .order
            .infer(&self.with_segments(|segments| mem::take(&mut segments.sample))?)
    }

    /// Shows `read` whole records, or a part of a large value, which stay where they are until the next
    /// call. After the last record it shows no bytes.
    pub fn next<T>(&self, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let (mut current, mut merged) = (lock(&self.current), lock(&self.merged));
        current.clear();
        // A merge that has failed may have lost its place, so it is never asked again.
        let mut source = merged.take().ok_or(Error::Closed)?;
        source.fill(&mut current)?;
        *merged = Some(source);
        drop(merged);
        if current.is_empty() {
            self.task().monitor.tick()?;
        }
        read(&current.data)
    }

    /// Stops all work soon, and frees memory, files and the loan. Any thread may call it, at any time.
    pub fn close(&self) {
        self.store.close();
        let segments = lock(&self.segments).take();
        drop(segments);
        // A job that no worker has begun would keep the merger alive.
        *lock(&self.early_merges) = None;
        *lock(&self.merged) = None;
    }
}
