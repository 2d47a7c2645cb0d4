//! The memory of a long task stays within its bound, and a task that gets none says so.

use std::fs;
use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;
use spillway::testing::{Cipher, Codec, Combine};

use crate::support::draw::plain_job;
use crate::support::heap;
use crate::support::job::{Job, collect};
use crate::support::order::Order;
use crate::support::process::{alone, status};
use crate::support::wire::{Record, batch};

/// In the first, only the first buffer gets huge pages; in the second, both do.
const BOUNDS_KB: [usize; 2] = [24 << 10, 40 << 10];

/// Thread stacks, code, the allocator's slack, and this test's own batch.
const CONSTANT_KB: usize = 4 << 10;

fn assert_bounded(order: Order, distinct_keys: u64, combine: Combine, codec: Codec) {
    // The test's combiner holds a whole partition, which must not count.
    let partitions = if combine == Combine::Java { 1000 } else { 16 };
    let run = |bound_kb: usize| {
        let mut job = Job::new(order, partitions, Vec::new());
        (job.config.memory, job.config.combine, job.config.codec) =
            (bound_kb << 10, combine, codec);
        job.java_mut().combine = |_, records| records.into_iter().take(1).collect();
        fs::write("/proc/self/clear_refs", "5").unwrap();
        let (before, mut random) = (status("VmRSS"), Rng::with_seed(3));
        let mut record = |_| {
            let mut of_key = Rng::with_seed(random.u64(..distinct_keys));
            let (partition, key) = (of_key.u32(..partitions), order.draw_key(&mut of_key, 8));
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
fn with_the_jobs_comparator() {
    assert_bounded(Order::IgnoringCase, u64::MAX, Combine::None, Codec::None);
}

#[test]
fn with_the_jobs_combiner() {
    assert_bounded(Order::Text, u64::MAX, Combine::Java, Codec::None);
}

#[test]
fn with_the_jobs_combiner_and_grouped_keys() {
    assert_bounded(Order::Declared, 20_000, Combine::Java, Codec::None);
}

#[test]
fn with_large_values() {
    const VALUE_KB: usize = 10 << 10;
    alone("", || {
        for codec in [Codec::None, Codec::Snappy { reader_buffer: 1 << 18 }] {
            let mut job = plain_job(Order::Int, 1);
            (job.config.memory, job.config.codec) = (BOUNDS_KB[1] << 10, codec);
            job.records[0].value = vec![7; VALUE_KB << 10];
            fs::write("/proc/self/clear_refs", "5").unwrap();
            let before = status("VmRSS");
            job.drive(|collector| {
                (0..20).try_for_each(|_| collect(collector, &job.records))?;
                collector.flush()
            })
            .unwrap();
            let peak = status("VmHWM") - before;
            assert!(
                job.spills() > 10 && peak <= BOUNDS_KB[1] + CONSTANT_KB + 2 * VALUE_KB,
                "{peak} KB"
            );
        }
    });
}

#[test]
fn an_allocation_for_data_or_a_codec_may_fail() {
    let reader_buffer = 1 << 18;
    let codecs = [
        Codec::None,
        Codec::Lz4 { reader_buffer },
        Codec::Snappy { reader_buffer },
        Codec::Gzip { level: 1 },
        Codec::Zstd { level: 1 },
        Codec::Bzip2 { block_size: 1, work_factor: 0 },
    ];
    alone("", || {
        for codec in codecs {
            let fails = |allocation| {
                let mut job = plain_job(Order::Int, 3);
                job.records.iter_mut().for_each(|record| record.value.resize(300_000, 0));
                (job.config.memory, job.config.spill_share) = (32 << 20, 0.01);
                (job.config.codec, job.config.cipher) = (codec, Cipher::Aes { key: vec![1; 16] });
                heap::COUNTDOWN.store(allocation, Relaxed);
                let result = job.run();
                let is_reached = heap::COUNTDOWN.swap(0, Relaxed) <= 0;
                if let Err(error) = &result {
                    assert!(error.to_string().contains("cannot allocate"), "{codec:?}: {error}");
                    assert!(job.java.files().is_empty());
                }
                assert_eq!(result.is_err(), is_reached);
                is_reached
            };
            assert!((1..).take_while(|&allocation| fails(allocation)).count() > 3);
        }
    });
}
