//! Decides what happens when a buffer takes no more records. It only computes.
//!
//! The first round, and under the job's combiner every round, must last until the framework would
//! spill. A round that outgrows its buffer goes on by sorting the buffer into a run in memory, where the
//! records need less room.

use super::budget::{Budget, MIN_BUFFER};

/// Whether a round may end before the next record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpillPoint {
    NotYet,
    Allowed,
    Required,
}

/// The state of a round whose buffer has refused a record. Sizes are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct FullBuffer {
    pub spill_point: SpillPoint,
    pub has_combiner: bool,
    pub may_compare_in_java: bool,
    /// The buffer's memory, which is 0 if it has no record, and the size of its records as a run.
    pub used: usize,
    pub as_run: usize,
    /// What the buffer may take once no spill needs the memory, and the most that this could be.
    pub limit: usize,
    pub free: usize,
    /// The memory of the round's runs and large values.
    pub held: usize,
    pub has_runs: bool,
    /// The memory of the last round, until its spill has been awaited.
    pub spilling: Option<usize>,
    /// Whether a buffer of `free` bytes would last until the framework spills.
    pub rest_of_round_fits: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    AwaitSpill,
    GrowBuffer,
    /// Writes the record, which no buffer can take, as a run of its own.
    StoreAlone,
    /// Sorts the buffer into runs of the round, in memory or on disk.
    HoldBuffer,
    SpillBuffer,
    /// Gives up keeping the round off the disk.
    AllowSpill,
    EndRound,
}

pub fn next_step(budget: &Budget, state: &FullBuffer) -> Step {
    let step = wanted_step(budget, state);
    let runs_beside_spill = match step {
        Step::GrowBuffer | Step::AllowSpill => true,
        // The job's comparator and its combiner never run at once.
        Step::HoldBuffer => {
            state.held + state.as_run + state.spilling.unwrap_or(0) <= budget.loan
                && !(state.has_combiner && state.may_compare_in_java)
        }
        _ => false,
    };
    if state.spilling.is_some() && !runs_beside_spill { Step::AwaitSpill } else { step }
}

fn wanted_step(budget: &Budget, state: &FullBuffer) -> Step {
    let must_last = state.spill_point == SpillPoint::NotYet;
    if state.spill_point == SpillPoint::Required {
        Step::EndRound
    } else if budget.loan == 0 && state.limit + state.spilling.unwrap_or(0) > state.free {
        Step::AwaitSpill
    } else if must_last && state.limit < state.free && state.rest_of_round_fits {
        Step::GrowBuffer
    } else if state.used == 0 {
        if state.has_runs && !state.has_combiner { Step::EndRound } else { Step::StoreAlone }
    } else if budget.loan > 0 {
        step_with_loan(budget.loan, state)
    } else if !must_last {
        Step::EndRound
    } else if budget.framework_spill <= budget.working
        && state.used + state.as_run <= state.free.max(2 * MIN_BUFFER)
    {
        Step::HoldBuffer
    } else if state.has_combiner {
        Step::SpillBuffer
    } else {
        Step::AllowSpill
    }
}

/// A round that may end takes half of the loan, so that one fills while the other is spilled.
fn step_with_loan(loan: usize, state: &FullBuffer) -> Step {
    let held = state.held + state.as_run;
    if state.spill_point == SpillPoint::Allowed && held + state.as_run > loan / 2 {
        Step::EndRound
    } else if held <= loan {
        Step::HoldBuffer
    } else if state.has_combiner && state.spill_point == SpillPoint::NotYet {
        Step::SpillBuffer
    } else {
        Step::EndRound
    }
}
