//! Runs a sink on a thread of its own, so that compressing and writing overlap sorting and merging.

use std::cell::Cell;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::{mem, thread};

use super::{Chunk, Sink};
use crate::codec::BlockStream;
use crate::error::{Error, Result, catching};
use crate::host::Phase;
use crate::monitor::{Monitor, Timer};

/// How many chunks the sink may lag behind.
const DEPTH: usize = 4;

/// Fewer bytes than this are dealt with faster than a new thread can help with them.
pub const WORTH_A_THREAD: u64 = 2 << 20;

thread_local! {
    /// How many bytes this thread has compressed for a writer. The output is the same either way, so
    /// only this shows a test that both threads took part.
    pub static COMPRESSED_FOR_WRITER: Cell<usize> = const { Cell::new(0) };
}

/// Lets `produce` write about `size` bytes to `sink`, which must not call the host.
///
/// `blocks` is the codec of a sink that writes the output. With it, the producer compresses a chunk
/// itself where it would otherwise wait for the writer.
pub fn write_through(
    sink: &mut dyn Sink,
    blocks: Option<BlockStream>,
    size: u64,
    monitor: &Monitor,
    produce: impl FnOnce(&mut dyn Sink) -> Result<()>,
) -> Result<()> {
    if size < WORTH_A_THREAD {
        return produce(sink);
    }
    let (full, to_write) = sync_channel::<Chunk>(DEPTH);
    let (written, empty) = sync_channel(DEPTH);
    let write_all = move || {
        for mut chunk in to_write {
            sink.write(&mut chunk)?;
            // The producer stops taking chunks back after its last one.
            let _ = written.send(chunk);
        }
        Ok(())
    };
    thread::scope(|scope| {
        let writer = thread::Builder::new()
            .name("spillway-writer".to_owned())
            .spawn_scoped(scope, || catching(write_all))
            .map_err(Error::system("start the writer thread"))?;
        let produced = produce(&mut Forwarder { full, empty, lent: 0, blocks, monitor });
        // If the writer failed, the producer only saw a closed channel.
        writer.join().expect("the writer catches its panics").and(produced)
    })
}

struct Forwarder<'a> {
    monitor: &'a Monitor,
    full: SyncSender<Chunk>,
    empty: Receiver<Chunk>,
    lent: usize,
    blocks: Option<BlockStream>,
}

impl Forwarder<'_> {
    fn compress(&mut self, chunk: &mut Chunk) -> Result<()> {
        let Some(blocks) = &mut self.blocks else { return Ok(()) };
        let _timer = self.monitor.time(Phase::Writing);
        let mut compressed = mem::take(&mut chunk.compressed);
        for (_, records) in chunk.partitions() {
            blocks.write_alone(records, &mut compressed.bytes)?;
            compressed.ends.push(compressed.bytes.len());
        }
        COMPRESSED_FOR_WRITER.set(COMPRESSED_FOR_WRITER.get() + compressed.bytes.len());
        chunk.compressed = compressed;
        Ok(())
    }
}

impl Sink for Forwarder<'_> {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        // Large records do not queue up: that would multiply their memory.
        let may_lend = if chunk.is_stretched() { 0 } else { DEPTH - 1 };
        let written = self.empty.try_recv().ok();
        self.lent -= usize::from(written.is_some());
        if self.lent == DEPTH - 1 && !chunk.is_stretched() {
            self.compress(chunk)?;
        }
        let full = mem::replace(chunk, written.unwrap_or_else(|| Chunk::new(chunk.target())));
        self.full.send(full).map_err(|_| Error::Closed)?;
        self.lent += 1;
        let _timer = Timer::waiting();
        while self.lent > may_lend {
            *chunk = self.empty.recv().map_err(|_| Error::Closed)?;
            self.lent -= 1;
        }
        Ok(())
    }
}
