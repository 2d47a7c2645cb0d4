//! What all of a map task's threads share.

use std::sync::Arc;

use super::{Budget, halves};
use crate::buffer::Buffer;
use crate::config::{Cipher, Combine, Config, OrderSource};
use crate::error::Result;
use crate::host::Host;
use crate::loan::{HeldBytes, Loan};
use crate::merge::Merger;
use crate::monitor::Monitor;
use crate::order::KeyOrder;
use crate::sort::SortPlan;
use crate::spill::{HeldRun, LargeValues, Run, SpillSettings, SpillStore};

/// Stock writes its spills and then its output, so spills of twice the size would make 1.5 times its
/// bytes.
const RAW_ALLOWANCE: f64 = 1.9;

pub struct Task {
    pub config: Config,
    pub budget: Budget,
    pub host: Arc<dyn Host>,
    pub monitor: Monitor,
    pub order: Arc<KeyOrder>,
    pub spills: Arc<SpillStore>,
    pub large_values: Arc<LargeValues>,
    pub merger: Merger,
}

impl Task {
    pub fn new(config: Config, host: Arc<dyn Host>) -> Result<Self> {
        assert!(config.partitions > 0, "a task needs a partition");
        assert!(config.memory < 1 << 31, "offsets into a buffer are 31 bits");
        let (budget, monitor) = (Budget::new(&config), Monitor::new(host.clone()));
        let order = Arc::new(KeyOrder::new(&config, host.clone())?);
        let settings = SpillSettings {
            codec: config.codec,
            raw_allowance: RAW_ALLOWANCE,
            is_encrypted: !matches!(config.cipher, Cipher::None),
            permissions: config.spill_permissions,
            chunk: budget.chunk,
            largest_request: budget.stock_spill as u64,
            middle: halves::middle(&config),
        };
        let loan = Loan::new(host.clone(), config.beside_heap.is_some(), budget.loan);
        let spills = SpillStore::new(settings, host.clone(), loan, monitor.clone())?;
        let merger = Merger {
            order: order.clone(),
            spills: spills.clone(),
            monitor: monitor.clone(),
            host_memory: budget.host,
            readers_memory: if budget.loan == 0 { budget.working } else { budget.working / 2 },
        };
        let large_values = Arc::new(LargeValues::new(spills.clone()));
        Ok(Self { config, budget, host, monitor, order, spills, large_values, merger })
    }

    pub fn has_host_combiner(&self) -> bool {
        self.config.combine == Combine::Host
    }

    /// Whether a sort or a merge may call the job's comparator.
    pub fn may_compare_in_host(&self) -> bool {
        self.config.order_source != OrderSource::Exact
    }

    /// Room for the records of `buffer` as a run, unless the task borrows and the heap has none.
    pub fn room_for_run(&self, buffer: &Buffer) -> Result<Option<HeldBytes>> {
        let partitions = buffer.records().min(self.config.partitions as usize);
        let size =
            HeldRun::room_for(buffer.spill_size() as usize, partitions, self.budget.held_chunk);
        if self.budget.loan == 0 {
            HeldBytes::native(size).map(Some)
        } else {
            self.spills.loan.lease(size)
        }
    }

    /// Whether this many merges of `runs` fit at once, each with its part of a buffer of `held` bytes.
    pub fn merges_fit(&self, merges: usize, runs: &[Run], held: usize) -> bool {
        let inputs = runs.len() + usize::from(held > 0);
        let memory: usize = self.merger.reader_memory(runs).iter().sum();
        self.budget.merge_limits(held).fit(merges * inputs, merges * memory)
    }

    pub fn sort_plan(&self) -> SortPlan<'_> {
        SortPlan {
            order: &self.order,
            scratch_memory: self.budget.scratch,
            host_memory: self.budget.host,
            eager: false,
            middle: self.spills.settings.middle.unwrap_or(0) as usize,
            head_start: None,
        }
    }

    pub fn new_buffer(&self, usual_size: usize) -> Result<Buffer> {
        Buffer::new(usual_size, self.config.partitions, &self.order)
    }
}
