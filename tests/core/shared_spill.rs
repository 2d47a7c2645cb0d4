//! A first spill that the waiting thread writes half of.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use spillway::testing::{Error, FileKind};

use crate::halves::roomy_job;
use crate::support::host::Call;
use crate::support::job::Job;
use crate::support::meeting::meet_after;
use crate::support::order::{Order, WILDCARD};

/// Its records are long enough for one buffer to hold the first round, and make several spills.
fn job_of(order: Order) -> Job {
    let mut job = roomy_job(order, 30_000);
    job.records.iter_mut().for_each(|record| record.value.resize(100, 0));
    job
}

/// Runs `job` to the model. Returns whether a second thread worked on the first spill's upper half.
fn is_helped(job: &mut Job) -> bool {
    let (was_helped, first) = (Arc::new(OnceLock::new()), job.host.path(FileKind::Spill(0)));
    let (seen, upper) = (was_helped.clone(), first.with_added_extension("upper"));
    // The spill thread is held in the lower half until another thread reports.
    let _threads = meet_after(job, FileKind::Spill(0), move |is_spill_thread| {
        if !is_spill_thread {
            seen.get_or_init(|| upper.metadata().is_ok_and(|file| file.len() == 0));
        }
        Ok(())
    });
    job.check();
    assert!(job.spills() > 1);
    was_helped.get() == Some(&true)
}

#[test]
fn two_threads_write_the_spill_that_holds_the_mapper_up() {
    for (order, distinct) in [(Order::Text, 30_000), (Order::Int, 30_000), (Order::Int, 50)] {
        let mut job = job_of(order);
        for index in distinct..job.records.len() {
            job.records[index].key = job.records[index % distinct].key.clone();
        }
        assert!(is_helped(&mut job), "{order:?} {distinct}");
    }
}

#[test]
fn either_half_can_disprove_a_guess() {
    for partition in [0, 2] {
        let mut job = job_of(Order::WildcardFirst);
        // This leaves the memory for the check.
        job.config.spill_share = 0.5;
        job.records.retain(|record| record.key != WILDCARD);
        for (index, record) in job.records.iter_mut().enumerate() {
            // Distinct keys keep the buffer plain, so each half sorts its own partitions.
            record.key[0] += 4;
            record.key.extend((index as u32).to_be_bytes());
        }
        (job.records[100].partition, job.records[100].key) = (partition, WILDCARD.to_vec());
        assert!(is_helped(&mut job) && job.host.has_taken_over.load(SeqCst));
    }
}

#[test]
fn the_mapper_hears_the_cause_of_either_halfs_failure() {
    for on_spill_thread in [false, true] {
        let mut job = job_of(Order::Text);
        let threads = meet_after(&mut job, FileKind::Spill(0), move |is_spill_thread| {
            if is_spill_thread == on_spill_thread {
                Err(Error::Java("mine".into()))
            } else {
                Ok(())
            }
        });
        assert_eq!(job.run().unwrap_err().to_string(), "mine");
        assert!(threads() == 2 && job.host.files().is_empty());
    }
}

#[test]
fn close_ends_both_halves() {
    let mut job = job_of(Order::Text);
    let is_closed = Arc::new(OnceLock::new());
    let closed = is_closed.clone();
    let threads = meet_after(&mut job, FileKind::Spill(0), move |_| {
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
    assert!(threads() == 2 && job.host.files().is_empty());
}

#[test]
fn a_task_that_ends_during_its_first_spill_leaves_both_halves_to_the_spill_thread() {
    for fails in [false, true] {
        let mut job = job_of(Order::Int);
        // The first round then has about 5,240 records, and leaves the memory for the rest.
        job.config.spill_share = 0.6;
        job.records.truncate(5400);
        let upper = job.host.path(FileKind::Spill(0)).with_added_extension("upper");
        let (mapper, calls) = (thread::current().id(), Arc::new(Mutex::new(Vec::new())));
        let seen = calls.clone();
        job.host_mut().hook = Arc::new(move |call| {
            let this = thread::current().id();
            if this == mapper || call != Call::Report {
                return Ok(());
            }
            seen.lock().unwrap().push((this, upper.metadata().is_ok_and(|file| file.len() > 0)));
            if fails { Err(Error::Java("mine".into())) } else { Ok(()) }
        });
        if fails {
            assert_eq!(job.run().unwrap_err().to_string(), "mine");
            assert!(calls.lock().unwrap().len() == 1 && job.host.files().is_empty());
        } else {
            job.check();
            let calls = calls.lock().unwrap();
            let of_first_thread = calls.iter().take_while(|(thread, _)| *thread == calls[0].0);
            assert!(of_first_thread.filter(|(_, has_upper_begun)| *has_upper_begun).count() > 10);
        }
    }
}

#[test]
fn a_spill_that_leaves_the_mapper_its_memory_is_not_shared() {
    let mut job = job_of(Order::Text);
    job.config.spill_share = 0.25;
    let upper = job.host.path(FileKind::Spill(0)).with_added_extension("upper");
    let flushed = job.drive(|collector| {
        job.collect(collector)?;
        assert!(job.spills() > 1 && !upper.exists());
        collector.flush()
    });
    flushed.unwrap();
    job.check_output();
}
