//! The segments that a reducer has, from their reservation until a merge takes them.

use std::collections::{HashMap, VecDeque};
use std::mem;

use super::schedule::{HeldMerge, Place, Schedule};
use crate::loan::HeldBytes;
use crate::order::Sample;
use crate::spill::Run;

/// The records of one map, or of several that have been merged.
pub struct MapRun {
    pub first_map: u32,
    pub run: Run,
    /// The numbers of its large values. They are in memory if the run is.
    pub large_values: Vec<u64>,
    /// What the schedule has reserved for it.
    pub reserved: Vec<(u64, Place)>,
}

/// A segment that is neither committed nor aborted yet.
pub struct Reservation {
    pub size: u64,
    pub place: Place,
    /// Its room in the heap, until it is fetched.
    pub room: Option<HeldBytes>,
    /// Its records once it is fetched, and how many of them went to disk.
    pub fetched: Option<(MapRun, u64)>,
}

/// Work that must be done before the last merge.
pub enum EarlyMerge {
    Held(Vec<MapRun>, HeldMerge),
    Spilled(Vec<MapRun>),
}

pub struct Runs {
    pub schedule: Schedule,
    pub reservations: HashMap<u64, Reservation>,
    last_number: u64,
    pub held: Vec<MapRun>,
    pub spilled: Vec<MapRun>,
    due: VecDeque<EarlyMerge>,
    /// Whether a thread is in `Shuffle::merge_early`, or has been asked for.
    pub is_merging: bool,
    /// Whether the last merge is waiting to begin.
    pub is_complete: bool,
    pub sample: Sample,
}

impl Runs {
    pub fn new(schedule: Schedule) -> Self {
        let (reservations, held, spilled, due, sample) = Default::default();
        let (last_number, is_merging, is_complete) = (0, false, false);
        Self {
            schedule,
            reservations,
            last_number,
            held,
            spilled,
            due,
            is_merging,
            is_complete,
            sample,
        }
    }

    /// Returns the reservation's number, which is never 0.
    pub fn reserve(&mut self, size: u64, place: Place) -> u64 {
        self.schedule.reserve(size, place);
        self.last_number += 1;
        self.reservations
            .insert(self.last_number, Reservation { size, place, room: None, fetched: None });
        self.last_number
    }

    pub fn abort(&mut self, number: u64) -> Option<MapRun> {
        let Reservation { size, place, fetched, .. } = self.reservations.remove(&number)?;
        self.schedule.release(size, place);
        fetched.map(|(records, _)| records)
    }

    /// Takes a fetched segment among the runs, and returns how many of its records went to disk.
    pub fn commit(&mut self, number: u64) -> Option<u64> {
        let Reservation { size, place, fetched, .. } = self.reservations.remove(&number)?;
        let (records, spilled_records) = fetched?;
        let merge = self.schedule.commit(size, place);
        match place {
            _ if records.run.stored_size() == 0 => self.schedule.release(size, place),
            Place::Disk => self.spilled.push(records),
            _ => self.held.push(MapRun { reserved: vec![(size, place)], ..records }),
        }
        if let Some(merge) = merge.filter(|_| !self.held.is_empty()) {
            self.due.push_back(EarlyMerge::Held(mem::take(&mut self.held), merge));
        }
        Some(spilled_records)
    }

    pub fn has_merge_due(&self) -> bool {
        !self.due.is_empty() || self.spilled_to_merge() > 0
    }

    pub fn take_due_merge(&mut self) -> Option<EarlyMerge> {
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
    pub fn merged<E>(
        mut parts: Vec<Self>,
        merge: impl FnOnce(Vec<Run>) -> Result<Run, E>,
    ) -> Result<Self, E> {
        parts.sort_by_key(|records| records.first_map);
        let first_map = parts.first().map_or(0, |records| records.first_map);
        let (mut runs, mut large_values, mut reserved) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            runs.push(part.run);
            large_values.extend(part.large_values);
            reserved.extend(part.reserved);
        }
        Ok(Self { first_map, run: merge(runs)?, large_values, reserved })
    }

    pub fn is_in_heap(&self) -> bool {
        self.reserved.iter().any(|&(_, place)| place == Place::Heap)
    }

    /// The size of its segments, while they are in memory.
    pub fn held_size(&self) -> u64 {
        self.reserved.iter().map(|&(size, _)| size).sum()
    }
}
