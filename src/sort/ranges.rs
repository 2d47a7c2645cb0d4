//! A task's partitions, cut into ranges that are sorted, spilled and merged apart.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Ranges {
    partitions: usize,
    /// Each range but the last has two to this power of them, so that a record's range costs no division.
    shift: u32,
}

impl Ranges {
    /// No more than `most` ranges.
    pub fn new(partitions: u32, most: usize) -> Self {
        let partitions = partitions as usize;
        Self { partitions, shift: partitions.div_ceil(most.max(1)).next_power_of_two().ilog2() }
    }

    pub fn count(self) -> usize {
        self.of(self.partitions - 1) + 1
    }

    #[inline(always)]
    pub fn of(self, partition: usize) -> usize {
        partition >> self.shift
    }

    pub fn partitions(self, range: usize) -> Range<usize> {
        range << self.shift..((range + 1) << self.shift).min(self.partitions)
    }
}
