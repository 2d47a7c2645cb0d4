//! The native half of Spillway, a map-output collector and a reduce-side merge for Hadoop
//! MapReduce.
//!
//! The crate offers no Rust API: its one caller is the Java shim, through `bridge`.

mod bridge;
mod buffer;
mod codec;
mod collector;
mod combine;
mod config;
mod error;
mod file;
mod host;
mod loan;
mod memory;
mod merge;
mod monitor;
mod order;
mod output;
mod record;
mod shuffle;
mod sort;
mod spill;
mod stream;
mod wait;

/// What the tests reach.
#[doc(hidden)]
pub mod testing {
    pub use crate::codec::DECOMPRESSED_FOR_READER;
    pub use crate::collector::{Budget, Collector};
    pub use crate::config::{Cipher, Codec, Combine, Config, OrderSource, ShuffleConfig};
    pub use crate::error::{Error, Result};
    pub use crate::host::{
        Answer, CombineStream, Combiner, Comparator, Disks, FileKind, Filter, FilterKind, Filters,
        Heap, Host, Keys, Piece, Progress, SegmentInput, Work,
    };
    pub use crate::memory::ByteBuf;
    pub use crate::merge::MergeLimits;
    pub use crate::order::{Field, FlatKey};
    pub use crate::shuffle::{
        Budget as ShuffleBudget, HeldMerge, Place, ReadAhead, Schedule, Segment, Shuffle,
    };
    pub use crate::stream::{COMPRESSED_FOR_WRITER, Chunk, Source};
}
