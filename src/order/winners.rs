//! A merge whose comparisons Java makes. It holds a window of keys from each run, and answers
//! with the runs that win, until one of the windows is used up.

use std::sync::{Arc, Mutex};

use super::KeyOrder;
use crate::error::{Error, Result};
use crate::task::Keys;
use crate::task::lock;

/// Tells Java's merges apart. When a guess fails, several threads may each begin one.
#[derive(Default)]
pub struct MergeNumbers(Mutex<Vec<usize>>);

impl MergeNumbers {
    fn take(&self) -> usize {
        let mut taken = lock(&self.0);
        let free = (0..taken.len()).find(|number| !taken.contains(number)).unwrap_or(taken.len());
        taken.push(free);
        free
    }
}

pub struct Winners {
    order: Arc<KeyOrder>,
    number: usize,
    memory: usize,
    runs: usize,
    /// The runs that have had their first window.
    started: usize,
    window: Keys,
    /// Keys that Java has, and that have not won yet.
    undecided: usize,
    winners: Vec<i32>,
    next: usize,
}

impl Winners {
    pub fn new(order: Arc<KeyOrder>, memory: usize) -> Self {
        let number = order.merge_numbers.take();
        let (window, winners) = Default::default();
        Self { order, number, memory, runs: 0, started: 0, window, undecided: 0, winners, next: 0 }
    }

    pub fn begin(&mut self, runs: usize) -> Result<()> {
        self.winners.clear();
        (self.runs, self.started, self.undecided, self.next) = (runs, 0, 0, 0);
        self.order.comparator.begin_merge(self.number, runs)
    }

    /// The run whose record comes next. The caller takes that record before it asks again.
    ///
    /// `load(run, window, memory)` adds the keys of the run's first records that have not been taken.
    #[inline(always)]
    pub fn next(
        &mut self,
        load: impl FnMut(usize, &mut Keys, usize) -> Result<()>,
    ) -> Result<Option<usize>> {
        if self.next == self.winners.len() {
            self.ask_java(load)?;
        }
        let winner = self.winners.get(self.next).map(|&run| run as usize);
        self.next += usize::from(winner.is_some());
        Ok(winner)
    }

    #[inline(never)]
    fn ask_java(
        &mut self,
        mut load: impl FnMut(usize, &mut Keys, usize) -> Result<()>,
    ) -> Result<()> {
        let used_up = self.winners.last().map(|&run| run as usize);
        for run in (self.started..self.runs).chain(used_up) {
            self.window.clear();
            load(run, &mut self.window, self.memory / self.runs)?;
            self.undecided += self.window.len();
            self.winners.resize(self.undecided, 0);
            let decided =
                self.order.comparator.merge(self.number, run, &self.window, &mut self.winners)?;
            self.winners.truncate(decided);
            self.undecided -= self.winners.len();
        }
        (self.started, self.next) = (self.runs, 0);
        if self.winners.is_empty() && self.undecided > 0 {
            return Err(Error::Malformed("merge order"));
        }
        Ok(())
    }
}

impl Drop for Winners {
    fn drop(&mut self) {
        lock(&self.order.merge_numbers.0).retain(|&number| number != self.number);
    }
}
