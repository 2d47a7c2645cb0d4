//! Decides for each filling whether looking keys up will pay.

use foldhash::fast::RandomState;

use super::intern::hash;
use super::{Buffer, Mode};
use crate::config::{Combine, Config};
use crate::error::Result;
use crate::format::batch;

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
    pub fn new(config: &Config) -> Self {
        Self { combine: config.combine, partitions: config.partitions as usize, pause: 0 }
    }

    /// The mode for a filling that starts with `batch`.
    pub fn choose(&self, batch: &[u8]) -> Result<Mode> {
        Ok(match self.combine {
            _ if self.pause > 0 => Mode::Plain,
            Combine::Sum { width } => Mode::Summed { width },
            _ if self.keys_repeat(batch)? => Mode::Grouped,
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

    fn keys_repeat(&self, batch: &[u8]) -> Result<bool> {
        let (hasher, mut hashes, mut at) = (RandomState::default(), Vec::new(), 0);
        while at < batch.len() && hashes.len() < SAMPLE_SIZE {
            let (partition, record) = batch::read(batch, at, self.partitions)?;
            hashes.push(hash(&hasher, partition, record.key_in(batch)));
            at = record.end;
        }
        hashes.sort_unstable();
        let repeats = hashes.windows(2).filter(|pair| pair[0] == pair[1]).count();
        Ok(repeats * RECORDS_PER_REPEAT > hashes.len())
    }
}
