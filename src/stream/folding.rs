//! Folds and unfolds the records of a whole chunk. `record::repeats` has the format.

use std::mem;

use super::Chunk;
use crate::error::Result;
use crate::memory::ByteBuf;
use crate::record::Record;
use crate::record::repeats::{Unfolder, first_repeat, fold};

impl Chunk {
    /// The first record that has the key of the record before it.
    pub fn first_repeat(&self) -> Option<Record> {
        first_repeat(self.data.padded(), 0..self.data.len())
    }

    /// Folds each section, if all of them then take at most `most` bytes. Returns whether it has.
    pub fn fold(&mut self, scratch: &mut ByteBuf, most: usize) -> Result<bool> {
        if self.first_repeat().is_none() {
            return Ok(false);
        }
        let (mut start, mut sections) = (0, self.sections.clone());
        scratch.reset(4 * self.target());
        for section in &mut sections {
            let records = start..section.end as usize;
            start = records.end;
            fold(self.data.padded(), records, scratch)?;
            section.end = scratch.len() as u32;
        }
        let pays = scratch.len() <= most;
        if pays {
            mem::swap(&mut self.data, scratch);
            self.sections = sections;
        }
        Ok(pays)
    }

    /// Undoes `fold`. Records that are not folded stay as they are.
    pub fn unfold(&mut self, scratch: &mut ByteBuf) -> Result<()> {
        let (mut start, mut unfolder) = (0, Unfolder::default());
        scratch.clear();
        for section in &mut self.sections {
            unfolder.unfold(&self.data[start..section.end as usize], scratch, usize::MAX)?;
            start = mem::replace(&mut section.end, scratch.len() as u32) as usize;
        }
        mem::swap(&mut self.data, scratch);
        Ok(())
    }
}
