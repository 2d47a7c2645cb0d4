//! Inferred orders that later keys revise, wherever those come to light.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use spillway::testing::Combine;

use crate::support::draw::random_job;
use crate::support::java::{Call, TestJava};
use crate::support::job::Job;
use crate::support::order::Order;
use crate::support::reduce::Reduce;
use crate::support::wire::{Record, text};

/// The places in `REVISIONS`.
const BY_NAME: usize = 0;
const UNSIGNED: usize = 1;
const SIGNED: usize = 2;

/// `ignored` tells equal keys apart, and the value shows whether they keep their order.
fn record(partition: u32, name: u32, time: i64, ignored: u32) -> Record {
    let name = text(name.wrapping_mul(2_654_435_761).to_string().as_bytes());
    let key = [&name[..], &time.to_be_bytes(), &[ignored as u8 % 3]].concat();
    Record { partition, key, value: ignored.to_be_bytes().to_vec() }
}

fn distinct(partition: u32, names: std::ops::Range<u32>) -> impl Iterator<Item = Record> {
    names.map(move |name| record(partition, name, 5, name))
}

fn last_guess(java: &TestJava) -> usize {
    java.guess.lock().unwrap().unwrap()
}

/// Counts the calls of one kind that follow the first guess.
fn count(job: &mut Job, counted: Call) -> Arc<AtomicUsize> {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    job.java_mut().hook = Arc::new(move |call| {
        counter.fetch_add(usize::from(call == counted), SeqCst);
        if call == Call::Infer {
            counter.store(0, SeqCst);
        }
        Ok(())
    });
    calls
}

#[test]
fn a_field_that_no_tie_needs_stays_open() {
    let mut job = Job::new(Order::Revised, 1, distinct(0, 0..20_000).collect());
    let sorts = count(&mut job, Call::Sort);
    job.check();
    assert_eq!((last_guess(&job.java), sorts.load(SeqCst)), (BY_NAME, 0));
}

#[test]
fn java_sorts_only_the_keys_that_tie() {
    let ties = (0..40).map(|number| record(0, number % 10, (number % 7).into(), number));
    let mut job = Job::new(Order::Revised, 1, distinct(0, 0..100_000).chain(ties).collect());
    job.config.memory = 16 << 20;
    let sorts = count(&mut job, Call::Sort);
    job.check();
    // The whole partition would take several slices.
    assert_eq!((last_guess(&job.java), sorts.load(SeqCst), job.spills()), (UNSIGNED, 1, 0));
}

#[test]
fn late_ties_and_later_signs_in_plain_and_grouped_buffers() {
    for (names, combine) in [(3, Combine::None), (40, Combine::Java), (900, Combine::None)] {
        let tied = |least: i64| {
            (0..20_000).map(move |number: u32| {
                let time = least + i64::from(number * 31 % (names + 2));
                record(number % 2, number / 2 % names, time, number)
            })
        };
        let records = distinct(0, 0..5000).chain(tied(0)).chain(tied(-2));
        let mut job = Job::new(Order::Revised, 2, records.collect());
        job.config.combine = combine;
        job.check();
        assert_eq!(last_guess(&job.java), SIGNED, "{names} names");
    }
}

#[test]
fn ties_between_spills_revise_the_merge_which_stays_native() {
    let records = distinct(1, 0..20_000).chain(distinct(0, 0..20_000));
    let mut job = Job::new(Order::Revised, 2, records.collect());
    job.records.extend([record(1, 70, 9, 0), record(1, 7000, -9, 0)]);
    let merges = count(&mut job, Call::Merge);
    job.check();
    assert!(last_guess(&job.java) > BY_NAME && merges.load(SeqCst) == 0);
}

#[test]
fn ties_between_maps_revise_a_reducers_merge_which_stays_native() {
    let mut job = Job::new(Order::Revised, 1, distinct(0, 0..120_000).collect());
    job.config.memory = 8 << 20;
    job.records.extend((0..8).map(|name| record(0, 15_001 * name, 9, 0)));
    let merges = count(&mut job, Call::Merge);
    let reduce = Reduce::of(job, 8);
    reduce.check(reduce.run().unwrap());
    assert!(last_guess(&reduce.java) > BY_NAME && merges.load(SeqCst) == 0);
}

#[test]
fn random_jobs_include_revisions() {
    let jobs = (0..400).map(random_job).filter(|job| job.java.order == Order::Revised);
    let mut reached = [false; SIGNED + 1];
    for job in jobs {
        job.check();
        reached[last_guess(&job.java)] = true;
    }
    assert!(reached[BY_NAME] && reached[SIGNED]);
}
