//! Bytes in memory and on disk. `docs/architecture.md` draws the formats.

pub mod batch;
mod chunk;
mod file;
mod output;
mod pipeline;
mod record;
mod spill;
mod spill_reader;
mod spill_writer;
pub mod vint;

pub use chunk::{Chunk, Cursor, Sink, Source};
pub use file::TaskFile;
pub use output::OutputWriter;
pub use pipeline::write_in_background;
pub use record::Record;
pub use spill::{Run, SpillFormat};
pub use spill_reader::SpillReader;
pub use spill_writer::SpillWriter;
