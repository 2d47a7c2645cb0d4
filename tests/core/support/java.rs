//! Java's part in plain Rust, which a test can hold up or make fail.

use std::cmp::Ordering;
use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use spillway::testing::{
    Account, Answer, ByteBuf, CombineStream, Combiner, Comparator, Disks, Error, Filter,
    FilterKind, Heap, Keys, OutputFile, OutputServices, Piece, Progress, Result, Threads, Work,
    Worker,
};
use tempfile::TempDir;

use super::model::summed;
use super::order::{Order, REVISIONS};
use super::wire::{Record, parse_records, push_record, whole_records};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Spill(usize),
    Output,
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    StartWorker,
    Lend,
    Allocate(FileKind),
    Report,
    Sort,
    Check,
    Merge,
    /// The first guess, which follows the sorts of the sample.
    Infer,
    Combine,
}

/// Runs before each call, and may fail it.
pub type Hook = Arc<dyn Fn(Call) -> Result<()> + Send + Sync>;

pub type Combine = fn(Order, Vec<Record>) -> Vec<Record>;

/// Its codec and cipher both invert these bits. The cipher starts with its offset.
pub const FILTER_MASK: u8 = 0x5a;

pub struct TestJava {
    pub folder: TempDir,
    pub order: Order,
    pub combine: Combine,
    pub hook: Hook,
    pub work: Mutex<Work>,
    pub spills: AtomicUsize,
    pub interrupted: AtomicBool,
    pub has_taken_over: AtomicBool,
    /// The heap lends no more than this.
    pub heap_size: usize,
    /// What is borrowed now, and the most that has been.
    pub borrowed: Arc<AtomicUsize>,
    pub most_borrowed: AtomicUsize,
    /// The place in `REVISIONS` of the last guess, if there has been one.
    pub guess: Mutex<Option<usize>>,
    pub workers_started: AtomicUsize,
    workers: Mutex<Vec<JoinHandle<()>>>,
    merges: Mutex<HashMap<usize, Windows>>,
}

/// Each run's keys that have not won yet; `None` until its first window.
type Windows = Vec<Option<VecDeque<Vec<u8>>>>;

impl TestJava {
    pub fn new(order: Order) -> Self {
        Self {
            folder: TempDir::with_prefix("spillway-test-").unwrap(),
            order,
            combine: summed,
            hook: Arc::new(|_| Ok(())),
            work: Mutex::default(),
            spills: AtomicUsize::new(0),
            interrupted: AtomicBool::new(false),
            has_taken_over: AtomicBool::new(false),
            heap_size: usize::MAX,
            borrowed: Arc::default(),
            most_borrowed: AtomicUsize::new(0),
            guess: Mutex::default(),
            workers_started: AtomicUsize::new(0),
            workers: Mutex::default(),
            merges: Mutex::default(),
        }
    }

    pub fn path(&self, file: FileKind) -> PathBuf {
        self.folder.path().join(format!("{file:?}"))
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.folder.path()).unwrap();
        let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        files.sort();
        files
    }

    /// Shows that a task which has been closed holds nothing, once its workers have ended.
    pub fn assert_released(&self, account: &Account) {
        self.join_workers();
        assert_eq!(account.total(), 0, "closing ends every reservation");
        assert_eq!(self.borrowed.load(SeqCst), 0, "closing ends the loan");
    }

    pub fn join_workers(&self) {
        let next = || self.workers.lock().unwrap().pop();
        while let Some(worker) = next() {
            worker.join().unwrap();
        }
    }

    fn allocate(&self, file: FileKind) -> Result<PathBuf> {
        (self.hook)(Call::Allocate(file)).map(|()| self.path(file))
    }
}

impl Disks for TestJava {
    fn spill_path(&self, number: usize, _size: u64) -> Result<PathBuf> {
        self.spills.fetch_add(1, SeqCst);
        self.allocate(FileKind::Spill(number))
    }
}

impl Threads for TestJava {
    fn start(&self, worker: Worker) -> Result<()> {
        (self.hook)(Call::StartWorker)?;
        self.workers_started.fetch_add(1, SeqCst);
        self.workers.lock().unwrap().push(thread::spawn(|| worker.run()));
        Ok(())
    }
}

/// Small and odd, so that chunks straddle pieces.
pub const PIECE: usize = 50_001;

struct TestPiece(Mutex<Vec<u8>>, Arc<AtomicUsize>);

impl Heap for TestJava {
    fn lend(&self, headroom: usize) -> Result<Option<Box<dyn Piece>>> {
        (self.hook)(Call::Lend)?;
        if self.borrowed.load(SeqCst) + PIECE + headroom > self.heap_size {
            return Ok(None);
        }
        self.most_borrowed.fetch_max(self.borrowed.fetch_add(PIECE, SeqCst) + PIECE, SeqCst);
        Ok(Some(Box::new(TestPiece(Mutex::new(vec![0; PIECE]), self.borrowed.clone()))))
    }
}

impl Piece for TestPiece {
    fn size(&self) -> usize {
        PIECE
    }

    fn write(&self, at: usize, bytes: &[u8]) -> Result<()> {
        self.0.lock().unwrap()[at..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn read(&self, at: usize, bytes: &mut [u8]) -> Result<()> {
        bytes.copy_from_slice(&self.0.lock().unwrap()[at..][..bytes.len()]);
        Ok(())
    }

    fn vacate(&self) -> Result<()> {
        self.0.lock().unwrap().fill(0xaa);
        Ok(())
    }
}

impl Drop for TestPiece {
    fn drop(&mut self) {
        self.1.fetch_sub(PIECE, SeqCst);
    }
}

impl Progress for TestJava {
    fn report(&self, work: &Work) -> Result<()> {
        let mut total = self.work.lock().unwrap();
        total.bytes_read += work.bytes_read;
        total.bytes_written += work.bytes_written;
        total.records_written += work.records_written;
        total.combine_input += work.combine_input;
        total.combine_output += work.combine_output;
        drop(total);
        (self.hook)(Call::Report)?;
        self.check_interrupt()
    }

    fn check_interrupt(&self) -> Result<()> {
        if self.interrupted.load(SeqCst) { Err(Error::Java("interrupted".into())) } else { Ok(()) }
    }
}

impl Comparator for TestJava {
    fn sort(&self, keys: &Keys, order: &mut [i32]) -> Result<()> {
        order.iter_mut().zip(0..).for_each(|(place, index)| *place = index);
        let compare =
            |a: i32, b: i32| self.order.compare(keys.get(a as usize), keys.get(b as usize));
        order.sort_unstable_by(|&a, &b| compare(a, b));
        for equal in order.chunk_by_mut(|&a, &b| compare(a, b).is_eq()) {
            equal[1..].iter_mut().for_each(|index| *index = !*index);
        }
        (self.hook)(Call::Sort)
    }

    fn compare_neighbours(&self, keys: &Keys, signs: &mut [i32]) -> Result<()> {
        for (index, sign) in signs.iter_mut().enumerate() {
            *sign = self.order.compare(keys.get(index), keys.get(index + 1)) as i32;
        }
        (self.hook)(Call::Check)
    }

    fn begin_merge(&self, number: usize, runs: usize) -> Result<()> {
        self.merges.lock().unwrap().insert(number, vec![None; runs]);
        (self.hook)(Call::Merge)
    }

    fn merge(
        &self,
        number: usize,
        run: usize,
        window: &Keys,
        winners: &mut [i32],
    ) -> Result<usize> {
        let mut merges = self.merges.lock().unwrap();
        let windows = merges.get_mut(&number).unwrap();
        windows[run] = Some((0..window.len()).map(|key| window.get(key).to_vec()).collect());
        let Some(mut runs): Option<Vec<_>> = windows.iter_mut().map(Option::as_mut).collect()
        else {
            return Ok(0);
        };
        for (count, winner) in winners.iter_mut().enumerate() {
            let unfinished = (0..runs.len()).filter(|&run| !runs[run].is_empty());
            let least = unfinished.min_by(|&a, &b| self.order.compare(&runs[a][0], &runs[b][0]));
            let least = least.expect("a key for each place");
            *winner = least as i32;
            runs[least].pop_front();
            if runs[least].is_empty() {
                return Ok(count + 1);
            }
        }
        Ok(0)
    }

    fn infer(&self, keys: &Keys, answers: &[Answer]) -> Result<Vec<i32>> {
        let agrees = |compare: &dyn Fn(&[u8], &[u8]) -> Ordering| {
            let key = |index: i32| keys.get(index as usize);
            answers.iter().all(|&[a, b, sign]| compare(key(a), key(b)) as i32 == sign)
        };
        assert!(agrees(&|a, b| self.order.compare(a, b)), "the answers are the comparator's");
        let mut guess = self.guess.lock().unwrap();
        let Some(last) = &mut *guess else {
            *guess = Some(0);
            (self.hook)(Call::Infer)?;
            return Ok(if keys.is_empty() { Vec::new() } else { self.order.description().1 });
        };
        if self.order != Order::Revised {
            return Ok(Vec::new());
        }
        let mut later = *last + 1..REVISIONS.len();
        *last = later.find(|&next| agrees(&REVISIONS[next].1)).expect("a guess that was wrong");
        Ok(REVISIONS[*last].0.to_vec())
    }

    fn take_over(&self, _keys: &Keys) -> Result<()> {
        assert_ne!(self.order, Order::Revised, "a revision would have been right");
        assert!(!self.has_taken_over.swap(true, SeqCst), "Java takes over once");
        Ok(())
    }
}

impl Combiner for TestJava {
    fn combine(&self, stream: &mut dyn CombineStream) -> Result<()> {
        (self.hook)(Call::Combine)?;
        let (mut bytes, mut input) = (Vec::new(), Vec::new());
        while let Some(part) = stream.pull()? {
            bytes.extend_from_slice(part);
            let whole = whole_records(&bytes);
            input.extend(parse_records(0, &bytes[..whole]));
            bytes.drain(..whole);
        }
        assert!(bytes.is_empty());
        let mut batch = Vec::new();
        for record in (self.combine)(self.order, input) {
            if record.is_large() || batch.len() > 4000 {
                stream.push(&std::mem::take(&mut batch))?;
            }
            if record.is_large() {
                let mut unframed = ByteBuf::default();
                record.append_unframed(&mut unframed)?;
                stream.push_large(unframed, record.key.len())?;
            } else {
                push_record(&mut batch, &record);
            }
        }
        stream.push(&batch)?;
        Ok(())
    }
}

impl OutputServices for TestJava {
    fn output_path(&self, file: OutputFile, _size: u64) -> Result<PathBuf> {
        self.allocate(if file == OutputFile::Data { FileKind::Output } else { FileKind::Index })
    }

    fn filter(&self, kind: FilterKind) -> Box<dyn Filter + '_> {
        Box::new(Mask(kind))
    }
}

struct Mask(FilterKind);

impl Filter for Mask {
    fn begin(&mut self, offset: u64, out: &mut Vec<u8>) -> Result<()> {
        if self.0 == FilterKind::Cipher {
            out.extend(offset.to_be_bytes());
        }
        Ok(())
    }

    fn write(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<()> {
        out.extend(input.iter().map(|byte| byte ^ FILTER_MASK));
        Ok(())
    }

    fn finish(&mut self, _out: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }
}
