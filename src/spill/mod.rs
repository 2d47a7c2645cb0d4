//! Sorted runs that wait for a merge, on disk or in memory. `frame` has the format.

mod compressed_frame;
mod compression;
mod foreign;
mod frame;
mod held;
mod large;
mod reader;
mod run;
mod store;
mod writer;

pub use foreign::{ForeignBytes, ForeignRecords, ForeignRun};
pub use held::HeldRun;
pub use large::{Expander, LargeValues};
pub use run::Run;
pub use store::{NewSpill, SpillSettings, SpillStore};
