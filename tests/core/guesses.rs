//! Declared and inferred orders that turn out wrong, wherever that comes to light.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use spillway::testing::Combine;

use crate::support::draw::plain_job;
use crate::support::java::Call;
use crate::support::job::Job;
use crate::support::model;
use crate::support::order::{Order, WILDCARD};
use crate::support::reduce::Reduce;
use crate::support::wire::{Record, text};

fn without_wildcards(order: Order, records: u32) -> Job {
    let mut job = plain_job(order, records);
    job.records.retain(|record| record.key != WILDCARD);
    job
}

/// Counts the sorts that Java does itself, but for those of the sample.
fn count_sorts(job: &mut Job) -> Arc<AtomicUsize> {
    let sorts = Arc::new(AtomicUsize::new(0));
    let counter = sorts.clone();
    job.java_mut().hook = Arc::new(move |call| {
        counter.fetch_add(usize::from(call == Call::Sort), SeqCst);
        if call == Call::Infer {
            counter.store(0, SeqCst);
        }
        Ok(())
    });
    sorts
}

#[test]
fn a_right_guess_leaves_java_only_the_check() {
    for order in [Order::Declared, Order::WildcardFirst, Order::RareTie] {
        let mut job = without_wildcards(order, 20_000);
        let sorts = count_sorts(&mut job);
        job.check();
        assert!(
            job.spills() > 2 && sorts.load(SeqCst) == 0 && !job.java.has_taken_over.load(SeqCst)
        );
    }
}

#[test]
fn a_wrong_layout_goes_on_in_java() {
    let mut job = plain_job(Order::Declared, 20_000);
    let time_flags = job.config.key_fields.len() - 2;
    job.config.key_fields[time_flags] = 0;
    job.check();
    assert!(job.java.has_taken_over.load(SeqCst));
}

#[test]
fn one_late_key_hands_over() {
    for order in [Order::WildcardFirst, Order::RareTie] {
        for (place, combine) in
            [(9000, Combine::None), (15_000, Combine::Java), (19_000, Combine::None)]
        {
            let mut job = without_wildcards(order, 20_000);
            job.config.combine = combine;
            job.records[place].key = WILDCARD.to_vec();
            job.check();
            assert!(job.java.has_taken_over.load(SeqCst), "{order:?} at {place}");
        }
    }
}

#[test]
fn spills_that_are_each_sorted_but_merge_wrongly() {
    for combine in [Combine::None, Combine::Java] {
        let mut job = plain_job(Order::WildcardFirst, 0);
        job.config.combine = combine;
        let sorts = count_sorts(&mut job);
        let record = |partition, key: &[u8]| Record {
            partition,
            key: key.to_vec(),
            value: vec![0, 0, 0, 1],
        };
        let words = |partition, count: u32| {
            (0..count).map(move |number| {
                record(partition, &text((number * 7919 % 30_011).to_string().as_bytes()))
            })
        };
        // No buffer holds the wildcard together with another key of its partition.
        job.records =
            words(1, 20_000).chain(words(0, 20_000)).chain([record(1, WILDCARD)]).collect();
        job.check();
        assert!(sorts.load(SeqCst) == 0 && job.java.has_taken_over.load(SeqCst));
    }
}

#[test]
fn a_reducer_finds_a_wrong_key_that_the_guess_holds_back() {
    let mut job = without_wildcards(Order::WildcardFirst, 90_000);
    job.config.memory = 8 << 20;
    job.records.iter_mut().for_each(|record| record.partition = 0);
    for has_wildcard in [false, true] {
        let mut job = Job {
            config: job.config.clone(),
            ..Job::new(Order::WildcardFirst, 1, job.records.clone())
        };
        if has_wildcard {
            job.records[50_000].key = WILDCARD.to_vec();
        }
        let reduce = Reduce::of(job, 8);
        model::assert_same(
            &reduce.run().unwrap(),
            &model::sorted(Order::WildcardFirst, &reduce.records),
        );
        assert_eq!(reduce.java.has_taken_over.load(SeqCst), has_wildcard);
    }
}
