//! Takes records in any order, and gives them back sorted. A record's path reads from top to bottom.

mod budget;
mod context;
mod filling;
mod intake;
mod last_merge;
mod part;
mod round;
mod sampling;
mod schedule;
mod spill_points;

use std::mem;
use std::sync::{Arc, Mutex};

pub use budget::{Budget, Sizes};
use context::Context;
use filling::Filling;
pub use intake::LargeRecord;
use intake::{Delivery, Intake};
pub use last_merge::LastMerge;
pub use part::Part;
use sampling::Sampling;
pub use schedule::{FullBuffer, SpillPoint, Step, next_step};
pub use spill_points::SpillPoints;

use crate::error::{Error, Result, catching};
use crate::task::{Java, Settings, Task, lock};

pub struct Sorter {
    context: Arc<Context>,
    state: Mutex<State>,
}

enum State {
    /// No record is stored until the order is known.
    Sampling(Sampling, Box<dyn SpillPoints>),
    Filling(Intake),
    Closed,
}

impl Sorter {
    pub fn new(
        settings: Settings,
        sizes: Sizes,
        spill_points: Box<dyn SpillPoints>,
        java: Arc<dyn Java>,
    ) -> Result<Self> {
        let context = Arc::new(Context::new(settings, sizes, java)?);
        let state = if context.order().awaits_sample() {
            State::Sampling(Sampling::new(&context)?, spill_points)
        } else {
            State::Filling(Intake::new(Filling::new(&context, spill_points)?, Default::default()))
        };
        Ok(Self { context, state: Mutex::new(state) })
    }

    pub fn task(&self) -> &Task {
        &self.context.store.task
    }

    /// Takes a batch of records, in the format of `record::batch`, from one thread at a time. After
    /// `Error::Interrupted` it has taken none of them. Any other error closes the sorter.
    pub fn collect(&self, batch: &[u8]) -> Result<()> {
        self.step(|state| match state {
            State::Filling(intake) => intake.collect(batch),
            _ => self.sample(state, Delivery::batch(batch)?),
        })
    }

    /// Returns empty storage for `collect_large`, once the records before it have been stored. It fails as
    /// `collect` does.
    pub fn large_record(&self) -> Result<LargeRecord> {
        self.step(|state| match state {
            State::Filling(intake) => intake.large_record(),
            _ => LargeRecord::new(&self.context),
        })
    }

    /// Takes one record without its framing: the key, and then the value. No interrupt rejects it.
    pub fn collect_large(&self, partition: u32, record: LargeRecord, key_len: usize) -> Result<()> {
        let delivery = Delivery::Large { partition, record, key_len };
        self.step(|state| match state {
            State::Filling(intake) => intake.collect_large(delivery),
            _ => self.sample(state, delivery),
        })
    }

    /// Lets `write` read all records in order, and closes the sorter. Up to `lanes` threads would read at
    /// once if the memory allows.
    pub fn finish<T>(
        &self,
        lanes: usize,
        write: impl FnOnce(LastMerge<'_>) -> Result<T>,
    ) -> Result<T> {
        let result = self.step(|state| {
            self.end_sampling(state)?;
            let State::Filling(intake) = mem::replace(state, State::Closed) else {
                return Err(Error::Closed);
            };
            last_merge::run(intake.finish()?, lanes, write)
        });
        self.close();
        result
    }

    /// Stops all work soon, and frees memory and spills. Any thread may call it, at any time.
    pub fn close(&self) {
        self.context.store.close();
        // A thread that is at work finds the task closed, and then comes here itself.
        if let Ok(mut state) = self.state.try_lock() {
            *state = State::Closed;
        }
    }

    fn sample(&self, state: &mut State, delivery: Delivery) -> Result<()> {
        let State::Sampling(sampling, _) = state else { return Err(Error::Closed) };
        if sampling.push(&self.context, delivery)? { self.end_sampling(state) } else { Ok(()) }
    }

    fn end_sampling(&self, state: &mut State) -> Result<()> {
        *state = match mem::replace(state, State::Closed) {
            State::Sampling(sampling, spill_points) => {
                let waiting = sampling.settle_order(&self.context)?;
                State::Filling(Intake::new(Filling::new(&self.context, spill_points)?, waiting))
            }
            other => other,
        };
        Ok(())
    }

    fn step<T>(&self, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        let mut state = lock(&self.state);
        let result = catching(|| work(&mut state));
        drop(state);
        if !matches!(result, Ok(_) | Err(Error::Interrupted)) || self.task().monitor.is_cancelled()
        {
            self.close();
        }
        result
    }
}
