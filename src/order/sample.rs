//! The keys from which the host guesses an order, taken at even distances.

use crate::error::Result;
use crate::host::Keys;
use crate::record::Record;

/// Ordering fewer bytes of records than this in Java takes about as long as guessing does.
pub const WORTH_A_GUESS: usize = 2 << 20;

const MOST_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Sample {
    keys: Keys,
    /// The bytes of records from one key that is taken to the next.
    step: usize,
    /// What is left of the current step.
    distance: usize,
}

impl Sample {
    /// How many keys a whole sample has.
    pub const KEYS: usize = 256;

    /// A sample of about `count` keys from `size` bytes of records.
    pub fn new(count: usize, size: usize) -> Self {
        let step = (size / count).max(1);
        Self { keys: Keys::default(), step, distance: step / 2 }
    }

    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    pub fn is_full(&self) -> bool {
        self.keys.len() >= Self::KEYS
    }

    /// Takes its share of the next `records`, each of which comes after `header` other bytes.
    pub fn scan(&mut self, records: &[u8], header: usize) -> Result<()> {
        let mut at = 0;
        while self.distance < records.len() {
            let record = Record::read(records, at + header)?;
            if record.end > self.distance {
                self.offer(record.key_in(records))?;
                self.distance = (self.distance + self.step).max(record.end);
            }
            at = record.end;
        }
        self.distance -= records.len();
        Ok(())
    }

    pub fn append(&mut self, other: &Self) -> Result<()> {
        (0..other.keys.len()).try_for_each(|index| self.offer(other.keys.get(index)))
    }

    pub fn offer(&mut self, key: &[u8]) -> Result<()> {
        if self.is_full() || self.keys.bytes().len() + key.len() > MOST_BYTES {
            return Ok(());
        }
        self.keys.push(key)
    }
}
