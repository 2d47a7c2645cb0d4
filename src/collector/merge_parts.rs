//! The end of a task: brings the runs and the last buffer down to what one merge can take.

use super::final_merge::{FinalMerge, Halves};
use super::handoff::Handoff;
use super::helper::Helper;
use super::job::Job;
use super::sort_and_spill;
use crate::buffer::Buffer;
use crate::config::Combine;
use crate::error::Result;
use crate::order::Method;

/// `spills` is `None` if the task has not spilled. Returns the size of `file.out`.
pub fn merge_parts(
    job: &Job,
    mut last: Buffer,
    spills: Option<&Handoff>,
    helper: &Helper,
) -> Result<u64> {
    let (held, is_empty) = (last.capacity(), last.is_empty());
    let Some(spills) = spills else {
        let last = Some(job.sort(&mut last, false)?);
        return FinalMerge { runs: Vec::new(), last, held, spill_count: 1 }.write(job, helper);
    };

    // The host's combiner and comparator serve one sort or merge at a time.
    let is_native =
        job.config.combine != Combine::Host && !matches!(job.order.method(), Method::Host);
    if !is_native {
        spills.wait_until_idle(job.host())?;
    }
    let mut runs;
    if job.config.combine == Combine::Host || is_empty {
        runs = spills.take_runs(job.host())?;
        if !is_empty {
            runs.push(sort_and_spill(job, &mut last)?);
        }
    } else {
        let sorted = job.sort(&mut last, spills.is_spilling())?;
        runs = spills.take_runs(job.host())?;
        let spill_count = runs.len() + 1;
        let fits = |merges, held| job.merges_fit(merges, &runs, held);
        let two_readers = 2 * job.reader_memory(&runs).into_iter().max().unwrap_or(0);
        // One more spill among so many costs less than merging on one thread.
        let hinders_halves = Halves::of(job, &runs, Some(&sorted)).is_some()
            && !fits(2, held)
            && fits(2, two_readers);
        if fits(1, held) && !hinders_halves {
            return FinalMerge { runs, last: Some(sorted), held, spill_count }.write(job, helper);
        }
        runs.push(job.write_run(job.stream(sorted)?)?);
    }
    drop(last);

    let (spill_count, mut start) = (runs.len(), 0);
    while let Some(group) = job.budget.merge_limits(0).early_merge(&job.reader_memory(&runs), start)
    {
        let run = job.write_run(job.merged(runs.drain(group.clone()).collect(), None)?)?;
        runs.insert(group.start, run);
        start = group.start + 1;
    }
    FinalMerge { runs, last: None, held: 0, spill_count }.write(job, helper)
}
