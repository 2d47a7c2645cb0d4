//! A reducer and a merge that both read the merge's runs.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use spillway::testing::{Chunk, ReadAhead, Result, Source};

/// Each of its chunks holds the run's number and the chunk's own, which it also sends to `reads`.
struct Numbered {
    next: [u8; 2],
    reads: Sender<[u8; 2]>,
    /// If there is one, every read after the first ends only once its sender is gone.
    gate: Option<Receiver<()>>,
}

impl Source for Numbered {
    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        self.reads.send(self.next).unwrap();
        if let Some(gate) = self.gate.as_ref().filter(|_| self.next[1] > 0) {
            gate.recv().unwrap_err();
        }
        chunk.data.extend(&self.next)?;
        chunk.mark(0, 1);
        self.next[1] += 1;
        Ok(())
    }
}

fn next_of(source: &mut dyn Source) -> Vec<u8> {
    let mut chunk = Chunk::new(100);
    source.fill(&mut chunk).unwrap();
    chunk.data.to_vec()
}

#[test]
fn the_merge_reads_other_runs_while_the_reducer_reads_the_one_it_needs() {
    let ((reads, log), (keeper, gate)) = (channel(), channel());
    let mut gate = Some(gate);
    let run = |number| Numbered { next: [number, 0], reads: reads.clone(), gate: gate.take() };
    let runs = (0..3).map(run).map(|run| Box::new(run) as _).collect();
    let (ahead, mut sources) = ReadAhead::new(runs, 3, 100);
    let next_read = || log.recv_timeout(Duration::from_secs(10)).unwrap();
    for (number, source) in (0..).zip(&mut sources) {
        assert_eq!((next_of(&mut **source), next_read()), (vec![number, 0], [number, 0]));
    }

    thread::scope(|scope| {
        let reducer = scope.spawn(|| ahead.read_next().unwrap());
        assert_eq!(next_read(), [0, 1]);
        let merge = scope.spawn(|| next_of(&mut *sources[0]));
        assert_eq!([next_read(), next_read()], [[1, 1], [2, 1]]);
        drop(keeper);
        assert!(reducer.join().unwrap());
        assert_eq!(merge.join().unwrap(), [0, 1]);
    });

    assert_eq!([next_of(&mut *sources[1]), next_of(&mut *sources[2])], [[1, 1], [2, 1]]);
    assert!(log.try_recv().is_err(), "no chunk is read twice");
}
