//! A small segment in memory, as the very chunks that it was read into. A merge takes those over and
//! leaves empty ones for the next segments, so that a full chunk is neither copied nor cleared.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex};

use crate::error::Result;
use crate::memory::{ByteBuf, SHORT};
use crate::monitor::lock;
use crate::stream::{Chunk, Sink, Source};

/// The most memory that waits in a pool. One merge of small segments frees about this much.
const POOL_MEMORY: usize = 8 << 20;

/// A chunk is kept as it is if no more than this part of its memory is unused.
const UNUSED_PART: usize = 64;

pub struct ChunkPool {
    target: usize,
    /// Gone after `close`.
    spare: Mutex<Option<Vec<Chunk>>>,
}

impl ChunkPool {
    pub fn new(target: usize) -> Arc<Self> {
        Arc::new(Self { target, spare: Mutex::new(Some(Vec::new())) })
    }

    /// An empty chunk with room for exactly the target.
    pub fn take(&self) -> Result<Chunk> {
        let spare = lock(&self.spare).as_mut().and_then(Vec::pop);
        spare.map_or_else(|| self.chunk_with_room(self.target), Ok)
    }

    fn chunk_with_room(&self, room: usize) -> Result<Chunk> {
        let mut chunk = Chunk::new(self.target);
        chunk.data = ByteBuf::with_capacity(room)?;
        Ok(chunk)
    }

    pub fn give(&self, mut chunk: Chunk) {
        chunk.clear();
        if let Some(spare) = &mut *lock(&self.spare)
            && chunk.target() == self.target
            && chunk.data.padded().len() == self.target + SHORT
            && spare.len() < POOL_MEMORY / self.target
        {
            spare.push(chunk);
        }
    }

    /// Frees its chunks, and keeps none from here on.
    pub fn close(&self) {
        *lock(&self.spare) = None;
    }
}

/// A sink until it is full, and then a source. All its records are of partition 0.
pub struct PooledRun {
    /// Those that have not been read.
    chunks: VecDeque<Chunk>,
    pool: Arc<ChunkPool>,
}

impl PooledRun {
    /// For about `size` bytes.
    pub fn new(size: usize, pool: &Arc<ChunkPool>) -> Self {
        Self { chunks: VecDeque::with_capacity(size / pool.target + 1), pool: pool.clone() }
    }

    pub fn size(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.data.len()).sum()
    }

    pub(super) fn largest_chunk(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.data.len()).max().unwrap_or(0)
    }
}

impl Sink for PooledRun {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        let (len, memory) = (chunk.data.len(), chunk.data.padded().len());
        if memory - len <= memory / UNUSED_PART {
            self.chunks.push_back(mem::replace(chunk, self.pool.take()?));
            return Ok(());
        }
        let mut copy = self.pool.chunk_with_room(len)?;
        copy.data.extend(&chunk.data)?;
        copy.mark(0, chunk.records);
        self.chunks.push_back(copy);
        chunk.clear();
        Ok(())
    }
}

impl Source for PooledRun {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        let next = self.chunks.pop_front().unwrap_or_else(|| Chunk::new(chunk.target()));
        self.pool.give(mem::replace(chunk, next));
        Ok(())
    }
}
