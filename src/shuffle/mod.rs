//! One reduce task's merge. A segment is checked and stored on the thread that fetches it, as a run
//! in memory or on disk, and one wide merge of the runs feeds the reducer.

mod ahead;
mod budget;
mod early;
mod fetch;
mod parser;
mod read_ahead;
mod runs;
mod schedule;
mod stock;
mod stored;

use std::cmp::Reverse;
use std::mem;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ahead::MergeAhead;
pub use budget::Budget;
pub use fetch::Segment;
pub use read_ahead::ReadAhead;
use runs::{MapRun, Runs};
pub use schedule::{HeldMerge, Place, Schedule};

use crate::config::{Cipher, Codec, Config, ShuffleConfig};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::loan::Loan;
use crate::memory::trim_allocator;
use crate::merge::Merger;
use crate::monitor::{Monitor, lock};
use crate::order::{KeyOrder, Sample, WORTH_A_GUESS};
use crate::spill::{Expander, HeldRun, LargeValues, Run, SpillSettings, SpillStore};
use crate::stream::{Chunk, Source};

/// Stock writes each record once, compressed, so this keeps a reducer within 1.5 times its bytes.
const RAW_ALLOWANCE: f64 = 1.35;
/// A fetcher that is refused memory drops its connection, and all bytes that are under way. So it
/// first waits this long for a merge to free some.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Shuffle {
    codec: Codec,
    maps: usize,
    budget: Budget,
    host: Arc<dyn Host>,
    merger: Merger,
    large_values: Arc<LargeValues>,
    /// How many threads are in `fetch`.
    fetchers: AtomicUsize,
    /// Gone after `close`.
    runs: Mutex<Option<Runs>>,
    /// Tells that an early merge has ended.
    changed: Condvar,
    ahead: Arc<MergeAhead>,
    merged: Mutex<Option<Box<dyn Source>>>,
    /// What the reducer is reading. It outlasts `close`.
    current: Mutex<Chunk>,
}

impl Shuffle {
    pub fn new(config: &Config, shuffle: &ShuffleConfig, host: Arc<dyn Host>) -> Result<Self> {
        let order = Arc::new(KeyOrder::new(config, host.clone())?);
        let (budget, monitor) = (Budget::new(config, shuffle.maps), Monitor::new(host.clone()));
        let schedule = Schedule::new(config, shuffle, budget);
        let settings = SpillSettings {
            codec: config.codec,
            raw_allowance: if schedule.holds_as_stock() { 1.0 } else { RAW_ALLOWANCE },
            is_encrypted: !matches!(config.cipher, Cipher::None),
            permissions: config.spill_permissions,
            chunk: budget.chunk,
            largest_request: u64::MAX,
            middle: None,
        };
        let loan = Loan::new(host.clone(), config.beside_heap.is_some(), usize::MAX);
        let spills = SpillStore::new(settings, host.clone(), loan, monitor.clone())?;
        Ok(Self {
            codec: config.codec,
            maps: shuffle.maps,
            large_values: Arc::new(LargeValues::new(spills.clone())),
            merger: Merger {
                order,
                spills,
                monitor,
                host_memory: budget.host,
                readers_memory: config.memory,
            },
            budget,
            host,
            fetchers: AtomicUsize::new(0),
            runs: Mutex::new(Some(Runs::new(schedule))),
            changed: Condvar::new(),
            ahead: Arc::default(),
            merged: Mutex::default(),
            current: Mutex::new(Chunk::new(ahead::CHUNK)),
        })
    }

    fn with_runs<T>(&self, step: impl FnOnce(&mut Runs) -> T) -> Result<T> {
        lock(&self.runs).as_mut().map(step).ok_or(Error::Closed)
    }

    /// Waits for as long as `is_stalled`, but only for a while.
    fn wait_briefly(&self, is_stalled: impl Fn(&Runs) -> bool) -> MutexGuard<'_, Option<Runs>> {
        let waited = self.changed.wait_timeout_while(lock(&self.runs), PATIENCE, |runs| {
            runs.as_ref().is_some_and(&is_stalled)
        });
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    /// Finds a place for a segment of `size` bytes, with its end mark, and returns a number for `fetch`.
    /// Returns `None` if the memory stays full for a while; `await_room` then tells when to ask again.
    pub fn reserve(&self, size: u64) -> Result<Option<u64>> {
        let place_of = |runs: &Runs| runs.schedule.place(size, runs.is_merging);
        let mut guard = self.wait_briefly(|runs| place_of(runs).is_none());
        let runs = guard.as_mut().ok_or(Error::Closed)?;
        let Some(place) = place_of(runs) else { return Ok(None) };
        let (number, chunk) = (runs.reserve(size, place), runs.schedule.held_chunk(size, place));
        drop(guard);
        if place != Place::Heap {
            return Ok(Some(number));
        }
        let room = self.merger.spills.loan.lease(HeldRun::room_for(size as usize, 1, chunk));
        let room = room.inspect_err(|_| self.abort(number))?;
        self.with_runs(|runs| {
            if room.is_none() {
                runs.abort(number);
                return Some(runs.reserve(size, Place::Disk));
            }
            runs.reservations.entry(number).and_modify(|reservation| reservation.room = room);
            Some(number)
        })
    }

    /// Waits a while for a merge to free memory, and returns whether a fetcher need wait no longer.
    pub fn await_room(&self) -> bool {
        let is_stalled = |runs: &Runs| runs.is_merging && runs.schedule.is_full();
        !self.wait_briefly(is_stalled).as_ref().is_some_and(is_stalled)
    }

    /// Takes a fetched segment into the merge. Returns whether the host must now lend a thread to
    /// `merge_early`.
    pub fn commit(&self, number: u64) -> Result<bool> {
        self.with_runs(|runs| {
            let spilled_records = runs.commit(number).unwrap_or(0);
            self.merger.monitor.count(|work| work.records_written += spilled_records);
            runs.has_merge_due() && !mem::replace(&mut runs.is_merging, true)
        })
    }

    pub fn abort(&self, number: u64) {
        if let Ok(Some(records)) = self.with_runs(|runs| runs.abort(number)) {
            self.discard(&records.large_values);
        }
        self.changed.notify_all();
    }

    fn infer_order(&self) -> Result<()> {
        self.merger.order.infer(&self.with_runs(|runs| mem::take(&mut runs.sample))?)
    }

    /// Starts the last merge, once all segments are committed, and returns the size of its records. The
    /// host must lend a thread to `merge_ahead`.
    pub fn begin_merge(&self) -> Result<u64> {
        self.with_runs(|runs| runs.is_complete = true)?;
        while self.wait_briefly(|runs| runs.is_merging).as_ref().is_some_and(|runs| runs.is_merging)
        {
            continue;
        }
        self.with_runs(|runs| {
            let size: u64 =
                runs.held.iter().chain(&runs.spilled).map(|records| records.run.raw_size()).sum();
            if size < WORTH_A_GUESS as u64 {
                runs.sample = Sample::default();
            }
        })?;
        self.infer_order()?;
        let runs = self.last_runs()?;
        // The reducer is about to get its heap back.
        self.merger.spills.loan.stop_keeping();
        trim_allocator();

        let size = runs.iter().map(Run::raw_size).sum::<u64>() + self.large_values.raw_size();
        let spare_chunks =
            self.budget.merge_limits(0).spare_chunks(&self.merger.reader_memory(&runs));
        let (read_ahead, sources) =
            ReadAhead::new(self.merger.open(runs)?, spare_chunks, self.budget.chunk);
        let merged =
            self.merger.merge_through(sources, |native| self.ahead.relay(native, read_ahead))?;
        *lock(&self.merged) = Some(Box::new(Expander::new(merged, &self.large_values)));
        Ok(size)
    }

    /// Brings the runs down to what one merge can take.
    fn last_runs(&self) -> Result<Vec<Run>> {
        let mut kept = self.free_heap()?;
        let native = kept.iter().filter(|records| !records.is_in_heap()).map(MapRun::held_size);
        let mut limits = self.budget.merge_limits(native.sum::<u64>() as usize);
        let mut spilled = self.with_runs(|runs| mem::take(&mut runs.spilled))?;
        let for_spilled = self.reader_memory(&spilled).iter().sum::<usize>().min(limits.memory / 2);
        limits.memory -= for_spilled;
        self.fit_in_memory(&mut kept, limits)?;
        limits.memory =
            (limits.memory + for_spilled).saturating_sub(self.reader_memory(&kept).iter().sum());

        let mut runs = Vec::new();
        if limits.fit(spilled.len(), self.reader_memory(&spilled).iter().sum()) {
            kept.append(&mut spilled);
        } else {
            spilled.sort_by_key(|records| records.run.stored_size());
            runs.extend(spilled.into_iter().map(|records| records.run));
            self.merger.narrow(&mut runs, limits)?;
        }
        kept.sort_by_key(|records| records.first_map);
        runs.extend(kept.into_iter().map(|records| records.run));
        Ok(runs)
    }

    /// Merges to disk what may not stay in the heap, and returns the runs that stay in memory. As in
    /// stock, the smallest go first.
    fn free_heap(&self) -> Result<Vec<MapRun>> {
        let (held, mut room) =
            self.with_runs(|runs| (mem::take(&mut runs.held), runs.schedule.kept_in_heap()))?;
        let (mut in_heap, mut kept): (Vec<_>, _) = held.into_iter().partition(MapRun::is_in_heap);
        if in_heap.iter().map(MapRun::held_size).sum::<u64>() > room {
            in_heap.sort_by_key(|records| Reverse(records.held_size()));
            let stays = |records: &&MapRun| {
                room.checked_sub(records.held_size()).map(|rest| room = rest).is_some()
            };
            let leaving = in_heap.split_off(in_heap.iter().take_while(stays).count());
            self.merge_held(leaving, false)?;
        }
        kept.append(&mut in_heap);
        Ok(kept)
    }

    /// See `MergeAhead::work`.
    pub fn merge_ahead(&self) -> bool {
        self.ahead.work()
    }

    /// Shows `read` whole records, or a part of a large value, which stay where they are until the next
    /// call. After the last record it shows no bytes.
    pub fn next<T>(&self, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let mut current = lock(&self.current);
        current.clear();
        lock(&self.merged).as_mut().ok_or(Error::Closed)?.fill(&mut current)?;
        if current.is_empty() {
            self.merger.monitor.tick()?;
        }
        read(&current.data)
    }

    /// Stops all work soon, and frees memory, files and the loan. Any thread may call it, at any time.
    pub fn close(&self) {
        self.merger.monitor.cancel();
        self.merger.spills.loan.stop_keeping();
        let runs = lock(&self.runs).take();
        drop(runs);
        self.changed.notify_all();
        self.ahead.close(None);
        *lock(&self.merged) = None;
        self.large_values.clear();
        self.merger.spills.close();
    }
}
