//! Sorted runs that wait for a merge, on disk or in memory. `docs/architecture.md` draws the format.

mod compressed_frame;
mod compression;
mod deleter;
mod detached;
mod file_sizes;
mod frame;
mod held;
mod large;
mod reader;
mod run;
mod store;
mod writer;

pub use detached::DetachedFile;
pub use held::HeldRun;
pub use large::{Expander, LargeValues};
pub use run::{Run, Spill};
pub use store::{SpillSettings, SpillStore};
