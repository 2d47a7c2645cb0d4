//! Merges sorted sources into one. Of equal keys, the earlier source's come first.

mod code;
mod hosted;
mod input;
mod native;
mod plan;

pub use input::INPUT_MEMORY;
use input::SortKeys;
pub use plan::MergeLimits;

use crate::format::{Cursor, Source};
use crate::monitor::Monitor;
use crate::order::Method;

pub fn merge<'a>(
    cursors: Vec<Cursor<'a>>,
    method: Method<'a>,
    host_memory: usize,
    monitor: &'a Monitor,
) -> Box<dyn Source + 'a> {
    match method {
        Method::Direct(direct) => {
            Box::new(native::NativeMerge::new(cursors, SortKeys::InKey(direct), monitor))
        }
        Method::Encoded(field) => {
            Box::new(native::NativeMerge::new(cursors, SortKeys::Encoded(field), monitor))
        }
        Method::Host => Box::new(hosted::HostMerge::new(cursors, host_memory, monitor)),
    }
}
