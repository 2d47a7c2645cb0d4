//! How sorted records move: a chunk at a time, from a source to a sink.

mod chunk;
mod compressing;
mod cursor;
mod folding;
mod piped;

pub use chunk::{Chunk, ReceivedBlock};
pub use compressing::compress_ahead;
pub use cursor::Cursor;
pub use folding::Folder;
pub use piped::{WORTH_SHARING, read_ahead, write_behind};

use crate::error::Result;

pub trait Source: Send {
    /// Appends the next records to an empty chunk. It stays empty once the source has ended.
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()>;
}

pub trait Sink: Send {
    /// Takes the records, and leaves the chunk empty.
    fn write(&mut self, chunk: &mut Chunk) -> Result<()>;
}

/// Moves all of `source` into `sink`, in chunks of `chunk_size`.
pub fn drain(source: &mut dyn Source, sink: &mut dyn Sink, chunk_size: usize) -> Result<()> {
    let mut chunk = Chunk::new(chunk_size);
    loop {
        source.fill(&mut chunk)?;
        if chunk.is_empty() {
            return Ok(());
        }
        sink.write(&mut chunk)?;
    }
}
