//! Spills and combiner passes, against the number that stock's buffer would give.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use spillway::testing::Combine;

use crate::support::draw::plain_job;
use crate::support::java::Call;
use crate::support::job::Job;
use crate::support::order::Order;

const MEMORY: usize = 2 << 20;

/// A job of one partition, whose records take `spills` times what stock spills at once.
fn job_of(order: Order, value_len: usize, share: f32, spills: f32) -> Job {
    let mut job = plain_job(order, (spills * MEMORY as f32) as u32 / (16 + value_len as u32) + 1);
    (job.config.memory, job.config.spill_share) = (MEMORY, share);
    let mut room = (spills * share * MEMORY as f32) as isize;
    job.records.retain_mut(|record| {
        record.partition = 0;
        record.value.resize(value_len, 0);
        room -= (16 + record.key.len() + value_len) as isize;
        room > 0
    });
    job
}

/// Runs the job with a combiner that changes nothing, and returns how often that ran.
fn combiner_runs(job: &mut Job) -> usize {
    let runs = Arc::new(AtomicUsize::new(0));
    let counted = runs.clone();
    (job.config.combine, job.combiner_sums) = (Combine::Java, false);
    job.java_mut().combine = |_, records| records;
    job.java_mut().hook = Arc::new(move |call| {
        counted.fetch_add(usize::from(call == Call::Combine), SeqCst);
        Ok(())
    });
    job.check();
    runs.load(SeqCst)
}

#[test]
fn what_stock_spills_once_is_written_once() {
    for order in Order::ALL {
        for (value_len, share) in
            [(0, 0.8), (0, 1.0), (300, 0.8), (300, 0.95), (200_000, 0.8), (4, 0.2)]
        {
            let mut job = job_of(order, value_len, share, 0.99);
            job.check();
            assert_eq!(job.spills(), 0, "{order:?} {value_len} {share}");
            job = job_of(order, value_len, share, 0.99);
            assert_eq!(
                (combiner_runs(&mut job), job.spills()),
                (1, 0),
                "{order:?} {value_len} {share}"
            );
        }
    }
}

#[test]
fn the_combiner_runs_for_each_of_stocks_spills_and_from_three_on_in_the_merge() {
    for order in [Order::Int, Order::Declared, Order::IgnoringCase] {
        for (spills, runs) in [(1.9, 2), (2.1, 4), (4.9, 6)] {
            assert_eq!(
                combiner_runs(&mut job_of(order, 8, 0.8, spills)),
                runs,
                "{order:?} {spills}"
            );
        }
    }
}

#[test]
fn a_smaller_bound_adds_no_combiner_pass() {
    for (spills, runs) in [(0.99, 1), (2.1, 4)] {
        let mut job = job_of(Order::Text, 8, 0.8, spills);
        (job.config.memory, job.config.stock_memory) = (128 << 10, Some(MEMORY));
        assert_eq!(combiner_runs(&mut job), runs);
        assert!(job.spills() > 10);
    }
}

#[test]
fn a_record_too_large_for_stocks_buffer_passes_the_combiner_only_in_the_merge() {
    for (records, large, runs) in [(1, 0, 0), (10, 0, 1), (10, 9, 1), (10, 5, 3)] {
        let mut job = job_of(Order::Int, 8, 0.8, 0.1);
        job.records.truncate(records);
        job.records[large].value = vec![1; MEMORY];
        assert_eq!(combiner_runs(&mut job), runs, "{records} {large}");
    }
}

#[test]
fn a_large_value_is_spilled_once_however_many_merges_there_are() {
    let mut job = plain_job(Order::Text, 60_000);
    job.config.memory = 128 << 10;
    job.records.iter_mut().step_by(2000).for_each(|record| record.value = vec![3; 2 << 20]);
    let output = job.run().unwrap();
    job.check_output();
    let work = *job.java.work.lock().unwrap();
    assert!(work.records_written > 2 * 60_000, "some runs were merged early");
    assert!(work.bytes_written < output * 22 / 10);
}
