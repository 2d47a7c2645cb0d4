//! Compresses the chunks for an output in Snappy's or LZ4's blocks on any free thread, and passes them
//! on in order. That is most of the work of writing such an output.

use std::collections::VecDeque;
use std::mem;

use super::{Chunk, Sink};
use crate::codec::BlockStream;
use crate::error::Result;
use crate::task::{Codec, Job, Phase, Task};

/// How many chunks may be under way for each thread.
const CHUNKS_PER_THREAD: usize = 2;

struct Compressing<'a> {
    sink: &'a mut dyn Sink,
    codec: Codec,
    task: &'a Task,
    jobs: VecDeque<Job<Chunk>>,
}

/// Lets `produce` write to `sink`, which gets each chunk with its `compressed` sections.
pub fn compress_ahead(
    sink: &mut dyn Sink,
    codec: Codec,
    task: &Task,
    produce: impl FnOnce(&mut dyn Sink) -> Result<()>,
) -> Result<()> {
    let mut compressing = Compressing { sink, codec, task, jobs: VecDeque::new() };
    produce(&mut compressing)?;
    compressing.pass_on(0).map(drop)
}

impl Compressing<'_> {
    /// Leaves `most` chunks under way, and returns one that has been written.
    fn pass_on(&mut self, most: usize) -> Result<Option<Chunk>> {
        let mut written = None;
        while self.jobs.len() > most {
            let job = self.jobs.pop_front().expect("more jobs than may stay");
            self.sink.write(written.insert(job.result()?))?;
        }
        Ok(written)
    }
}

impl Sink for Compressing<'_> {
    fn write(&mut self, chunk: &mut Chunk) -> Result<()> {
        // Large records do not queue up, and are not copied whole: that would multiply their memory.
        if chunk.is_stretched() {
            self.pass_on(0)?;
            return self.sink.write(chunk);
        }
        let (codec, monitor) = (self.codec, self.task.monitor.clone());
        let mut full = mem::replace(chunk, Chunk::new(chunk.target()));
        self.jobs.push_back(self.task.workers.offer(move || {
            let _timer = monitor.time(Phase::Writing);
            compress(codec, &mut full).map(|()| full)
        })?);
        let written = self.pass_on(CHUNKS_PER_THREAD * self.task.workers.threads())?;
        written.into_iter().for_each(|written| *chunk = written);
        Ok(())
    }
}

fn compress(codec: Codec, chunk: &mut Chunk) -> Result<()> {
    let Some(mut blocks) = BlockStream::of(codec)? else { return Ok(()) };
    let mut compressed = mem::take(&mut chunk.compressed);
    for (_, records) in chunk.partitions() {
        blocks.write_alone(records, &mut compressed.bytes)?;
        compressed.ends.push(compressed.bytes.len());
    }
    chunk.compressed = compressed;
    Ok(())
}
