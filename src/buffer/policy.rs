//! Decides for each filling whether looking keys up will pay.

use foldhash::fast::FixedState;

use super::probe::Probe;
use super::store::ENTRY_SIZE;
use super::{Buffer, Mode};
use crate::error::Result;
use crate::order::{KeyOrder, Method};
use crate::task::{Combine, Settings};

const SAMPLE_SIZE: usize = 4096;

/// A sample this small repeats one key in this many only if a whole buffer repeats most of them.
const RECORDS_PER_REPEAT: usize = 64;

/// How many fillings stay plain after one in which most keys were distinct.
const PAUSE: u32 = 8;

pub struct Policy {
    combine: Combine,
    partitions: usize,
    pause: u32,
}

impl Policy {
    pub fn new(settings: &Settings) -> Self {
        Self { combine: settings.combine, partitions: settings.partitions as usize, pause: 0 }
    }

    /// The mode for a filling that starts with `batch`.
    pub fn choose(&self, batch: &[u8], order: &KeyOrder) -> Result<Mode> {
        Ok(match self.combine {
            _ if self.pause > 0 => Mode::Plain,
            Combine::Sum { width } => Mode::Summed { width },
            _ if self.grouping_pays(batch, matches!(order.method(), Method::Java))? => {
                Mode::Grouped { keys_may_tie: order.keys_may_tie() }
            }
            _ => Mode::Plain,
        })
    }

    pub fn learn(&mut self, full: &Buffer) {
        self.pause = match full.mode() {
            Mode::Plain => self.pause.saturating_sub(1),
            _ if 3 * full.entries() > 2 * full.records() => PAUSE,
            _ => 0,
        };
    }

    fn grouping_pays(&self, batch: &[u8], comparisons_are_expensive: bool) -> Result<bool> {
        // A fixed seed, so that a task that runs again spills at the same records.
        let (hasher, mut hashes) = (FixedState::default(), Vec::new());
        let (mut at, mut value_bytes) = (0, 0);
        while at < batch.len() && hashes.len() < SAMPLE_SIZE {
            let probe = Probe::read(batch, at, self.partitions, &hasher)?;
            hashes.push(probe.hash);
            (at, value_bytes) = (probe.record.end, value_bytes + probe.record.value_len());
        }
        hashes.sort_unstable();
        let repeats = hashes.windows(2).filter(|pair| pair[0] == pair[1]).count();
        // Grouping holds each value twice, in place of its key and entry.
        let saves_memory = 2 * value_bytes < at + ENTRY_SIZE * hashes.len();
        Ok(repeats * RECORDS_PER_REPEAT > hashes.len()
            && (saves_memory || comparisons_are_expensive))
    }
}
