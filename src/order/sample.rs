//! The keys from which Java guesses an order.
//!
//! Only keys that tie in their first fields show what the later ones mean, and a few keys taken at random
//! seldom do. So many are kept, and the comparator sees those whose bytes make them likely to tell something.

use super::evidence::Evidence;
use crate::error::{Error, Result};
use crate::memory::common_prefix;
use crate::record::{Record, batch};
use crate::task::{Comparator, Keys};

/// Ordering fewer bytes of records than this in Java takes about as long as guessing does.
pub const WORTH_A_GUESS: usize = 2 << 20;

/// What a sample may take for each key that it is meant to have.
const BYTES_PER_KEY: usize = 32;
const MOST_BYTES: usize = Sample::KEYS * BYTES_PER_KEY;

/// Keys are taken in so many stretches, at even distances. The first is at the start, where the sorted
/// segments of all maps have similar keys.
const STRETCHES: usize = 8;

/// The comparator sees so many keys from all over the sample.
const SPREAD_KEYS: usize = 128;

/// It also sees neighbours in byte order: so many pairs for each number of bytes that they share, and as
/// many for each number that is left after those. Larger numbers than `LENGTHS` count as one.
const PAIRS_PER_LENGTH: usize = 3;
const LENGTHS: usize = 24;

/// Long keys are thinned out to about this many bytes.
const EXAMINED_BYTES: usize = 128 << 10;

#[derive(Default)]
pub struct Sample {
    keys: Keys,
    /// Each key's partition, if that is known. A comparator need not order keys of different ones.
    partitions: Vec<Option<u32>>,
    /// The bytes of records from the start of one stretch to that of the next.
    step: usize,
    /// What is left of the current step.
    distance: usize,
    /// The bytes that a stretch may take, and what the current one has left of them.
    stretch: usize,
    stretch_left: usize,
}

impl Sample {
    /// Longer keys repay no guess. Checking one copies them to Java just as ordering them there does, and in a
    /// merge it copies each run's next key again for every chunk.
    pub const LONGEST_KEY: usize = 4 << 10;

    /// How many keys a whole sample has.
    pub const KEYS: usize = 16 << 10;

    /// A sample of up to about `count` keys from `size` bytes of records.
    pub fn new(count: usize, size: usize) -> Self {
        let (step, stretch) = (size.div_ceil(STRETCHES), count * BYTES_PER_KEY / STRETCHES);
        Self { step, stretch, ..Self::default() }
    }

    pub fn is_full(&self) -> bool {
        self.keys.len() >= Self::KEYS || self.keys.bytes().len() >= MOST_BYTES / 8 * 7
    }

    /// Takes its share of the next `records`. Each comes after a `header` that has its partition; if
    /// that has no bytes, they are all of one.
    pub fn scan(&mut self, records: &[u8], header: usize) -> Result<()> {
        let mut at = 0;
        while at < records.len() && (self.stretch_left > 0 || self.distance < records.len()) {
            let record = Record::read(records, at + header)?;
            if record.end > self.distance {
                self.distance = (self.distance + self.step).max(record.end);
                self.stretch_left = self.stretch;
            }
            if self.stretch_left > 0 {
                let partition = if header == 0 { 0 } else { batch::partition_of(records, record) };
                self.push(record.key_in(records), Some(partition))?;
                let charge = record.key_len().max(BYTES_PER_KEY);
                self.stretch_left = self.stretch_left.saturating_sub(charge);
            }
            at = record.end;
        }
        self.distance -= records.len();
        Ok(())
    }

    pub fn append(&mut self, other: &Self) -> Result<()> {
        let mut partitions = other.partitions.iter().enumerate();
        partitions.try_for_each(|(index, &partition)| self.push(other.keys.get(index), partition))
    }

    /// Takes a key of any partition. It shows the key's fields, and is compared with no other.
    pub fn offer(&mut self, key: &[u8]) -> Result<()> {
        self.push(key, None)
    }

    fn push(&mut self, key: &[u8], partition: Option<u32>) -> Result<()> {
        let has_room =
            self.keys.len() < Self::KEYS && self.keys.bytes().len() + key.len() <= MOST_BYTES;
        if has_room && key.len() <= Self::LONGEST_KEY {
            self.keys.push(key)?;
            self.partitions.push(partition);
        }
        Ok(())
    }

    /// Has `comparator` sort some of each partition's keys.
    pub(super) fn examine(&self, comparator: &dyn Comparator) -> Result<Evidence> {
        let (mut evidence, mut keys) = (Evidence::default(), Keys::default());
        for group in self.choose().chunk_by(|a, b| a.0.is_some() && a.0 == b.0) {
            keys.clear();
            group.iter().try_for_each(|(_, key)| keys.push(key))?;
            let mut order = vec![0; group.len()];
            if group.len() > 1 {
                comparator.sort(&keys, &mut order)?;
            }
            for (place, &answer) in order.iter().enumerate() {
                let (index, sign) = if answer < 0 { (!answer, 0) } else { (answer, -1) };
                let (_, key) = group.get(index as usize).ok_or(Error::Malformed("permutation"))?;
                evidence.push(key, (place > 0).then_some(sign))?;
            }
        }
        Ok(evidence)
    }

    /// The keys that are worth the comparator's time, by partition and then in byte order.
    fn choose(&self) -> Vec<(Option<u32>, &[u8])> {
        let keys = (0..self.keys.len()).map(|index| self.keys.get(index));
        let mut all: Vec<_> = self.partitions.iter().copied().zip(keys).collect();
        all.sort_unstable();
        all.dedup();
        let mut pairs = vec![Vec::new(); 2 * (LENGTHS + 1)];
        for (index, pair) in all.windows(2).enumerate().filter(|(_, pair)| pair[0].0 == pair[1].0) {
            let (first, second) = (pair[0].1, pair[1].1);
            let shared = common_prefix(first, second, first.len().min(second.len()));
            pairs[shared.min(LENGTHS)].push(index);
            pairs[LENGTHS + 1 + (second.len() - shared).min(LENGTHS)].push(index);
        }
        let mut chosen: Vec<_> = evenly(all.len(), SPREAD_KEYS).collect();
        for alike in pairs {
            let firsts = evenly(alike.len(), PAIRS_PER_LENGTH).map(|place| alike[place]);
            chosen.extend(firsts.flat_map(|first| [first, first + 1]));
        }
        chosen.sort_unstable();
        chosen.dedup();
        let bytes: usize = chosen.iter().map(|&index| all[index].1.len()).sum();
        let thinned = chosen.chunks(2).step_by(1 + bytes / EXAMINED_BYTES).flatten();
        thinned.map(|&index| all[index]).collect()
    }
}

/// Up to `count` indexes below `len`, at even distances.
fn evenly(len: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..len).step_by(len.div_ceil(count).max(1))
}
