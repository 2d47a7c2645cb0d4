//! Decompresses Snappy's blocks on any free thread, since that is most of a fetcher's work.

use std::collections::VecDeque;
use std::{io, mem};

use super::RawCodec;
use super::stored_blocks::{Block, StoredBlocks};
use crate::task::{Codec, Job, Workers};

/// Blocks are read ahead up to this size and this number. A few small blocks would be used up in the
/// time that it takes to wake a thread.
const BYTES_AHEAD: usize = 2 << 20;
const MOST_BLOCKS: usize = 32;
/// Too few blocks of a larger buffer than Hadoop's default would fit that size.
const LARGEST_BUFFER: usize = 256 << 10;

pub struct DecodeAhead {
    workers: Workers,
    /// In the order of the stream.
    queue: VecDeque<Job<io::Result<Block>>>,
    /// The most blocks in the queue. It never grows, since a block keeps its memory when it is reused.
    depth: usize,
    spare: Vec<Block>,
}

impl DecodeAhead {
    /// `None` if the reader must do without. An LZ4 block does not state its raw length, on which the
    /// framing of the next one depends.
    pub fn new(codec: &RawCodec, reader_buffer: usize, workers: &Workers) -> Option<Self> {
        let (queue, spare) = Default::default();
        (matches!(codec, RawCodec::Snappy(_)) && reader_buffer <= LARGEST_BUFFER).then(|| Self {
            workers: workers.clone(),
            queue,
            depth: MOST_BLOCKS,
            spare,
        })
    }

    /// Exchanges `current` for the next block, which is empty at the end of the stream.
    pub fn next(&mut self, stored: &mut StoredBlocks<'_>, current: &mut Block) -> io::Result<()> {
        if self.queue.len() <= self.depth / 2 {
            while self.queue.len() < self.depth && self.read_block(stored)? {}
        }
        match self.queue.pop_front() {
            Some(job) => {
                let next = job.result().map_err(io::Error::other)??;
                self.spare.push(mem::replace(current, next));
            }
            None => current.raw.clear(),
        }
        Ok(())
    }

    /// Returns whether there was one.
    fn read_block(&mut self, stored: &mut StoredBlocks<'_>) -> io::Result<bool> {
        let (mut block, reader_buffer) =
            (self.spare.pop().unwrap_or_default(), stored.reader_buffer);
        stored.read(&mut block, |block| {
            let size = block.raw.len().max(block.compressed.len());
            self.depth = self.depth.min(BYTES_AHEAD / size.max(1));
            block.cut_to(snap::raw::decompress_len(&block.compressed).ok())
        })?;
        if block.raw.is_empty() {
            return Ok(false);
        }
        let decompress = move || {
            let codec =
                RawCodec::of(Codec::Snappy { reader_buffer }).expect("Snappy is a raw codec");
            Ok(block.decompress(&codec).map(|()| block))
        };
        self.queue.push_back(self.workers.offer(decompress).map_err(io::Error::other)?);
        Ok(true)
    }
}
