//! Holds a declared layout to the job's comparator, on every adjacent pair of the output. A
//! combiner could hide a wrong pair and yet act on it, so its input is checked too.

use std::sync::Arc;

use super::Field;
use crate::error::{Error, Result};
use crate::host::{Comparator, Keys};
use crate::record::Record;
use crate::stream::{Chunk, Sink, Source};

/// Stands before a sink, or after a source.
pub struct LayoutCheck<T> {
    inner: T,
    layout: Arc<Field>,
    comparator: Arc<dyn Comparator>,
    memory: usize,
    partition: u32,
    /// Starts with the last key checked, if it is of the same partition.
    keys: Keys,
    signs: Vec<i32>,
}

impl<T> LayoutCheck<T> {
    pub fn new(
        inner: T,
        (layout, comparator): (Arc<Field>, Arc<dyn Comparator>),
        memory: usize,
    ) -> Self {
        Self {
            inner,
            layout,
            comparator,
            memory,
            partition: 0,
            keys: Keys::default(),
            signs: Vec::new(),
        }
    }

    fn check(&mut self, chunk: &Chunk) -> Result<()> {
        for (partition, records) in chunk.partitions() {
            if std::mem::replace(&mut self.partition, partition) != partition {
                self.keys.clear();
            }
            Record::for_each(records, |record| {
                self.keys.push(record.key_in(records))?;
                if self.keys.is_within(self.memory) { Ok(()) } else { self.check_keys() }
            })?;
            self.check_keys()?;
        }
        Ok(())
    }

    fn check_keys(&mut self) -> Result<()> {
        if self.keys.len() < 2 {
            return Ok(());
        }
        self.signs.resize(self.keys.len() - 1, 0);
        self.comparator.compare_neighbours(&self.keys, &mut self.signs)?;
        for (index, &sign) in self.signs.iter().enumerate().filter(|(_, sign)| **sign >= 0) {
            let (first, second) = (self.keys.get(index), self.keys.get(index + 1));
            if sign > 0 {
                return self.fail(first, second, "the job's comparator puts the second first");
            }
            // Telling equal keys apart would take them out of their collected order.
            if first != second && self.sort_key(first)? != self.sort_key(second)? {
                return self.fail(first, second, "the job's comparator finds them equal");
            }
        }
        self.keys.keep_last();
        Ok(())
    }

    fn sort_key(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        let mut sort_key = Vec::new();
        Ok(self.layout.encode(key, &mut sort_key)?.then_some(sort_key))
    }

    fn fail(&self, first: &[u8], second: &[u8], verdict: &str) -> Result<()> {
        let (first, second) = (self.comparator.describe(first)?, self.comparator.describe(second)?);
        Err(Error::Layout(format!("it puts {first} before {second}, but {verdict}")))
    }
}

impl Sink for LayoutCheck<&mut (dyn Sink + '_)> {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        self.check(chunk)?;
        self.inner.write(chunk)
    }
}

impl Source for LayoutCheck<Box<dyn Source + '_>> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        self.inner.fill(chunk)?;
        self.check(chunk)
    }
}
