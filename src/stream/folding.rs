//! Folds and unfolds a stream of records a chunk at a time. `record::repeats` has the format.

use std::mem;

use super::Chunk;
use crate::error::Result;
use crate::memory::ByteBuf;
use crate::record::repeats::{Found, Unfolder, find_repeat, fold};

/// It must see each chunk of a stream, since a key's records may go on in the next.
#[derive(Default)]
pub struct Folder {
    /// The last chunk's last key, or none, and its partition.
    key: ByteBuf,
    partition: u32,
    scratch: ByteBuf,
}

impl Folder {
    /// Folds the chunk if it then takes at most `most` bytes, and returns whether it has. It first shows
    /// `is_allowed` a key that repeats.
    pub fn fold(
        &mut self,
        chunk: &mut Chunk,
        most: usize,
        is_allowed: impl FnOnce(&[u8]) -> Result<bool>,
    ) -> Result<bool> {
        let (Some(first), Some(end)) = (chunk.sections.first(), chunk.sections.last()) else {
            return Ok(false);
        };
        let mut key_before = if first.partition == self.partition { &self.key[..] } else { &[] };
        let (bytes, mut sections, mut last) = (chunk.data.padded(), Vec::new(), None);
        match find_repeat(bytes, 0..chunk.data.len(), key_before) {
            Found::Last(record) => last = record,
            Found::Repeat(record) if is_allowed(record.key_in(bytes))? => {
                self.scratch.reset(4 * chunk.target());
                sections.clone_from(&chunk.sections);
                let mut start = 0;
                for section in &mut sections {
                    let records = mem::replace(&mut start, section.end as usize)..start;
                    last = fold(bytes, records, mem::take(&mut key_before), &mut self.scratch)?;
                    section.end = self.scratch.len() as u32;
                }
            }
            Found::Repeat(_) => {}
        }
        self.partition = end.partition;
        self.key.reset(chunk.target());
        self.key.extend(last.map_or(&[], |last| last.key_in(bytes)))?;

        let pays = !sections.is_empty() && self.scratch.len() <= most;
        if pays {
            mem::swap(&mut chunk.data, &mut self.scratch);
            chunk.sections = sections;
        }
        Ok(pays)
    }
}

impl Chunk {
    /// Undoes a `Folder`'s work. The `unfolder` must see each chunk of the stream, folded or not.
    pub fn unfold(&mut self, unfolder: &mut Unfolder, scratch: &mut ByteBuf) -> Result<()> {
        let mut start = 0;
        scratch.clear();
        for section in &mut self.sections {
            unfolder.unfold(&self.data[start..section.end as usize], scratch, usize::MAX)?;
            start = mem::replace(&mut section.end, scratch.len() as u32) as usize;
        }
        mem::swap(&mut self.data, scratch);
        Ok(())
    }
}
