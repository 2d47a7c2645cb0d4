//! Memory whose allocation fails with an error, where `Vec` would abort the JVM.

mod block;
mod prefetch;
mod region;

pub use block::{Block, copy_exact, copy_short, reserve, window, zeroed};
pub use prefetch::{prefetch, prefetch_stream};
pub use region::Region;
