//! All that is particular to Hadoop MapReduce: the IFile format and its index, their encryption, and the
//! points at which stock spills and merges. The engine below knows none of it.

mod cipher;
mod collector;
mod config;
mod folding;
mod merge_points;
mod output;
mod segment;
mod shuffle;
mod spill_points;
mod stored;

pub use collector::{Collector, FilterKind, OutputFile, OutputServices};
pub use config::{Cipher, Config, Dialect, ShuffleConfig};
pub use merge_points::StockShuffle;
pub use segment::LARGE_VALUE;
pub use shuffle::{SegmentInput, Shuffle};
pub use stored::StoredBytes;

pub use crate::merger::Segment;

/// What ends the records of a segment: two lengths of -1.
pub const END_MARK: [u8; 2] = [0xff; 2];
/// A CRC32 of the segment's stored bytes follows them.
const CHECKSUM_SIZE: usize = size_of::<u32>();
