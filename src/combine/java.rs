//! Streams each partition through the job's combiner, a section at a time in both directions.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::memory::ByteBuf;
use crate::order::KeyOrder;
use crate::record::Record;
use crate::spill::{Expander, LargeValues};
use crate::stream::{Chunk, Cursor, Sink, Source};
use crate::task::HeldBytes;
use crate::task::Monitor;
use crate::task::{CombineStream, Combiner, Phase};

#[derive(Clone, Copy)]
pub struct JavaCombine<'a> {
    pub combiner: &'a dyn Combiner,
    /// The order that will merge the combiner's output, if it goes to a spill.
    pub merged_by: Option<&'a KeyOrder>,
    pub large_values: &'a Arc<LargeValues>,
    pub chunk: usize,
    pub monitor: &'a Monitor,
}

impl JavaCombine<'_> {
    pub fn run(self, source: Box<dyn Source + '_>, sink: &mut dyn Sink) -> Result<()> {
        let _timer = self.monitor.time(Phase::Combining);
        let Self { combiner, merged_by, large_values, chunk, monitor } = self;
        let cursor = Cursor::new(Box::new(Expander::new(source, large_values)), chunk)?;
        let (chunk, partition, lent, broken) = (Chunk::new(chunk), 0, false, false);
        let mut stream = Exchange {
            cursor,
            partition,
            lent,
            chunk,
            sink,
            merged_by,
            large_values,
            monitor,
            broken,
        };
        while let Some(partition) = stream.cursor.partition() {
            stream.partition = partition;
            combiner.combine(&mut stream)?;
            // The combiner may have stopped reading early.
            while stream.pull()?.is_some() {}
        }
        if stream.chunk.is_empty() { Ok(()) } else { stream.sink.write(&mut stream.chunk) }
    }
}

struct Exchange<'a, 'c> {
    cursor: Cursor<'c>,
    partition: u32,
    /// Whether Java has had the cursor's current section.
    lent: bool,
    chunk: Chunk,
    sink: &'a mut dyn Sink,
    merged_by: Option<&'a KeyOrder>,
    large_values: &'a Arc<LargeValues>,
    monitor: &'a Monitor,
    /// Stays set after an error or a panic, so that a combiner cannot swallow one.
    broken: bool,
}

impl Exchange<'_, '_> {
    fn guarded(&mut self, step: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if std::mem::replace(&mut self.broken, true) {
            return Err(Error::Closed);
        }
        step(self)?;
        self.broken = false;
        Ok(())
    }

    fn append(&mut self, records: &[u8]) -> Result<()> {
        let (admitted_to, mut sort_key) =
            (self.merged_by.filter(|order| order.screens_keys()), Vec::new());
        Record::for_each(records, |record| {
            if let Some(order) = admitted_to {
                sort_key.clear();
                order.admit(records, record, &mut sort_key)?;
            }
            self.chunk.data.extend_prefix(&records[record.start..], record.len())?;
            self.chunk.mark(self.partition, 1);
            if self.chunk.is_full() { self.sink.write(&mut self.chunk) } else { Ok(()) }
        })?;
        self.monitor.tick()
    }

    fn append_large(&mut self, mut record: ByteBuf, key_len: usize) -> Result<()> {
        let mut framed = ByteBuf::default();
        match self.large_values.frame(&record, key_len, &mut framed)? {
            Some(number) if self.merged_by.is_some() => {
                self.large_values.spill(number, &mut record[key_len..])?
            }
            Some(number) => {
                let memory = self.large_values.reserve(record.len())?;
                self.large_values.hold(number, HeldBytes::of(record, key_len, memory))?
            }
            None => drop(record),
        }
        self.append(&framed)?;
        // On its way to the output, the value leaves memory with this chunk.
        if self.chunk.is_empty() || self.merged_by.is_some() {
            Ok(())
        } else {
            self.sink.write(&mut self.chunk)
        }
    }
}

impl CombineStream for Exchange<'_, '_> {
    fn pull(&mut self) -> Result<Option<&[u8]>> {
        self.guarded(|stream| if stream.lent { stream.cursor.skip_section() } else { Ok(()) })?;
        self.lent = self.cursor.partition() == Some(self.partition);
        Ok(self.lent.then(|| self.cursor.rest_of_section()))
    }

    fn push(&mut self, records: &[u8]) -> Result<()> {
        self.guarded(|stream| stream.append(records))
    }

    fn push_large(&mut self, record: ByteBuf, key_len: usize) -> Result<()> {
        self.guarded(|stream| stream.append_large(record, key_len))
    }
}
