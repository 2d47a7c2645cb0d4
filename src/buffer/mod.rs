//! Holds records until they are sorted.
//!
//! A buffer charges each record for everything that sorting it will need, so a sort never takes it
//! past its allowance. Offsets are 31 bits.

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
pub use store::{SortKeyPlace, StoreParts};

use crate::error::Result;
use crate::order::{KeyOrder, Method};
use crate::record::batch::PARTITION_SIZE;
use crate::task::Reservation;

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
    /// How this filling is to be sorted.
    method: Method,
    /// The size that it usually reaches, which decides on huge pages.
    usual_size: usize,
    allowance: usize,
    memory: Reservation,
    /// The size of the records as their batches had them.
    bytes_added: usize,
}

impl Buffer {
    /// It takes no record until it has an allowance.
    pub fn new(
        usual_size: usize,
        partitions: u32,
        order: &KeyOrder,
        memory: Reservation,
    ) -> Result<Self> {
        let (store, method) = (Store::new(usual_size, partitions)?, order.method());
        Ok(Self { store, interner: None, method, usual_size, allowance: 0, memory, bytes_added: 0 })
    }

    /// The task's order as it was when the first record came, or Java's if a key has not fitted that.
    pub fn method(&self) -> &Method {
        &self.method
    }

    pub fn is_empty(&self) -> bool {
        self.store.is_empty()
    }

    /// The memory that the records take, with all that sorting them will need.
    pub fn used(&self) -> usize {
        self.interner.as_ref().map_or(self.store.used(), |interner| interner.used(&self.store))
    }

    /// How much of `memory` the buffer can fill.
    pub fn usable(&self, memory: usize) -> usize {
        self.store.usable(memory)
    }

    /// Sets the memory that the buffer may take, and gives back what it has beyond that.
    pub fn allow(&mut self, memory: usize) -> Result<()> {
        self.allowance = self.usable(memory);
        self.store.trim(self.allowance)?;
        self.memory.resize(self.allowance.max(self.used()))
    }

    pub fn bytes_added(&self) -> usize {
        self.bytes_added
    }

    pub fn mode(&self) -> Mode {
        self.interner.as_ref().map_or(Mode::Plain, Interner::mode)
    }

    /// Chooses the mode of an empty buffer.
    pub fn set_mode(&mut self, mode: Mode) -> Result<()> {
        self.interner = None;
        if mode != Mode::Plain {
            // Pages left by an earlier filling would be resident beside the table and the log.
            self.store.remap(self.usual_size)?;
            self.interner = Some(Interner::new(mode, self.usual_size)?);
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
        match self.mode() {
            Mode::Summed { .. } => self.store.len() as u64,
            _ => (self.bytes_added - PARTITION_SIZE * self.records()) as u64,
        }
    }

    /// Adds records from the start of `batch` while they fit, and returns how many bytes it took.
    pub fn add(&mut self, batch: &[u8], order: &KeyOrder) -> Result<usize> {
        if self.is_empty() {
            self.method = order.method();
            self.store.fill_under(&self.method);
        }
        let taken = match &mut self.interner {
            Some(interner) => interner.add(batch, &mut self.store, self.allowance),
            None => self.store.add(batch, self.allowance),
        }?;
        // Under a guess such a key keeps what fits, and the check decides.
        if self.store.has_misfit() && !order.is_guess() {
            self.method = Method::Java;
            order.leave_known_order()?;
        }
        self.bytes_added += taken;
        Ok(taken)
    }

    /// Ends the filling, and gives the sort the records and the log of a grouped buffer.
    pub fn seal(&mut self) -> Result<(StoreParts<'_>, Option<Log<'_>>)> {
        let spare = self.interner.as_ref().map_or(0, Interner::sorted_log);
        let log = self.interner.as_mut().and_then(Interner::seal);
        Ok((self.store.parts(spare)?, log))
    }

    /// Empties the buffer, and gives back its memory beyond `memory`.
    pub fn recycle(&mut self, memory: usize) -> Result<()> {
        self.store.clear();
        (self.interner, self.bytes_added) = (None, 0);
        self.allow(memory)
    }
}
