//! The segments that a merger has, from their reservation until a merge takes them.

use std::collections::{HashMap, VecDeque};
use std::mem;
use std::sync::Arc;

use super::schedule::{HeldMerge, Place, Schedule, Usage};
use crate::error::{Error, Result};
use crate::order::Sample;
use crate::spill::Run;
use crate::task::{Account, HeldBytes, Holding, Reservation};

/// The records of one map, or of several that have been merged.
pub struct MapRun {
    pub first_map: u32,
    pub run: Run,
    pub place: Place,
    /// The size of its segments.
    pub size: u64,
    /// The numbers of its large values. They are in memory if the run is.
    pub large_values: Vec<u64>,
}

/// A segment that is neither committed nor aborted yet.
pub struct Pending {
    pub size: u64,
    pub place: Place,
    /// The size of the chunks to store it in.
    pub chunk: usize,
    /// Its memory, until it is received.
    pub room: Option<HeldBytes>,
    /// Its records once it has been, and how many of them went to disk.
    pub received: Option<(MapRun, u64)>,
}

/// Work that must be done before the last merge.
pub enum EarlyMerge {
    Held(Vec<MapRun>, HeldMerge),
    Spilled(Vec<MapRun>),
}

pub struct Segments {
    pub schedule: Schedule,
    account: Arc<Account>,
    pub pending: HashMap<u64, Pending>,
    /// The heap that the framework is filling with segments.
    pub expected: Reservation,
    last_number: u64,
    pub held: Vec<MapRun>,
    /// How many of those are in native memory.
    native_runs: usize,
    pub spilled: Vec<MapRun>,
    due: VecDeque<EarlyMerge>,
    /// Whether a job for the early merges has been started, and will look for another.
    pub is_merging: bool,
    /// Whether the last merge is waiting to begin.
    pub is_complete: bool,
    /// Of an early merge, after which no other begins.
    pub failure: Option<Error>,
    pub sample: Sample,
}

impl Segments {
    pub fn new(schedule: Schedule, account: Arc<Account>) -> Result<Self> {
        Ok(Self {
            schedule,
            expected: account.reserve(Holding::Heap, 0)?,
            account,
            pending: HashMap::new(),
            last_number: 0,
            held: Vec::new(),
            native_runs: 0,
            spilled: Vec::new(),
            due: VecDeque::new(),
            is_merging: false,
            is_complete: false,
            failure: None,
            sample: Sample::default(),
        })
    }

    fn usage(&self) -> Usage {
        Usage {
            native: self.account.reserved(Holding::Native) as u64,
            native_runs: self.native_runs + self.pending.len(),
            heap: self.account.reserved(Holding::Heap) as u64,
            is_merging: self.is_merging,
        }
    }

    pub fn place(&self, size: u64) -> Option<Place> {
        self.schedule.place(size, self.usage())
    }

    pub fn is_stalled(&self) -> bool {
        self.is_merging && self.schedule.is_full(self.usage())
    }

    /// Returns the segment's number, which is never 0, its memory if it is to be held, and its chunks' size.
    pub fn reserve(&mut self, size: u64) -> Result<Option<(u64, Option<Reservation>, usize)>> {
        let Some(place) = self.place(size) else { return Ok(None) };
        let memory = match place {
            Place::Native => Some(self.account.reserve(Holding::Native, size as usize)?),
            Place::Heap => Some(self.account.reserve(Holding::Heap, size as usize)?),
            Place::Disk => None,
        };
        let chunk = self.schedule.chunk(size, place);
        self.last_number += 1;
        self.pending
            .insert(self.last_number, Pending { size, place, chunk, room: None, received: None });
        Ok(Some((self.last_number, memory, chunk)))
    }

    /// The framework can store a segment only in the heap or on disk.
    pub fn expect(&mut self, size: u64) -> Result<Option<Place>> {
        match self.place(size) {
            Some(Place::Native | Place::Heap) => {
                self.expected.resize(self.expected.size() + size as usize)?;
                Ok(Some(Place::Heap))
            }
            other => Ok(other),
        }
    }

    /// Without `room`, the segment goes to disk after all.
    pub fn give_room(&mut self, number: u64, room: Option<HeldBytes>) {
        let Some(pending) = self.pending.get_mut(&number) else { return };
        if room.is_none() {
            (pending.place, pending.chunk) =
                (Place::Disk, self.schedule.chunk(pending.size, Place::Disk));
        }
        pending.room = room;
    }

    pub fn abort(&mut self, number: u64) -> Option<MapRun> {
        Some(self.pending.remove(&number)?.received?.0)
    }

    /// Takes a received segment among the runs, and returns how many of its records went to disk.
    pub fn commit(&mut self, number: u64) -> Option<u64> {
        let (records, spilled_records) = self.pending.remove(&number)?.received?;
        let merge = self.schedule.commit(records.size, records.place, self.usage());
        self.add(records, merge);
        Some(spilled_records)
    }

    pub fn adopt(&mut self, records: MapRun) {
        let merge = if records.place == Place::Disk {
            self.schedule.commit_file(records.size);
            None
        } else {
            self.schedule.commit(records.size, records.place, self.usage())
        };
        self.add(records, merge);
    }

    fn add(&mut self, records: MapRun, merge: Option<HeldMerge>) {
        match records.place {
            _ if records.run.stored_size() == 0 => {}
            Place::Disk => self.spilled.push(records),
            place => {
                self.native_runs += usize::from(place == Place::Native);
                self.held.push(records);
            }
        }
        if let Some(merge) = merge.filter(|_| !self.held.is_empty()) {
            self.due.push_back(EarlyMerge::Held(mem::take(&mut self.held), merge));
            self.native_runs = 0;
        }
    }

    pub fn has_merge_due(&self) -> bool {
        self.failure.is_none() && (!self.due.is_empty() || self.spilled_to_merge() > 0)
    }

    /// Once there is none, the job that has asked must end.
    pub fn take_due_merge(&mut self) -> Option<EarlyMerge> {
        self.is_merging = self.has_merge_due();
        let count = self.spilled_to_merge();
        if count == 0 || !self.due.is_empty() {
            return self.due.pop_front();
        }
        self.spilled.sort_by_key(|records| records.run.stored_size());
        Some(EarlyMerge::Spilled(self.spilled.drain(..count).collect()))
    }

    fn spilled_to_merge(&self) -> usize {
        if self.is_complete { 0 } else { self.schedule.spilled_to_merge(self.spilled.len()) }
    }
}

impl MapRun {
    /// What `merge` makes of the runs of `parts`, which it gets in the order of their maps.
    pub fn merged(
        mut parts: Vec<Self>,
        place: Place,
        merge: impl FnOnce(Vec<Run>) -> Result<Run>,
    ) -> Result<Self> {
        parts.sort_by_key(|records| records.first_map);
        let first_map = parts.first().map_or(0, |records| records.first_map);
        let size = parts.iter().map(|records| records.size).sum();
        let (runs, large_values): (_, Vec<_>) =
            parts.into_iter().map(|records| (records.run, records.large_values)).unzip();
        Ok(Self { first_map, run: merge(runs)?, place, size, large_values: large_values.concat() })
    }
}
