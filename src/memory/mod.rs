//! Memory whose allocation fails with an error, where `Vec` would abort the JVM.

mod byte_buf;
mod compare;
mod copy;
mod fallible;
mod prefetch;
mod region;
mod storage;
mod vacate;

pub use byte_buf::ByteBuf;
pub use compare::common_prefix;
pub use copy::{SHORT, copy_exact, copy_short, push_array, push_first, window};
pub use fallible::{append, reserve, zeroed};
pub use prefetch::{prefetch, prefetch_stream};
pub use region::Region;
pub use vacate::{trim_allocator, vacate};
