//! A source that works ahead of its reader, and a sink that works behind its writer.

use std::mem;

use super::{Chunk, Sink, Source};
use crate::error::Result;
use crate::task::{Pipe, Workers};

/// Fewer bytes than this are dealt with faster than another thread can help with them.
pub const WORTH_SHARING: u64 = 2 << 20;
/// How many chunks a sink may lag behind.
const SINK_DEPTH: usize = 4;

struct Ahead<'a>(Pipe<'a, Box<dyn Source + 'a>, Chunk>);

/// Keeps up to `depth` chunks of `source` ready. The source must not run the job's code.
pub fn read_ahead<'a>(
    source: Box<dyn Source + 'a>,
    workers: &Workers,
    depth: usize,
    chunk: usize,
) -> Result<Box<dyn Source + 'a>> {
    let mut pipe =
        Pipe::new(workers, depth, source, |source, chunk: &mut Chunk| source.fill(chunk));
    (0..depth).try_for_each(|_| pipe.send(Chunk::new(chunk)))?;
    Ok(Box::new(Ahead(pipe)))
}

impl Source for Ahead<'_> {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        match self.0.receive()?.filter(|next| !next.is_empty()) {
            Some(next) => self.0.send(mem::replace(chunk, next)),
            None => Ok(()),
        }
    }
}

struct Behind<'a>(Pipe<'a, &'a mut dyn Sink, Chunk>);

/// Lets `produce` write to `sink`, which must not run the job's code, while that works behind it.
pub fn write_behind(
    sink: &mut dyn Sink,
    workers: &Workers,
    produce: impl FnOnce(&mut dyn Sink) -> Result<()>,
) -> Result<()> {
    let mut behind =
        Behind(Pipe::new(workers, SINK_DEPTH, sink as _, |sink, chunk| sink.write(chunk)));
    produce(&mut behind)?;
    while behind.0.receive()?.is_some() {}
    Ok(())
}

impl Sink for Behind<'_> {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        // Large records do not queue up: that would multiply their memory.
        let may_wait = if chunk.is_stretched() { 0 } else { SINK_DEPTH - 1 };
        self.0.send(mem::replace(chunk, Chunk::new(chunk.target())))?;
        while self.0.pending() > may_wait {
            self.0.receive()?.into_iter().for_each(|written| *chunk = written);
        }
        Ok(())
    }
}
