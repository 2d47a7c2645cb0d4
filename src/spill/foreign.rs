//! A run that the framework has stored, in its own format. It is read where it lies.

use std::sync::Arc;

use super::LargeValues;
use crate::error::Result;
use crate::stream::Source;

pub trait ForeignRecords: Send + Sync {
    /// A reader from the first record on, which takes the memory of one `chunk`. Large values get stubs,
    /// and go to `large_values`; without that they are left out.
    fn open(
        self: Arc<Self>,
        chunk: usize,
        large_values: Option<Arc<LargeValues>>,
    ) -> Result<Box<dyn Source>>;
}

/// The bytes of such a run, where no codec lies between them and its records.
pub trait ForeignBytes: Send + Sync {
    fn read_at(&self, at: u64, bytes: &mut [u8]) -> Result<()>;

    fn is_in_heap(&self) -> bool;
}

pub struct ForeignRun {
    pub records: Arc<dyn ForeignRecords>,
    pub chunk: usize,
    pub stored_size: u64,
    /// These two are estimates until the run has been examined.
    pub raw_size: u64,
    pub largest_chunk: usize,
    pub is_examined: bool,
    /// What its decoder is charged in a merge, if that is more than its chunks are.
    pub decoder_memory: usize,
}
