//! The one account of a task's memory. Every holder has a reservation, which it grows, shrinks and drops.
//!
//! A reservation is never refused: a schedule asks the account what is in use, and spills or waits
//! before that passes its budget. Only large records pass it. In a container the account then covers
//! the excess with pieces of the heap, whose pages it gives back.

use std::sync::{Arc, Mutex};

use super::loan::{Cover, Loan};
use super::{Heap, HeldBytes, lock};
use crate::error::Result;

/// What memory is reserved for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holding {
    /// Buffers, the readers of a merge, queues and scratch.
    Work,
    /// Sorted records and large values that wait for a merge, in native memory or in the heap.
    Native,
    Heap,
}

pub struct Account {
    /// In a container, the native memory that needs no cover.
    beside_heap: Option<usize>,
    loan: Arc<Loan>,
    reserved: Mutex<[usize; 3]>,
    cover: Mutex<Cover>,
}

pub struct Reservation {
    account: Arc<Account>,
    holding: Holding,
    size: usize,
}

impl Account {
    pub(super) fn new(beside_heap: Option<usize>, kept: usize, heap: Arc<dyn Heap>) -> Arc<Self> {
        let (reserved, cover) = Default::default();
        Arc::new(Self { beside_heap, loan: Loan::new(heap, kept), reserved, cover })
    }

    pub fn reserved(&self, holding: Holding) -> usize {
        lock(&self.reserved)[holding as usize]
    }

    pub fn total(&self) -> usize {
        lock(&self.reserved).iter().sum()
    }

    pub fn reserve(self: &Arc<Self>, holding: Holding, size: usize) -> Result<Reservation> {
        let mut reservation = Reservation { account: self.clone(), holding, size: 0 };
        reservation.resize(size).map(|()| reservation)
    }

    /// Room for `size` bytes in native memory or in the heap, or `None` if the heap cannot spare it.
    pub fn room(self: &Arc<Self>, holding: Holding, size: usize) -> Result<Option<HeldBytes>> {
        self.reserve(holding, size)?.into_room(size)
    }

    /// From here on, each piece of the heap goes back as soon as it is out of use.
    pub fn stop_keeping(&self) {
        self.loan.stop_keeping();
    }

    /// How much of the native memory lies beyond what a container has beside the heap.
    fn excess(&self) -> usize {
        let native = self.reserved(Holding::Work) + self.reserved(Holding::Native);
        native.saturating_sub(self.beside_heap.unwrap_or(usize::MAX))
    }
}

impl Reservation {
    pub fn resize(&mut self, size: usize) -> Result<()> {
        if size <= self.size {
            self.shrink_to(size);
            return Ok(());
        }
        let account = &self.account;
        lock(&account.reserved)[self.holding as usize] += size - self.size;
        self.size = size;
        let mut cover = lock(&account.cover);
        account.loan.cover(account.excess(), &mut cover)
    }

    pub fn shrink_to(&mut self, size: usize) {
        let (account, size) = (&self.account, size.min(self.size));
        lock(&account.reserved)[self.holding as usize] -= self.size - size;
        self.size = size;
        if self.holding != Holding::Heap {
            lock(&account.cover).shrink_to(account.excess());
        }
    }

    /// Takes the memory for `size` of the bytes that are reserved.
    pub fn into_room(self, size: usize) -> Result<Option<HeldBytes>> {
        if self.holding != Holding::Heap {
            return HeldBytes::native(size, self).map(Some);
        }
        Ok(self.account.loan.lease(size)?.map(|room| HeldBytes::in_heap(room, self)))
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn split_off(&mut self, size: usize) -> Self {
        let size = size.min(self.size);
        self.size -= size;
        Self { account: self.account.clone(), holding: self.holding, size }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}
