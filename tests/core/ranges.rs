//! Spills and the final merge on several threads, and the disk that they need.

use std::os::unix::fs::MetadataExt;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, OnceLock};
use std::{fs, thread};

use spillway::testing::{Codec, Error, Result};

use crate::support::draw::plain_job;
use crate::support::java::FileKind;
use crate::support::job::Job;
use crate::support::meeting::meet_after;
use crate::support::order::{Order, WILDCARD};

/// Holds the final merge until two threads are in it. See `meet_after`.
pub fn meet_in_merge(
    job: &mut Job,
    step: impl Fn(bool) -> Result<()> + Send + Sync + 'static,
) -> Box<dyn Fn() -> usize> {
    meet_after(job, FileKind::Index, 2, step)
}

pub fn roomy_job(order: Order, records: u32) -> Job {
    let mut job = plain_job(order, records);
    job.config.memory = 1 << 20;
    job
}

#[test]
fn two_threads_write_what_one_would() {
    for order in [Order::Text, Order::Int, Order::Declared] {
        for (records, distinct) in [(7000, 7000), (60_000, 60_000), (7000, 50), (150_000, 50)] {
            let mut job = roomy_job(order, records);
            for index in distinct..job.records.len() {
                job.records[index].key = job.records[index % distinct].key.clone();
            }
            if order == Order::Declared && records <= 7000 {
                // Stock would not have spilled, so the job's comparator keeps to one thread.
                continue;
            }
            let threads = meet_in_merge(&mut job, |_| Ok(()));
            job.check();
            assert_eq!((threads(), job.spills() > 0), (2, records > 7000), "{order:?} {records}");
        }
    }
}

#[test]
fn either_thread_can_fail_the_task() {
    for on_mapper in [false, true] {
        let mut job = roomy_job(Order::Text, 60_000);
        let fail = move |is_mapper| {
            if is_mapper == on_mapper { Err(Error::Java("mine".into())) } else { Ok(()) }
        };
        let threads = meet_in_merge(&mut job, fail);
        assert_eq!(job.run().unwrap_err().to_string(), "mine");
        assert!(threads() == 2 && job.java.files().is_empty());

        let mut job = roomy_job(Order::Text, 60_000);
        let threads = meet_in_merge(&mut job, move |is_mapper| {
            assert!(is_mapper != on_mapper, "on purpose");
            Ok(())
        });
        assert!(matches!(job.run(), Err(Error::Panic(text)) if text == "on purpose"));
        assert!(threads() == 2 && job.java.files().is_empty());
    }
}

/// The most that the task's files take at once, as a multiple of its output. Stock's is 2.
fn peak_disk(codec: Codec, filler: usize) -> f64 {
    let mut job = roomy_job(Order::Text, 60_000);
    job.config.codec = codec;
    job.records.iter_mut().for_each(|record| record.value.resize(filler, 0));
    let (peak, folder) = (Arc::new(Mutex::new(0)), job.java.folder.path().to_owned());
    let seen = peak.clone();
    job.java_mut().hook = Arc::new(move |_| {
        // The lock stops the other thread at its next report, so no byte counts in two files.
        let mut peak = peak.lock().unwrap();
        let files = fs::read_dir(&folder).unwrap().filter_map(|file| file.ok()?.metadata().ok());
        // A length would include the holes before the output's later ranges.
        *peak = files.map(|file| 512 * file.blocks()).sum::<u64>().max(*peak);
        Ok(())
    });
    let output = job.run().unwrap();
    job.check_output();
    assert!(job.spills() > 3);
    *seen.lock().unwrap() as f64 / output as f64
}

#[test]
fn spills_give_way_to_the_output() {
    let plain = peak_disk(Codec::None, 20);
    assert!((0.8..1.5).contains(&plain), "{plain}");
    for codec in [Codec::Snappy { reader_buffer: 1 << 18 }, Codec::Lz4 { reader_buffer: 1 << 18 }] {
        for filler in [20, 100] {
            let compressed = peak_disk(codec, filler);
            assert!((0.8..3.0).contains(&compressed), "{compressed}");
        }
    }
}

#[test]
fn more_workers_merge_more_ranges_at_once() {
    let mut job = plain_job(Order::Int, 60_000);
    job.records.iter_mut().zip(0..).for_each(|(record, n)| record.partition = n % 16);
    (job.config.partitions, job.config.memory, job.config.workers) = (16, 100 << 20, 3);
    job.records.iter_mut().for_each(|record| record.value.resize(100, 0));
    let threads = meet_after(&mut job, FileKind::Index, 4, |_| Ok(()));
    job.check();
    assert_eq!((threads(), job.java.workers_started.load(SeqCst)), (4, 3));
}

/// Its records are long enough for one buffer to hold the first round, and make several spills.
fn job_with_spills(order: Order) -> Job {
    let mut job = roomy_job(order, 30_000);
    job.records.iter_mut().for_each(|record| record.value.resize(100, 0));
    job
}

/// Holds the first spill until the mapper, which has no memory to go on with, takes part in it.
fn meet_in_spill(
    job: &mut Job,
    step: impl Fn(bool) -> Result<()> + Send + Sync + 'static,
) -> Box<dyn Fn() -> usize> {
    meet_after(job, FileKind::Spill(0), 2, step)
}

#[test]
fn a_mapper_that_would_wait_for_a_spill_writes_ranges_of_it() {
    for (order, distinct) in [(Order::Text, 30_000), (Order::Int, 30_000), (Order::Int, 50)] {
        let mut job = job_with_spills(order);
        for index in distinct..job.records.len() {
            job.records[index].key = job.records[index % distinct].key.clone();
        }
        let (second, has_helped) = (job.java.path(FileKind::Spill(1)), Arc::new(OnceLock::new()));
        let seen = has_helped.clone();
        let _threads = meet_in_spill(&mut job, move |is_worker| {
            if !is_worker {
                seen.get_or_init(|| !second.exists());
            }
            Ok(())
        });
        job.check();
        assert!(job.spills() > 1 && has_helped.get() == Some(&true), "{order:?} {distinct}");
    }
}

#[test]
fn any_range_can_disprove_a_guess() {
    for partition in [0, 2] {
        let mut job = job_with_spills(Order::WildcardFirst);
        // This leaves the memory for the check.
        job.config.spill_share = 0.5;
        job.records.retain(|record| record.key != WILDCARD);
        for (index, record) in job.records.iter_mut().enumerate() {
            // Distinct keys keep the buffer plain, so each range sorts its own partitions.
            record.key[0] += 4;
            record.key.extend((index as u32).to_be_bytes());
        }
        (job.records[100].partition, job.records[100].key) = (partition, WILDCARD.to_vec());
        let threads = meet_in_spill(&mut job, |_| Ok(()));
        job.check();
        assert!(threads() == 2 && job.java.has_taken_over.load(SeqCst));
    }
}

#[test]
fn the_mapper_hears_the_cause_of_any_ranges_failure() {
    for on_worker in [false, true] {
        let mut job = job_with_spills(Order::Text);
        let threads = meet_in_spill(&mut job, move |is_worker| {
            if is_worker == on_worker { Err(Error::Java("mine".into())) } else { Ok(()) }
        });
        assert_eq!(job.run().unwrap_err().to_string(), "mine");
        assert!(threads() == 2 && job.java.files().is_empty());
    }
}

#[test]
fn close_ends_all_ranges() {
    let mut job = job_with_spills(Order::Text);
    let is_closed = Arc::new(OnceLock::new());
    let closed = is_closed.clone();
    let threads = meet_in_spill(&mut job, move |_| {
        closed.wait();
        Ok(())
    });
    let collected = job.drive(|collector| {
        thread::scope(|scope| {
            let mapper = scope.spawn(|| job.collect(collector));
            while threads() < 2 && !mapper.is_finished() {
                thread::yield_now();
            }
            collector.close();
            is_closed.set(()).unwrap();
            mapper.join().unwrap()
        })
    });
    assert!(matches!(collected, Err(Error::Closed)), "{collected:?}");
    assert!(threads() == 2 && job.java.files().is_empty());
}
