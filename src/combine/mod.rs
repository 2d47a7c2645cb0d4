//! The job's combiner, on sorted records.

mod hosted;
mod sum;

pub use hosted::HostCombine;
pub use sum::Sums;
