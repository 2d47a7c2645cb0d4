//! A large record's way into a round: its key is stored with a stub, and its value waits apart.

use super::Filling;
use crate::error::Result;
use crate::memory::ByteBuf;
use crate::sorter::{LargeRecord, SpillPoint};
use crate::task::{HeldBytes, Holding};

impl Filling {
    /// Empty storage for a large record: that of the last one, whose pages are resident already.
    pub fn large_record(&mut self) -> Result<LargeRecord> {
        let Some(job) = self.large_value.take() else { return LargeRecord::new(&self.context) };
        let mut record = job.result()?;
        record.bytes.clear();
        Ok(record)
    }

    pub(super) fn await_large_value(&mut self) -> Result<()> {
        self.large_value.take().map_or(Ok(()), |job| job.result().map(drop))
    }

    pub fn store_large(
        &mut self,
        partition: u32,
        mut record: LargeRecord,
        key_len: usize,
    ) -> Result<()> {
        let (context, size) = (self.context.clone(), record.bytes.len());
        let large_values = &context.store.large_values;
        self.await_large_value()?;
        // The key is copied as it is framed, and again as it is spilled.
        let copies = context.reserve(2 * key_len)?;
        let mut batch = ByteBuf::default();
        batch.extend(&partition.to_le_bytes())?;
        let Some(number) = large_values.frame(&record.bytes, key_len, &mut batch)? else {
            drop(record);
            return self.store(&batch, &mut 0, &|| Ok(()));
        };
        self.count(&batch, size.saturating_sub(batch.len()))?;
        // No value is written before its combiner has seen it, so it needs a round that may hold it.
        if context.has_java_combiner()
            && self.spill_point == SpillPoint::Allowed
            && !self.is_round_empty()
        {
            self.spill_point = SpillPoint::Required;
        }
        self.store(&batch, &mut 0, &|| Ok(()))?;
        drop((batch, copies));

        if self.make_room_for_value(size)? {
            let value = if context.budget.loan == 0 {
                let LargeRecord { bytes, memory } = record;
                return self.hold_value(number, HeldBytes::of(bytes, key_len, memory), size);
            } else {
                context.store.task.account.room(Holding::Heap, size - key_len)?
            };
            if let Some(mut value) = value {
                value.push(&record.bytes[key_len..])?;
                return self.hold_value(number, value, size);
            }
        }
        let large_values = large_values.clone();
        let write =
            move || large_values.spill(number, &mut record.bytes[key_len..]).map(|()| record);
        if context.settings.beside_heap.is_some() {
            // The mapper must find the heap that covers the record free again.
            return write().map(drop);
        }
        self.large_value = Some(context.store.task.workers.offer(write)?);
        Ok(())
    }

    /// Returns whether a value of `size` bytes should wait in memory.
    fn make_room_for_value(&mut self, size: usize) -> Result<bool> {
        let (used, memory) = match self.context.budget.loan {
            0 => (self.buffer.used() + self.round.held, self.context.budget.working),
            loan => (self.round.held + size, loan),
        };
        let holds = self.spill_point == SpillPoint::NotYet && used <= memory;
        if holds && used + size + self.spilling().unwrap_or(0) > memory {
            self.await_spill(&|| Ok(()))?;
        }
        Ok(holds)
    }

    fn hold_value(&mut self, number: u64, value: HeldBytes, size: usize) -> Result<()> {
        self.context.store.large_values.hold(number, value)?;
        self.round.add_large_value(number, size);
        self.set_limit(self.limit)
    }
}
