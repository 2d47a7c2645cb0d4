//! The end of a task: brings the runs and the last round down to what one merge of each range can take.

use std::mem;
use std::sync::Arc;

use super::part::RangeRuns;
use super::round::Round;
use super::{Budget, Context, Filling, Part};
use crate::error::Result;
use crate::sort::Ranges;
use crate::spill::LargeValues;

/// All of a task's records. They come out in order as the parts are drained.
pub struct LastMerge<'a> {
    /// One for each range.
    pub parts: Vec<Part<'a>>,
    pub ranges: Ranges,
    /// How many threads may drain parts at once.
    pub lanes: usize,
    /// Whether the job's combiner is due.
    pub combines: bool,
    /// For the stubs among the records.
    pub large_values: &'a Arc<LargeValues>,
    pub budget: &'a Budget,
}

pub fn run<T>(
    mut filling: Filling,
    wanted_lanes: usize,
    write: impl FnOnce(LastMerge<'_>) -> Result<T>,
) -> Result<T> {
    filling.settle()?;
    let (context, lanes) = (&*filling.context.clone(), filling.lanes());
    let Context { budget, store, ranges, .. } = context;
    let wanted_lanes = wanted_lanes.min(lanes).min(ranges.count());

    let mut combines = !filling.round.is_oversized;
    if context.has_java_combiner() && filling.rounds > 0 {
        let round = mem::replace(&mut filling.round, Round::new(context));
        filling.spilled.append(round.spill(context, Some(&mut filling.buffer), lanes)?);
        filling.buffer.recycle(0)?;
        combines = filling.spill_points.combines_in_merge();
    }
    let mut runs = mem::replace(&mut filling.spilled, RangeRuns::new(context));
    runs.append(mem::replace(&mut filling.round.runs, RangeRuns::new(context)));

    // The buffer is merged from memory unless the merges need that. One more spill among so many costs
    // less than merging on one thread.
    let held = if budget.loan == 0 { filling.round.held } else { 0 };
    let lanes_with_buffer = fitting_lanes(context, &runs, held + filling.buffer.used());
    let needed_lanes =
        fitting_lanes(context, &runs, held + 2 * budget.chunk).min(wanted_lanes).clamp(1, 2);
    if lanes_with_buffer < needed_lanes && (budget.loan > 0 || runs.has_spilled()) {
        filling.empty_buffer(budget.loan > 0)?;
        runs.append(mem::replace(&mut filling.round.runs, RangeRuns::new(context)));
    }
    filling.buffer.allow(0)?;
    store.task.account.stop_keeping();
    let held = held + filling.buffer.used();
    if runs.has_spilled() {
        runs.merge_to_fit(context, held)?;
    }

    let lanes = fitting_lanes(context, &runs, held).clamp(1, wanted_lanes);
    let parts = runs.into_parts(context, Some(&mut filling.buffer))?;
    let large_values = &store.large_values;
    let stored = parts.iter().map(Part::stored_size).sum::<u64>() + large_values.stored_size();
    store.task.monitor.begin_final_merge(stored);
    write(LastMerge { parts, ranges: *ranges, lanes, combines, large_values, budget })
}

/// How many of the ranges' merges fit at once beside `held` bytes of records. It may be none.
fn fitting_lanes(context: &Context, runs: &RangeRuns, held: usize) -> usize {
    let limits = context.budget.merge_limits(held);
    let lanes = |runs: &Vec<_>| {
        let memory: usize = context.store.reader_memory(runs).iter().sum();
        let lanes = limits.memory.checked_div(memory).unwrap_or(usize::MAX);
        if limits.fit(runs.len() + 1, memory) { lanes.max(1) } else { 0 }
    };
    runs.0.iter().map(lanes).min().unwrap_or(0)
}
