//! One reduce task's merge. A segment is checked and stored on the thread that fetches it, as a run
//! in memory or on disk, and one wide merge of the runs feeds the reducer.

mod ahead;
mod budget;
mod fetch;
mod parser;
mod read_ahead;
mod stored;

use std::collections::HashMap;
use std::mem;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

use ahead::MergeAhead;
use budget::Budget;
pub use fetch::Segment;
pub use read_ahead::ReadAhead;

use crate::combine::HostCombine;
use crate::config::{Cipher, Codec, Config};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::memory::trim_allocator;
use crate::merge::{INPUT_MEMORY, Merger};
use crate::monitor::{Monitor, lock};
use crate::order::{KeyOrder, Sample, WORTH_A_GUESS};
use crate::spill::{ChunkPool, Expander, LargeValues, Run, Spill, SpillSettings, SpillStore};
use crate::stream::{Chunk, Source};

/// Stock writes each record once, compressed, so this keeps a reducer within 1.5 times its bytes.
const RAW_ALLOWANCE: f64 = 1.35;

/// The records of one map, or of several that have been merged.
struct MapRun {
    first_map: u32,
    run: Run,
}

struct Fetched {
    records: MapRun,
    spilled_records: u64,
    large_values: Vec<u64>,
}

#[derive(Default)]
struct Runs {
    /// Neither committed nor aborted yet.
    fetched: HashMap<u64, Fetched>,
    last_number: u64,
    held: Vec<MapRun>,
    spilled: Vec<MapRun>,
    sample: Sample,
}

pub struct Shuffle {
    codec: Codec,
    maps: usize,
    budget: Budget,
    pool: Arc<ChunkPool>,
    host: Arc<dyn Host>,
    merger: Merger,
    large_values: Arc<LargeValues>,
    /// How many threads are in `fetch`.
    fetchers: AtomicUsize,
    /// Gone after `close`.
    runs: Mutex<Option<Runs>>,
    ahead: Arc<MergeAhead>,
    merged: Mutex<Option<Box<dyn Source>>>,
    /// What the reducer is reading. It outlasts `close`.
    current: Mutex<Chunk>,
}

impl Shuffle {
    pub fn new(config: &Config, maps: usize, host: Arc<dyn Host>) -> Result<Self> {
        let order = Arc::new(KeyOrder::new(config, host.clone())?);
        let (budget, monitor) = (Budget::new(config, &order, maps), Monitor::new(host.clone()));
        let settings = SpillSettings {
            codec: config.codec,
            raw_allowance: RAW_ALLOWANCE,
            is_encrypted: !matches!(config.cipher, Cipher::None),
            permissions: config.spill_permissions,
            chunk: budget.chunk,
            largest_request: u64::MAX,
            middle: None,
        };
        let spills = SpillStore::new(settings, host.clone(), monitor.clone())?;
        Ok(Self {
            codec: config.codec,
            maps,
            large_values: Arc::new(LargeValues::new(spills.clone())),
            merger: Merger { order, spills, monitor, host_memory: budget.host },
            pool: ChunkPool::new(budget.chunk),
            budget,
            host,
            fetchers: AtomicUsize::new(0),
            runs: Mutex::new(Some(Runs::default())),
            ahead: Arc::default(),
            merged: Mutex::default(),
            current: Mutex::new(Chunk::new(ahead::CHUNK)),
        })
    }

    fn with_runs<T>(&self, step: impl FnOnce(&mut Runs) -> T) -> Result<T> {
        lock(&self.runs).as_mut().map(step).ok_or(Error::Closed)
    }

    /// Takes a fetched segment into the merge. Returns whether `merge_spilled` has work to do.
    pub fn commit(&self, number: u64) -> Result<bool> {
        self.with_runs(|runs| {
            if let Some(Fetched { records, spilled_records, .. }) = runs.fetched.remove(&number) {
                self.merger.monitor.count(|work| work.records_written += spilled_records);
                match &records.run {
                    run if run.stored_size() == 0 => {}
                    Run::Spilled(_) => runs.spilled.push(records),
                    _ => runs.held.push(records),
                }
            }
            self.has_too_many(runs)
        })
    }

    pub fn abort(&self, number: u64) {
        if let Ok(Some(fetched)) = self.with_runs(|runs| runs.fetched.remove(&number)) {
            self.discard(&fetched.large_values);
        }
    }

    fn has_too_many(&self, runs: &Runs) -> bool {
        runs.spilled.len() >= 2 * self.budget.width
    }

    fn infer_order(&self) -> Result<()> {
        self.merger.order.infer(&self.with_runs(|runs| mem::take(&mut runs.sample))?)
    }

    /// Merges the committed segments that are in memory to disk, through the host's combiner if
    /// `combines`. Only one merge may run at a time.
    pub fn merge_held(&self, combines: bool) -> Result<()> {
        let (Some(first_map), runs) =
            in_map_order(self.with_runs(|runs| mem::take(&mut runs.held))?)
        else {
            return Ok(());
        };
        self.infer_order()?;
        let run =
            if combines { self.combine_to_disk(runs) } else { self.merger.merge_to_disk(runs) }?;
        self.with_runs(|runs| runs.spilled.push(MapRun { first_map, run }))
    }

    fn combine_to_disk(&self, runs: Vec<Run>) -> Result<Run> {
        let Merger { order, spills, monitor, .. } = &self.merger;
        let size = runs.iter().map(Run::stored_size).sum();
        let merged = self.merger.merge(runs.into_iter().map(Run::into_source).collect())?;
        let combine = HostCombine {
            combiner: &*self.host,
            merged_by: Some(order),
            large_values: &self.large_values,
            chunk: self.budget.chunk,
            monitor,
        };
        Spill::write(spills, size, |sink| combine.run(merged, sink))
    }

    /// Merges the smallest runs on disk while there are far too many, so that little of that work is left
    /// for the end. Only one merge may run at a time.
    pub fn merge_spilled(&self) -> Result<()> {
        let take_smallest = |runs: &mut Runs| {
            let count = if self.has_too_many(runs) { self.budget.width } else { 0 };
            runs.spilled.sort_by_key(|records| records.run.stored_size());
            runs.spilled.drain(..count).collect()
        };
        while let (Some(first_map), mut runs) = in_map_order(self.with_runs(take_smallest)?) {
            self.infer_order()?;
            self.merger.narrow(&mut runs, self.budget.merge_limits(0))?;
            let run = self.merger.merge_to_disk(runs)?;
            self.with_runs(|runs| runs.spilled.push(MapRun { first_map, run }))?;
        }
        Ok(())
    }

    /// Starts the last merge, once all segments are committed, and returns the size of its records. The
    /// host must lend a thread to `merge_ahead`.
    pub fn begin_merge(&self) -> Result<u64> {
        self.pool.close();
        self.with_runs(|runs| {
            let size: u64 =
                runs.held.iter().chain(&runs.spilled).map(|records| records.run.raw_size()).sum();
            if size < WORTH_A_GUESS as u64 {
                runs.sample = Sample::default();
            }
        })?;
        self.infer_order()?;
        let size_of = |records: &MapRun| {
            records.run.stored_size() as usize + records.run.reader_memory() + INPUT_MEMORY
        };
        let mut held = self.with_runs(|runs| runs.held.iter().map(size_of).sum())?;
        if held > self.budget.kept {
            self.merge_held(false)?;
            held = 0;
        }
        let (mut spilled, mut kept) =
            self.with_runs(|runs| (mem::take(&mut runs.spilled), mem::take(&mut runs.held)))?;
        let limits = self.budget.merge_limits(held);
        let memory = spilled.iter().map(|records| self.merger.reader_memory_of(&records.run)).sum();
        let runs = if limits.fit(spilled.len(), memory) {
            spilled.append(&mut kept);
            in_map_order(spilled).1
        } else {
            spilled.sort_by_key(|records| records.run.stored_size());
            let mut runs = spilled.into_iter().map(|records| records.run).collect();
            self.merger.narrow(&mut runs, limits)?;
            runs.append(&mut in_map_order(kept).1);
            runs
        };
        // The reducer is about to get its whole heap back.
        trim_allocator();
        let size = runs.iter().map(Run::raw_size).sum::<u64>() + self.large_values.raw_size();
        let spare_chunks = limits.spare_chunks(&self.merger.reader_memory(&runs));
        let runs = runs.into_iter().map(Run::into_source).collect();
        let (read_ahead, sources) = ReadAhead::new(runs, spare_chunks, self.budget.chunk);
        let merged =
            self.merger.merge_through(sources, |native| self.ahead.relay(native, read_ahead))?;
        *lock(&self.merged) = Some(Box::new(Expander::new(merged, &self.large_values)));
        Ok(size)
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

    /// Stops all work soon, and frees memory and files. Any thread may call it, at any time.
    pub fn close(&self) {
        self.merger.monitor.cancel();
        let runs = lock(&self.runs).take();
        drop(runs);
        self.pool.close();
        self.ahead.close(None);
        *lock(&self.merged) = None;
        self.large_values.clear();
        self.merger.spills.close();
    }
}

/// Returns the first map too, if there is one.
fn in_map_order(mut runs: Vec<MapRun>) -> (Option<u32>, Vec<Run>) {
    runs.sort_by_key(|records| records.first_map);
    (
        runs.first().map(|records| records.first_map),
        runs.into_iter().map(|records| records.run).collect(),
    )
}
