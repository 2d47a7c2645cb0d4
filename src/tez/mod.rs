//! What is particular to Tez. Its sorter and merge descend from MapReduce's, so it takes their settings,
//! their index and their spill and merge points. Its segments differ, and its fetchers store them.

mod input;
mod segment;

pub use input::{Input, SegmentFile};

use crate::mapreduce::Dialect;
use crate::task::Codec;

/// A segment starts with these bytes, and one that says whether it is compressed. No checksum covers them.
const MAGIC: [u8; 3] = *b"TIF";
const HEADER_SIZE: usize = MAGIC.len() + 1;

/// Tez's variant of IFile. A job that tells of empty partitions in its events `omits_empty` segments.
pub fn dialect(codec: Codec, omits_empty: bool) -> Dialect {
    let header = [&MAGIC[..], &[u8::from(codec != Codec::None)]].concat();
    Dialect { header, omits_empty, folds_keys: true }
}
