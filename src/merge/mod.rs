//! Merges sorted sources into one. Of equal keys, the earlier source's come first.

mod hosted;
mod native;
mod plan;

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
        Method::Direct(direct) => Box::new(native::NativeMerge::new(cursors, direct, monitor)),
        Method::Encoded(field) => Box::new(native::NativeMerge::new(cursors, field, monitor)),
        Method::Host => Box::new(hosted::HostMerge::new(cursors, host_memory, monitor)),
    }
}
