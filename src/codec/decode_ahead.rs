//! Decompresses Snappy's blocks on a second thread, since that is most of a fetcher's work. Rather than
//! wait for that thread, the fetcher decompresses a later block itself.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};
use std::{io, mem};

use super::RawCodec;
use super::stored_blocks::{Block, StoredBlocks};
use crate::config::Codec;
use crate::error::{Error, catching};

/// Blocks are read ahead up to this size and this number, and the second thread may have half of them.
/// A few small blocks would be used up in the time that it takes to wake a thread.
const BYTES_AHEAD: usize = 2 << 20;
const MOST_BLOCKS: usize = 32;

/// Too few blocks of a larger buffer than Hadoop's default would fit that size.
const LARGEST_BUFFER: usize = 256 << 10;

thread_local! {
    /// How many blocks a second thread has decompressed for this one. The records are the same either way,
    /// so only this shows a test that it took part.
    pub static DECOMPRESSED_FOR_READER: Cell<usize> = const { Cell::new(0) };
}

pub struct DecodeAhead {
    /// In the order of the stream. `None` stands for a block that the second thread has.
    queue: VecDeque<Option<Block>>,
    /// The most blocks in the queue. It never grows, since a block keeps its memory when it is reused.
    depth: usize,
    spare: Vec<Block>,
    lend: Sender<Block>,
    returned: Receiver<io::Result<Block>>,
    /// It comes after `lend`, whose end stops the thread.
    _thread: JoinOnDrop,
}

struct JoinOnDrop(Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}

impl DecodeAhead {
    /// `None` if the reader must do without. An LZ4 block does not state its raw length, on which the
    /// framing of the next one depends.
    pub fn start(codec: &RawCodec, reader_buffer: usize) -> Option<Self> {
        if !matches!(codec, RawCodec::Snappy(_)) || reader_buffer > LARGEST_BUFFER {
            return None;
        }
        let ((lend, lent), (give_back, returned)) = (channel::<Block>(), channel());
        let codec = RawCodec::of(Codec::Snappy { reader_buffer })?;
        let decompress_all = move || {
            for mut block in lent {
                let decompressed = catching(|| Ok(block.decompress(&codec).map(|()| block)));
                // A reader that has failed takes no more blocks back.
                let _ = give_back
                    .send(decompressed.unwrap_or_else(|panic| Err(io::Error::other(panic))));
            }
        };
        let builder = thread::Builder::new().name("spillway-decompress".to_owned());
        let _thread = JoinOnDrop(Some(builder.spawn(decompress_all).ok()?));
        let (queue, spare) = Default::default();
        Some(Self { queue, depth: MOST_BLOCKS, spare, lend, returned, _thread })
    }

    /// Exchanges `current` for the next block, which is empty at the end of the stream.
    pub fn next(
        &mut self,
        stored: &mut StoredBlocks<'_>,
        codec: &RawCodec,
        current: &mut Block,
    ) -> io::Result<()> {
        loop {
            while let Ok(block) = self.returned.try_recv() {
                self.take_back(block?);
            }
            let lent = self.queue.iter().filter(|block| block.is_none()).count();
            let may_lend = lent < self.depth / 2;
            let is_ready = matches!(self.queue.front(), Some(Some(_)));
            if self.queue.len() < self.depth && (may_lend || !is_ready) {
                self.read_block(stored, codec, may_lend)?;
            } else if let Some(Some(next)) = self.queue.pop_front_if(|_| is_ready) {
                self.spare.push(mem::replace(current, next));
                return Ok(());
            } else {
                let block = self.returned.recv().map_err(|_| io::Error::other(Error::Closed))?;
                self.take_back(block?);
            }
        }
    }

    fn read_block(
        &mut self,
        stored: &mut StoredBlocks<'_>,
        codec: &RawCodec,
        may_lend: bool,
    ) -> io::Result<()> {
        let mut block = self.spare.pop().unwrap_or_default();
        stored.read(&mut block, |block| {
            let size = block.raw.len().max(block.compressed.len());
            self.depth = self.depth.min(BYTES_AHEAD / size.max(1));
            match may_lend {
                true => block.cut_to(snap::raw::decompress_len(&block.compressed).ok()),
                false => block.decompress(codec),
            }
        })?;
        if !may_lend || block.raw.is_empty() {
            self.queue.push_back(Some(block));
            return Ok(());
        }
        self.queue.push_back(None);
        self.lend.send(block).map_err(|_| io::Error::other(Error::Closed))
    }

    fn take_back(&mut self, block: Block) {
        let place = self.queue.iter_mut().find(|place| place.is_none());
        *place.expect("a place for each block that was lent") = Some(block);
        DECOMPRESSED_FOR_READER.set(DECOMPRESSED_FOR_READER.get() + 1);
    }
}
