//! A first spill on two threads. Its records take most of the memory, so the mapper cannot go on
//! until it is written, and the thread that waits for it may as well sort and write half of it.

use super::halves::Halves;
use super::handoff::Handoff;
use super::sorted::SortedBuffer;
use super::task::Task;
use crate::error::Result;
use crate::spill::{Run, Spill};
use crate::stream::{Sink, drain};

/// Whether to share the spill of `sorted`, whose buffer takes `memory`.
pub fn pays(task: &Task, sorted: &SortedBuffer<'_>, memory: usize) -> bool {
    let holds_mapper_up = memory + task.budget.later_buffer > task.budget.working;
    holds_mapper_up && Halves::of(task, &[], Some(sorted), memory).is_some()
}

pub fn write(task: &Task, mut lower: SortedBuffer<'_>, handoff: &Handoff) -> Result<Run> {
    let (upper, size) = (lower.split_off_upper()?, lower.size);
    let write = |mut half: SortedBuffer<'_>, sink: &mut dyn Sink| {
        drain(&mut *half.records, sink, task.budget.chunk)
    };
    Spill::write_halves(&task.spills, size, |lower_sink, upper_sink| {
        handoff.share(&task.monitor, || write(lower, lower_sink), || write(upper, upper_sink))
    })
}
