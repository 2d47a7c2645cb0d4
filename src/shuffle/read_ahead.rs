//! Lets a reducer that would wait for the merge read the merge's next chunks instead. Reading,
//! checking and decompressing them is much of the work.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex, Weak};

use crate::error::Result;
use crate::monitor::lock;
use crate::stream::{Chunk, Source};

#[derive(Clone)]
pub struct ReadAhead {
    /// The merge owns them, so that they go when it does.
    runs: Arc<[Weak<Mutex<Reading>>]>,
    turns: Arc<Mutex<Turns>>,
}

struct Reading {
    source: Box<dyn Source>,
    next: Option<Chunk>,
}

struct Turns {
    /// The runs whose next chunk has not been read. The one that got its last chunk longest ago comes
    /// first, since it is likely to need the next one first.
    unread: VecDeque<usize>,
    spare: Vec<Chunk>,
}

/// One run, as the merge reads it.
struct Reader {
    number: usize,
    reading: Arc<Mutex<Reading>>,
    ahead: ReadAhead,
}

impl ReadAhead {
    /// Returns the merge's sources too. Up to `spare_chunks` of `chunk_size` are read ahead.
    pub fn new(
        runs: Vec<Box<dyn Source>>,
        spare_chunks: usize,
        chunk_size: usize,
    ) -> (Self, Vec<Box<dyn Source>>) {
        let spare = (0..spare_chunks.min(runs.len())).map(|_| Chunk::new(chunk_size)).collect();
        let turns = Arc::new(Mutex::new(Turns { unread: VecDeque::new(), spare }));
        let open = |source| Mutex::new(Reading { source, next: None });
        let readings: Vec<_> = runs.into_iter().map(open).map(Arc::new).collect();
        let ahead = Self { runs: readings.iter().map(Arc::downgrade).collect(), turns };
        let reader = |(number, reading)| {
            Box::new(Reader { number, reading, ahead: ahead.clone() }) as Box<dyn Source>
        };
        let sources = readings.into_iter().enumerate().map(reader).collect();
        (ahead, sources)
    }

    /// Takes one turn, and returns whether there was one.
    pub fn read_next(&self) -> Result<bool> {
        let mut turns = lock(&self.turns);
        let has_room = !turns.spare.is_empty();
        let Some(number) = turns.unread.pop_front_if(|_| has_room) else { return Ok(false) };
        drop(turns);
        let Some(reading) = self.runs[number].upgrade() else { return Ok(false) };
        let mut reading = lock(&reading);
        // The merge may have come first, and given the run another turn.
        if reading.next.is_none()
            && let Some(mut chunk) = self.take_spare()
        {
            reading.source.fill(&mut chunk)?;
            reading.next = Some(chunk);
        }
        Ok(true)
    }

    fn take_spare(&self) -> Option<Chunk> {
        lock(&self.turns).spare.pop()
    }
}

impl Source for Reader {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        // The two threads must not wait for each other at one run. So the run gives up its turn
        // first, and if the reducer is reading it already, the merge reads the next ones meanwhile.
        lock(&self.ahead.turns).unread.retain(|&number| number != self.number);
        while self.reading.try_lock().is_err() && self.ahead.read_next()? {}
        let mut reading = lock(&self.reading);
        let emptied = reading.next.take().map(|next| mem::replace(chunk, next));
        if emptied.is_none() {
            reading.source.fill(chunk)?;
        }
        let mut turns = lock(&self.ahead.turns);
        turns.spare.extend(emptied);
        turns.unread.extend((!chunk.is_empty()).then_some(self.number));
        Ok(())
    }
}
