//! One reduce task: a merger, whose segments come in Hadoop's format.

use std::ops::Deref;
use std::sync::Arc;

use super::segment::Parser;
use super::stored::StoredBytes;
use super::{Config, Segment, ShuffleConfig, StockShuffle};
use crate::codec::decoder;
use crate::error::Result;
use crate::merger::{MergePoints, Merger};
use crate::stream::Chunk;
use crate::task::{Codec, Combine, Java};

/// Stock writes each record once, compressed, so this keeps a reducer within 1.5 times its bytes.
const RAW_ALLOWANCE: f64 = 1.35;

/// One map's segment, on its way to a reducer.
pub trait SegmentInput {
    /// Fills the start of `bytes`, and returns how much that is: 0 only at the end.
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize>;
}

impl SegmentInput for &mut (dyn SegmentInput + '_) {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize> {
        (**self).read(bytes)
    }
}

pub struct Shuffle {
    merger: Arc<Merger>,
    pub codec: Codec,
    /// A run that is charged this memory leaves room for as many runs as stock merges at once.
    pub share_of_stocks_merge: usize,
}

/// All calls but `fetch` go straight to the merger.
impl Deref for Shuffle {
    type Target = Arc<Merger>;

    fn deref(&self) -> &Arc<Merger> {
        &self.merger
    }
}

impl Shuffle {
    pub fn new(config: &Config, shuffle: &ShuffleConfig, java: Arc<dyn Java>) -> Result<Self> {
        let stock = StockShuffle::new(shuffle, config.merge_factor);
        // A job that has arranged to spare the disk gets no more bytes on it than under stock.
        let spares_disk = config.combine == Combine::Java || stock.limits().kept > 0;
        let settings = config.settings(if spares_disk { 1.0 } else { RAW_ALLOWANCE });
        let merger = Merger::new(&settings, shuffle.maps, Box::new(stock), java)?;
        let share_of_stocks_merge = config.memory / config.merge_factor;
        Ok(Self { merger, codec: config.codec, share_of_stocks_merge })
    }

    /// Reads, checks and stores the segment with the reservation `number`. See `Merger::receive`.
    pub fn fetch(&self, number: u64, segment: Segment, input: &mut dyn SegmentInput) -> Result<()> {
        self.merger.receive(number, segment, |receiver| {
            // Java checks the bytes that it decodes.
            let checked_len = (self.codec != Codec::Java).then_some(segment.stored_len);
            let mut stored = StoredBytes::new(input, checked_len)?;
            let mut parser = Parser::new(decoder(self.codec, &mut stored as _)?, segment.raw_len);
            let mut chunk = Chunk::new(receiver.chunk);
            loop {
                parser.fill(&mut chunk, receiver)?;
                if chunk.is_empty() {
                    drop(parser);
                    return stored.finish();
                }
                receiver.write(&mut chunk)?;
            }
        })
    }
}
