//! The job's combiner, on sorted records.

mod hosted;
mod sum;

pub use hosted::combine_in_host;
pub use sum::Sums;
