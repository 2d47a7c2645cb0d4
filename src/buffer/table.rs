//! An open-addressing table from a key's hash to its offset in the store.
//!
//! A slot is `hash << 32 | offset`, or 0 if free. The hash's top bits are its home, so growing
//! reads no key and writes in order.

use crate::error::Result;
use crate::memory::{Region, prefetch};

const FIRST_BITS: u32 = 11;

pub struct Table {
    region: Region,
    bits: u32,
}

impl Table {
    pub fn new() -> Result<Self> {
        Self::with_bits(FIRST_BITS)
    }

    fn with_bits(bits: u32) -> Result<Self> {
        let mut region = Region::dense(size_of::<u64>() << bits)?;
        // A page that is read before it is written faults twice, and stalls the other cores.
        region.fill(0);
        Ok(Self { region, bits })
    }

    pub fn slot_count(&self) -> usize {
        1 << self.bits
    }

    pub fn memory(&self) -> usize {
        size_of::<u64>() << self.bits
    }

    #[inline(always)]
    fn slots(&self) -> &[u64] {
        bytemuck::cast_slice(&self.region)
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        (hash >> (32 - self.bits)) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        prefetch(self.slots(), self.home(hash));
    }

    /// The offset in the home slot of `hash`: the one it is looking for, more often than not.
    #[inline(always)]
    pub fn likely_offset(&self, hash: u32) -> usize {
        self.slots()[self.home(hash)] as u32 as usize
    }

    /// The first match among the offsets stored under `hash`, or else the free slot for it.
    #[inline(always)]
    pub fn find<T>(&self, hash: u32, matches: impl Fn(usize) -> Option<T>) -> Lookup<T> {
        let (slots, mut index) = (self.slots(), self.home(hash));
        loop {
            let slot = slots[index];
            if (slot >> 32) as u32 == hash
                && slot != 0
                && let Some(found) = matches(slot as u32 as usize)
            {
                return Lookup::Found(found);
            }
            if slot == 0 {
                return Lookup::Free(index);
            }
            index = (index + 1) & (self.slot_count() - 1);
        }
    }

    /// `offset` is never 0, and the caller leaves some slots free.
    pub fn insert(&mut self, free: usize, hash: u32, offset: usize) {
        bytemuck::cast_slice_mut(&mut self.region)[free] = u64::from(hash) << 32 | offset as u64;
    }

    pub fn grow(&mut self) -> Result<()> {
        let mut grown = Self::with_bits(self.bits + 1)?;
        for &slot in self.slots().iter().filter(|&&slot| slot != 0) {
            let hash = (slot >> 32) as u32;
            if let Lookup::Free(free) = grown.find(hash, |_| None::<()>) {
                grown.insert(free, hash, slot as u32 as usize);
            }
        }
        *self = grown;
        Ok(())
    }
}

pub enum Lookup<T> {
    Found(T),
    Free(usize),
}
