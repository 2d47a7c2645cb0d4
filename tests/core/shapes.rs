//! Edge cases by name.

use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::Ordering::SeqCst;
use std::{fs, iter};

use fastrand::Rng;
use spillway::testing::{Cipher, Codec, Combine};

use crate::support::draw::plain_job;
use crate::support::java::FileKind;
use crate::support::job::Job;
use crate::support::order::Order;
use crate::support::process::alone;
use crate::support::wire::{Record, text};

fn record(key: &[u8], value: &[u8]) -> Record {
    Record { partition: 0, key: key.to_vec(), value: value.to_vec() }
}

#[test]
fn no_records_give_empty_segments() {
    for codec in [Codec::None, Codec::Gzip { level: 6 }, Codec::Snappy { reader_buffer: 8192 }] {
        let mut job = Job::new(Order::Text, 5, Vec::new());
        job.config.codec = codec;
        job.check();
    }
}

#[test]
fn records_of_zero_bytes_survive_spills() {
    let job = Job::new(Order::Null, 1, vec![record(b"", b""); 100_000]);
    job.check();
    assert!(job.spills() > 2);
}

#[test]
fn a_key_and_a_value_may_be_larger_than_the_buffer() {
    for order in [Order::Text, Order::IgnoringCase] {
        let mut job = plain_job(order, 5000);
        job.records.insert(2000, record(&text(b"a"), &vec![7; 2 << 20]));
        job.records.insert(4000, record(&text(&vec![b'a'; 1 << 20]), b""));
        job.check();
    }
}

#[test]
fn repeated_keys_keep_their_order_whatever_the_size_of_their_values() {
    // From 128 and again from 256 bytes on, a value's length takes one more byte.
    for size in [127, 128, 255, 256] {
        let numbered = |number: u32| {
            let mut value = number.to_be_bytes().to_vec();
            value.resize(size + usize::from(number.is_multiple_of(11)), 0);
            record(&text(&vec![b'k'; 9 + number as usize / 7 % 6]), &value)
        };
        let job = Job::new(Order::Text, 1, (0..10_000).map(numbered).collect());
        job.check();
        assert!(job.spills() > 2);
    }
}

#[test]
fn each_of_many_partitions_gets_its_own() {
    let mut job = plain_job(Order::Int, 30_000);
    job.config.partitions = 100_000;
    job.records.iter_mut().zip(1..).for_each(|(record, n)| record.partition = n * 7919 % 100_000);
    job.check();
}

#[test]
fn ascending_keys_behind_the_largest_need_no_deep_stack() {
    let keys = [i32::MAX].into_iter().chain(0..1_000_000);
    let mut job =
        Job::new(Order::Int, 1, keys.map(|key| record(&key.to_be_bytes(), b"")).collect());
    job.config.memory = 100 << 20;
    job.check();
}

#[test]
fn keys_that_are_prefixes_of_each_other_need_no_deep_stack() {
    let records = (0..3000).map(|n| record(&text(&vec![0; n * 1237 % 3000 * 4]), b"")).collect();
    let mut job = Job::new(Order::Text, 1, records);
    job.config.memory = 64 << 20;
    job.check();
}

#[test]
fn more_runs_than_one_merge_takes() {
    for order in [Order::Text, Order::Declared, Order::IgnoringCase] {
        let mut job = plain_job(order, 60_000);
        job.config.memory = 128 << 10;
        job.check();
        let written = job.java.work.lock().unwrap().records_written;
        assert!(written > 2 * 60_000, "some runs were merged early");
    }
}

#[test]
fn the_output_is_the_same_bytes_whatever_the_buffer() {
    for order in Order::ALL {
        let outputs = [128 << 10, 1 << 20, 64 << 20].map(|memory| {
            let mut job = plain_job(order, 20_000);
            job.config.memory = memory;
            job.run().unwrap();
            fs::read(job.java.path(FileKind::Output)).unwrap()
        });
        assert!(outputs[0] == outputs[1] && outputs[1] == outputs[2], "{order:?}");
    }
}

#[test]
fn a_task_that_fits_writes_its_output_once() {
    let job = plain_job(Order::Text, 500);
    job.check();
    assert_eq!((job.spills(), job.java.work.lock().unwrap().records_written), (0, 500));
    let mode = job.java.path(FileKind::Index).metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o640);
}

#[test]
fn a_combiner_that_breaks_the_order_loses_no_record() {
    for order in [Order::Text, Order::Double, Order::IgnoringCase] {
        let mut job = plain_job(order, 20_000);
        job.config.combine = Combine::Java;
        job.java_mut().combine = |_, records| records.into_iter().rev().collect();
        job.run().unwrap();
        let mut output = job.output();
        output.sort();
        job.records.sort();
        assert!(output == job.records && job.spills() > 2);
    }
}

#[test]
fn encrypted_spills_hold_no_plaintext() {
    let mut job = plain_job(Order::Text, 20_000);
    job.config.cipher = Cipher::Aes { key: vec![1; 16] };
    job.drive(|collector| {
        job.collect(collector)?;
        let spill = fs::read(job.java.path(FileKind::Spill(0))).unwrap();
        assert!(spill.len() > 10_000 && memchr::memmem::find(&spill, b"////////").is_none());
        collector.flush()
    })
    .unwrap();
    job.check_output();
}

#[test]
fn blocks_are_the_same_whichever_thread_compresses_them() {
    for codec in [Codec::Snappy { reader_buffer: 1000 }, Codec::Lz4 { reader_buffer: 1 << 18 }] {
        let outputs = [0, 1, 3].map(|workers| {
            let (mut job, mut random) = (plain_job(Order::Int, 8000), Rng::with_seed(2));
            for record in &mut job.records {
                record.value = iter::repeat_with(|| random.u8(..4)).take(1000).collect();
                record.partition = record.partition * 100 + random.u32(..100).saturating_sub(90);
            }
            (job.config.partitions, job.config.memory) = (300, 8 << 20);
            (job.config.codec, job.config.workers) = (codec, workers);
            job.check();
            assert_eq!(job.java.workers_started.load(SeqCst) > 0, workers > 0);
            fs::read(job.java.path(FileKind::Output)).unwrap()
        });
        assert!(outputs[0] == outputs[1] && outputs[1] == outputs[2]);
    }
}

#[test]
fn many_small_spills_need_few_descriptors_and_fewer_files_than_stocks() {
    alone("", || {
        let mut job = plain_job(Order::Text, 300_000);
        job.config.memory = 128 << 10;
        let open = fs::read_dir("/proc/self/fd").unwrap().count() as u64;
        let limit = libc::rlimit { rlim_cur: open + 6, rlim_max: open + 6 };
        // SAFETY: the limit is a valid structure.
        assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &limit) }, 0);
        let files = job.drive(|collector| {
            job.collect(collector)?;
            let files = job.java.files().len();
            collector.flush().map(|_| files)
        });
        job.check_output();
        let in_stock: usize = job.records.iter().map(|record| 16 + record.key.len() + 4).sum();
        let stocks_spills = in_stock / (job.config.memory / 5 * 4);
        assert!(job.spills() > stocks_spills && files.unwrap() <= stocks_spills);
    });
}
