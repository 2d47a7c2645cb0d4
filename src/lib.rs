//! The native half of Spillway, a map-output collector and a reduce-side merge for Hadoop
//! MapReduce and Tez. `docs/architecture.md` has the layers.
//!
//! The crate offers no Rust API: its one caller is the Java shim, through `bridge`.

mod bridge;
mod buffer;
mod codec;
mod combine;
mod error;
mod file;
mod mapreduce;
mod memory;
mod merge;
mod merger;
mod order;
mod record;
mod runs;
mod sort;
mod sorter;
mod spill;
mod stream;
mod task;
mod tez;

/// What the tests reach.
#[doc(hidden)]
pub mod testing {
    pub use crate::codec::Filter;
    pub use crate::error::{Error, Result};
    pub use crate::file::OwnedPath;
    pub use crate::mapreduce::{
        Cipher, Collector, Config, Dialect, FilterKind, OutputFile, OutputServices, Segment,
        SegmentInput, Shuffle, ShuffleConfig, StockShuffle,
    };
    pub use crate::memory::ByteBuf;
    pub use crate::merger::{Budget as MergerBudget, HeldMerge, Place, Schedule, Usage};
    pub use crate::order::{Field, FlatKey};
    pub use crate::runs::MergeLimits;
    pub use crate::sorter::{Budget, FullBuffer, SpillPoint, Step, next_step};
    pub use crate::task::{
        Account, Answer, Codec, Combine, CombineStream, Combiner, Comparator, Disks, Heap, Holding,
        Keys, OrderSource, Piece, Pipe, Progress, Threads, Work, Worker, Workers,
    };
    pub use crate::tez::{Input as TezInput, SegmentFile, dialect as tez_dialect};
}
