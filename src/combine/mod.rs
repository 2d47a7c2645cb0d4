//! The job's combiner, on sorted records.

mod java;
mod sum;

pub use java::JavaCombine;
pub use sum::Sums;
