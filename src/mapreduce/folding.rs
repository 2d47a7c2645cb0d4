//! Folds repeated keys on their way to an output whose format allows that.

use crate::error::Result;
use crate::stream::{Chunk, Folder, Sink};
use crate::task::{Comparator, Keys};

pub struct Folding<'a> {
    sink: &'a mut dyn Sink,
    /// A reader takes folded keys for equal without asking the comparator. So one that is not known is
    /// asked here, once: a job may have it call no keys equal, to make each record a group of its own.
    unasked: Option<&'a dyn Comparator>,
    folds: bool,
    folder: Folder,
}

impl<'a> Folding<'a> {
    pub fn new(sink: &'a mut dyn Sink, folds: bool, unasked: Option<&'a dyn Comparator>) -> Self {
        Self { sink, unasked, folds, folder: Folder::default() }
    }
}

impl Sink for Folding<'_> {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        if self.folds && !chunk.is_part_of_value {
            self.folder.fold(chunk, usize::MAX, |key| {
                if let Some(comparator) = self.unasked.take() {
                    self.folds = equals_itself(comparator, key)?;
                }
                Ok(self.folds)
            })?;
        }
        self.sink.write(chunk)
    }
}

fn equals_itself(comparator: &dyn Comparator, key: &[u8]) -> Result<bool> {
    let (mut keys, mut sign) = (Keys::default(), [0]);
    (0..2).try_for_each(|_| keys.push(key))?;
    comparator.compare_neighbours(&keys, &mut sign).map(|()| sign == [0])
}
