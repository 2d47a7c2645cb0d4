//! The resident memory of a long task stays within its bound.

use std::fs;

use fastrand::Rng;
use spillway::testing::{Codec, Combine};

use crate::support::job::Job;
use crate::support::order::Order;
use crate::support::process::{alone, status};
use crate::support::wire::{Record, batch};

/// In the first, only the first buffer gets huge pages; in the second, both do.
const BOUNDS_KB: [usize; 2] = [24 << 10, 40 << 10];

/// Thread stacks, code, the allocator's slack, and this test's own batch.
const CONSTANT_KB: usize = 4 << 10;

fn assert_bounded(order: Order, distinct_keys: u64, combine: Combine, codec: Codec) {
    let run = |bound_kb: usize| {
        let mut job = Job::new(order, 16, Vec::new());
        (job.config.memory, job.config.combine, job.config.codec) =
            (bound_kb << 10, combine, codec);
        fs::write("/proc/self/clear_refs", "5").unwrap();
        let (before, mut random) = (status("VmRSS"), Rng::with_seed(3));
        let mut record = |_| {
            let mut of_key = Rng::with_seed(random.u64(..distinct_keys));
            let (partition, key) = (of_key.u32(..16), order.draw_key(&mut of_key, 8));
            Record { partition, key, value: vec![1; 8] }
        };
        job.drive(|collector| {
            while job.spills() < 5 {
                collector.collect(&batch(&(0..3000).map(&mut record).collect::<Vec<_>>()))?;
            }
            collector.flush()
        })
        .unwrap();
        let peak = status("VmHWM") - before;
        assert!(peak <= bound_kb + CONSTANT_KB, "{peak} KB of {bound_kb}");
    };
    alone("", || BOUNDS_KB.into_iter().for_each(run));
}

#[test]
fn with_plain_records_and_a_codec() {
    assert_bounded(Order::Text, u64::MAX, Combine::None, Codec::Snappy { reader_buffer: 1 << 18 });
}

#[test]
fn with_sort_keys() {
    assert_bounded(Order::Declared, u64::MAX, Combine::None, Codec::None);
}

#[test]
fn with_grouped_keys() {
    assert_bounded(Order::Text, 20_000, Combine::None, Codec::None);
}

#[test]
fn with_sums() {
    assert_bounded(Order::Text, 2_000_000, Combine::Sum { width: 8 }, Codec::None);
}

#[test]
fn with_the_hosts_comparator() {
    assert_bounded(Order::IgnoringCase, u64::MAX, Combine::None, Codec::None);
}
