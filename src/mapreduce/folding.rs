//! Folds repeated keys on their way to an output whose format allows that.

use crate::error::Result;
use crate::memory::ByteBuf;
use crate::stream::{Chunk, Sink};
use crate::task::{Comparator, Keys};

pub struct Folding<'a> {
    sink: &'a mut dyn Sink,
    /// A reader takes folded keys for equal without asking the comparator. So one that is not known is
    /// asked here, once: a job may have it call no keys equal, to make each record a group of its own.
    unasked: Option<&'a dyn Comparator>,
    folds: bool,
    scratch: ByteBuf,
}

impl<'a> Folding<'a> {
    pub fn new(sink: &'a mut dyn Sink, folds: bool, unasked: Option<&'a dyn Comparator>) -> Self {
        Self { sink, unasked, folds, scratch: ByteBuf::default() }
    }

    fn fold(&mut self, chunk: &mut Chunk) -> Result<()> {
        if let Some(comparator) = self.unasked {
            let Some(record) = chunk.first_repeat() else { return Ok(()) };
            let (mut keys, mut sign) = (Keys::default(), [0]);
            (0..2).try_for_each(|_| keys.push(record.key_in(&chunk.data)))?;
            comparator.compare_neighbours(&keys, &mut sign)?;
            (self.unasked, self.folds) = (None, sign == [0]);
        }
        if self.folds {
            chunk.fold(&mut self.scratch, usize::MAX)?;
        }
        Ok(())
    }
}

impl Sink for Folding<'_> {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        if self.folds && !chunk.is_part_of_value {
            self.fold(chunk)?;
        }
        self.sink.write(chunk)
    }
}
