//! The end of a task: brings the runs and the last round down to what one merge can take.

use std::mem;

use super::filling::Filling;
use super::final_merge::FinalMerge;
use super::halves::Halves;
use super::handoff::Handoff;
use super::helper::Helper;
use super::sorted::{SortedBuffer, SortedStream};
use super::task::Task;
use crate::error::Result;
use crate::order::{Method, Sample};
use crate::sort::SortPlan;

/// Returns the size of `file.out`.
pub fn merge_parts(
    task: &Task,
    mut filling: Filling,
    handoff: &Handoff,
    helper: &Helper,
) -> Result<u64> {
    task.order.infer(&Sample::default())?;
    filling.store_first_batches(task, handoff)?;
    filling.check_spill_limit(task)?;
    // Without a helper, both halves of the merge run on this thread.
    let helper = if filling.keeps_to_mappers_thread(task) { &Helper::default() } else { helper };
    let Filling { round: mut last, rounds, stock, .. } = filling;
    task.spills.loan.stop_keeping();
    last.buffer.allow(0)?;
    let held = last.memory(task);
    if rounds == 0 {
        last.narrow(task)?;
        let (runs, combines) = (mem::take(&mut last.runs), !last.is_oversized);
        let last = Some(SortedBuffer::of(task, &mut last.buffer)?);
        return FinalMerge { runs, last, held, combines }.write(task, helper);
    }

    // The host has one combiner, and the memory for one sort or merge.
    if task.has_host_combiner() || matches!(task.order.method(), Method::Host) {
        handoff.wait_until_idle(&task.monitor)?;
    }
    let mut runs;
    if task.has_host_combiner() || last.is_empty() {
        runs = handoff.take_runs(&task.monitor)?;
        if !last.is_empty() {
            runs.extend(last.spill(task, handoff)?);
        }
    } else {
        let plan = SortPlan { eager: handoff.is_spilling(), ..task.sort_plan() };
        let sorted = SortedBuffer::planned(task, &mut last.buffer, &plan)?;
        runs = handoff.take_runs(&task.monitor)?;
        runs.append(&mut last.runs);
        if task.merges_fit(1, &runs, held) && !Halves::need_room(task, &runs, &sorted, held) {
            return FinalMerge { runs, last: Some(sorted), held, combines: false }
                .write(task, helper);
        }
        runs.push(SortedStream::merged(task, Vec::new(), Some(sorted))?.spill()?);
    }
    drop(last);

    task.merger.narrow(&mut runs, task.budget.widest_merge(0))?;
    let combines = stock.count() >= task.config.min_spills_for_combine.max(2);
    FinalMerge { runs, last: None, held: 0, combines }.write(task, helper)
}
