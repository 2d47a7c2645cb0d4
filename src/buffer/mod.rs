//! Holds records until they are sorted.
//!
//! A buffer charges each record for everything that sorting it will need, so a sort never takes it
//! past its capacity. Offsets are 31 bits.

pub mod group;
mod intern;
mod policy;
mod probe;
mod staging;
mod store;
mod table;

use group::Log;
use intern::Interner;
pub use policy::Policy;
pub use staging::counts_to_starts;
use store::Store;
pub use store::{SortKeys, StoreParts};

use crate::error::Result;
use crate::host::Host;
use crate::order::KeyOrder;

/// How one filling of a buffer keeps its records.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Plain,
    /// Each distinct key once. The values go to a log.
    Grouped {
        keys_may_tie: bool,
    },
    /// Each distinct key once, with the sum of its values.
    Summed {
        width: usize,
    },
}

pub struct Buffer {
    store: Store,
    interner: Option<Interner>,
    capacity: usize,
    /// The part of the capacity that may be used now. The rest is still another buffer's.
    allowance: usize,
}

impl Buffer {
    pub fn new(capacity: usize, partitions: u32, order: &KeyOrder) -> Result<Self> {
        let store = Store::new(capacity, partitions, order.stores_sort_keys())?;
        Ok(Self { store, interner: None, capacity, allowance: capacity })
    }

    pub fn is_empty(&self) -> bool {
        self.store.is_empty()
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn allow(&mut self, allowance: usize) {
        self.allowance = allowance.min(self.capacity);
    }

    pub fn is_held_back(&self) -> bool {
        self.allowance < self.capacity
    }

    pub fn mode(&self) -> Mode {
        self.interner.as_ref().map_or(Mode::Plain, Interner::mode)
    }

    /// Chooses the mode of an empty buffer.
    pub fn set_mode(&mut self, mode: Mode) -> Result<()> {
        self.interner = None;
        if mode != Mode::Plain {
            // Pages left by an earlier filling would be resident beside the table and the log.
            self.store.remap()?;
            self.interner = Some(Interner::new(mode, self.capacity)?);
        }
        Ok(())
    }

    /// How many records have been added.
    pub fn records(&self) -> usize {
        self.interner.as_ref().map_or(self.store.count(), Interner::records)
    }

    /// How many entries a sort has to order.
    pub fn entries(&self) -> usize {
        self.store.count()
    }

    /// The size of the records as a spill would hold them, at most.
    pub fn spill_size(&self) -> u64 {
        match &self.interner {
            Some(interner) if matches!(interner.mode(), Mode::Grouped { .. }) => {
                interner.bytes_added()
            }
            _ => self.store.len() as u64,
        }
    }

    /// Adds records from the start of `batch` while they fit, and returns how many bytes it took.
    pub fn add(&mut self, batch: &[u8], order: &KeyOrder, host: &dyn Host) -> Result<usize> {
        match &mut self.interner {
            Some(interner) => interner.add(batch, &mut self.store, self.allowance, order, host),
            None => self.store.add(batch, self.allowance, order, host),
        }
    }

    /// Ends the filling, and gives the sort the records and the log of a grouped buffer.
    pub fn seal(&mut self) -> (StoreParts<'_>, Option<Log<'_>>) {
        (self.store.parts(), self.interner.as_mut().and_then(Interner::seal))
    }

    /// Empties the buffer, and gives back its memory beyond `capacity`.
    pub fn recycle(&mut self, capacity: usize) {
        self.store.clear(capacity);
        self.interner = None;
        (self.capacity, self.allowance) = (capacity, capacity);
    }
}
