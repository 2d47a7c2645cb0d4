//! What all of a sorter's threads share.

use std::sync::Arc;

use super::{Budget, Sizes};
use crate::buffer::Buffer;
use crate::error::Result;
use crate::order::{KeyOrder, Method};
use crate::runs::RunStore;
use crate::sort::{Ranges, SortPlan};
use crate::spill::SpillSettings;
use crate::task::{Combine, Holding, Java, Reservation, Settings, Task};

pub struct Context {
    pub settings: Settings,
    pub budget: Budget,
    pub ranges: Ranges,
    pub java: Arc<dyn Java>,
    pub store: RunStore,
}

impl Context {
    pub fn new(settings: Settings, sizes: Sizes, java: Arc<dyn Java>) -> Result<Self> {
        assert!(settings.partitions > 0, "a task needs a partition");
        assert!(settings.memory < 1 << 31, "offsets into a buffer are 31 bits");
        let budget = Budget::new(&settings, sizes);
        let store = RunStore::new(
            Task::new(&settings, budget.loan, &java),
            KeyOrder::new(&settings, java.clone())?,
            SpillSettings::new(&settings, budget.chunk, budget.framework_spill as u64),
            budget.java,
            &java,
        )?;
        let ranges = Ranges::new(settings.partitions, budget.most_ranges);
        Ok(Self { settings, budget, ranges, java, store })
    }

    pub fn order(&self) -> &Arc<KeyOrder> {
        &self.store.merges.order
    }

    pub fn has_java_combiner(&self) -> bool {
        self.settings.combine == Combine::Java
    }

    /// How many threads may sort or merge ranges at once, if the job's code may leave the mapper's.
    pub fn lanes(&self) -> usize {
        if matches!(self.order().method(), Method::Java) {
            1
        } else {
            self.store.task.workers.threads()
        }
    }

    pub fn sort_plan(&self) -> SortPlan<'_> {
        SortPlan {
            order: self.order(),
            ranges: self.ranges,
            scratch_memory: self.budget.scratch,
            java_memory: self.budget.java,
            monitor: &self.store.task.monitor,
        }
    }

    pub fn reserve(&self, size: usize) -> Result<Reservation> {
        self.store.task.account.reserve(Holding::Work, size)
    }

    pub fn new_buffer(&self, usual_size: usize) -> Result<Buffer> {
        Buffer::new(usual_size, self.settings.partitions, self.order(), self.reserve(0)?)
    }
}
