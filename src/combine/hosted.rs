//! Streams each partition through the host's combiner, a section at a time in both directions.

use crate::error::{Error, Result};
use crate::format::{Chunk, Cursor, Record, Sink};
use crate::host::CombineStream;
use crate::monitor::Monitor;
use crate::order::KeyOrder;

/// `admit_to` is the order that will merge the combiner's output, if any will.
pub fn combine_in_host(
    cursor: Cursor<'_>,
    chunk: Chunk,
    sink: &mut dyn Sink,
    admit_to: Option<&KeyOrder>,
    monitor: &Monitor,
) -> Result<()> {
    let admit_to = admit_to.filter(|order| order.stores_sort_keys());
    let mut stream =
        Stream { cursor, partition: 0, lent: false, chunk, sink, admit_to, monitor, broken: false };
    while let Some(partition) = stream.cursor.partition() {
        stream.partition = partition;
        monitor.host().combine(&mut stream)?;
        // The combiner may have stopped reading early.
        while stream.pull()?.is_some() {}
    }
    if stream.chunk.is_empty() { Ok(()) } else { stream.sink.write(&mut stream.chunk) }
}

struct Stream<'a, 'c> {
    cursor: Cursor<'c>,
    partition: u32,
    /// Whether the host has had the cursor's current section.
    lent: bool,
    chunk: Chunk,
    sink: &'a mut dyn Sink,
    admit_to: Option<&'a KeyOrder>,
    monitor: &'a Monitor,
    /// Stays set after an error or a panic, so that a combiner cannot swallow one.
    broken: bool,
}

impl Stream<'_, '_> {
    fn guarded(&mut self, step: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if std::mem::replace(&mut self.broken, true) {
            return Err(Error::Closed);
        }
        step(self)?;
        self.broken = false;
        Ok(())
    }

    fn append(&mut self, records: &[u8]) -> Result<()> {
        let mut sort_key = Vec::new();
        Record::for_each(records, |record| {
            if let Some(order) = self.admit_to {
                order.admit(record.key_in(records), &mut sort_key, self.monitor.host())?;
            }
            self.chunk.data.extend_prefix(&records[record.start..], record.len())?;
            self.chunk.mark(self.partition, 1);
            if self.chunk.is_full() { self.sink.write(&mut self.chunk) } else { Ok(()) }
        })?;
        self.monitor.tick()
    }
}

impl CombineStream for Stream<'_, '_> {
    fn pull(&mut self) -> Result<Option<&[u8]>> {
        self.guarded(|stream| if stream.lent { stream.cursor.skip_section() } else { Ok(()) })?;
        self.lent = self.cursor.partition() == Some(self.partition);
        Ok(self.lent.then(|| self.cursor.rest_of_section()))
    }

    fn push(&mut self, records: &[u8]) -> Result<()> {
        self.guarded(|stream| stream.append(records))
    }
}
