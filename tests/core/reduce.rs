//! The reduce side's edge cases by name.

use std::sync::atomic::Ordering::SeqCst;
use std::{fs, iter};

use fastrand::Rng;
use spillway::testing::{Cipher, Codec, Error};

use crate::support::draw::plain_job;
use crate::support::job::Job;
use crate::support::model;
use crate::support::order::Order;
use crate::support::reduce::{MapOutput, Reduce};
use crate::support::wire::{Record, text};

pub const CODECS: [Codec; 7] = [
    Codec::None,
    Codec::Zlib { level: 1 },
    Codec::Gzip { level: 1 },
    Codec::Snappy { reader_buffer: 2000 },
    Codec::Lz4 { reader_buffer: 2000 },
    Codec::Bzip2 { block_size: 1, work_factor: 0 },
    Codec::Zstd { level: 1 },
];

pub fn compressed(codec: Codec, records: u32, maps: usize) -> Reduce {
    let mut job = plain_job(Order::Text, records);
    job.config.codec = codec;
    Reduce::of(job, maps)
}

#[test]
fn no_maps_and_empty_maps_give_no_records() {
    for maps in [0, 3] {
        assert_eq!(Reduce::of(Job::new(Order::Text, 1, Vec::new()), maps).run().unwrap(), []);
    }
}

#[test]
fn without_early_merges_equal_keys_come_in_the_order_of_their_maps() {
    for order in Order::ALL {
        let mut job = plain_job(order, 3000);
        job.config.memory = 8 << 20;
        let mut reduce = Reduce::of(job, 8);
        // Some segments are held, and some are not.
        reduce.hold_up_to(reduce.outputs[3].raw_len);
        model::assert_same(&reduce.run().unwrap(), &model::sorted(order, &reduce.records));
    }
}

#[test]
fn segments_out_of_order_merge_as_in_stock() {
    for (order, is_nearly_sorted) in
        Order::ALL.into_iter().flat_map(|order| [(order, false), (order, true)])
    {
        let mut reduce = Reduce::of(plain_job(order, 9000), 3);
        let mut random = Rng::with_seed(4);
        let mut maps: Vec<_> = reduce.records.chunks(3000).map(<[_]>::to_vec).collect();
        for records in maps.iter_mut().filter(|_| is_nearly_sorted) {
            *records = model::sorted(order, records);
            (0..20).for_each(|_| records.swap(random.usize(..3000), random.usize(..3000)));
        }
        reduce.outputs = maps.iter().map(|records| MapOutput::unsorted(records)).collect();
        let mut heads: Vec<_> = maps.iter().map(|records| &records[..]).collect();
        let take_least = || {
            let unfinished = heads.iter_mut().filter(|records| !records.is_empty());
            unfinished
                .min_by(|a, b| order.compare(&a[0].key, &b[0].key))?
                .split_off_first()
                .cloned()
        };
        model::assert_same(
            &reduce.run().unwrap(),
            &std::iter::from_fn(take_least).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn keys_and_values_may_be_larger_than_the_memory() {
    for codec in [Codec::None, Codec::Snappy { reader_buffer: 1 << 18 }] {
        let mut job = plain_job(Order::Text, 3000);
        job.config.codec = codec;
        job.records[500].value = vec![7; 2 << 20];
        job.records[2900].value = vec![8; 200_000];
        job.records.insert(
            2000,
            Record { partition: 0, key: text(&vec![b'a'; 1 << 20]), value: vec![9; 1 << 20] },
        );
        let reduce = Reduce::of(job, 3);
        reduce.check(reduce.run().unwrap());
    }
}

#[test]
fn too_many_runs_are_merged_early_and_a_duplicate_is_not_counted() {
    for (maps, is_merged_early) in [(6, false), (200, true)] {
        let reduce = Reduce::of(plain_job(Order::Int, 6000), maps);
        reduce.check(reduce.run().unwrap());
        assert_eq!(reduce.java.work.lock().unwrap().records_written > 6000, is_merged_early);
    }
}

#[test]
fn keys_may_differ_only_after_thousands_of_bytes() {
    let mut random = Rng::with_seed(5);
    let mut job = plain_job(Order::Text, 2000);
    for record in &mut job.records {
        let shared = [2530, 2550, 6000][random.usize(..3)];
        let mut key = vec![b'/'; shared];
        key.extend((0..random.usize(..30)).map(|_| b"\0///0"[random.usize(..5)]));
        record.key = text(&key);
    }
    job.config.memory = 8 << 20;
    let reduce = Reduce::of(job, 7);
    model::assert_same(&reduce.run().unwrap(), &model::sorted(Order::Text, &reduce.records));
}

#[test]
fn one_merge_takes_more_segments_than_its_tree_has_leaves() {
    for order in [Order::Text, Order::WildcardFirst] {
        let mut reduce = Reduce::of(plain_job(order, 18_000), 1);
        let output = |records| MapOutput::unsorted(&model::sorted(order, records));
        reduce.outputs = reduce.records.chunks(2).map(output).collect();
        // The merge's memory takes all of them at once.
        reduce.config.memory = 256 << 20;
        reduce.hold_up_to(1 << 30);
        model::assert_same(&reduce.run().unwrap(), &model::sorted(order, &reduce.records));
        assert_eq!(reduce.java.spills.load(SeqCst), 0);
    }
}

#[test]
fn a_merge_whose_read_has_failed_gives_no_more_records() {
    for workers in [0, 1] {
        let mut job = plain_job(Order::Text, 150_000);
        (job.config.memory, job.config.workers) = (4 << 20, workers);
        let reduce = Reduce::of(job, 2);
        let shuffle = reduce.open().unwrap();
        reduce.fetch_all(&shuffle).unwrap();
        let files = reduce.java.files();
        let spills: Vec<_> = files.iter().map(|file| fs::read(file).unwrap()).collect();
        for (file, bytes) in files.iter().zip(&spills) {
            fs::write(file, &bytes[..bytes.len() / 2]).unwrap();
        }
        shuffle.begin_merge().unwrap();
        let mut lengths = iter::repeat_with(|| shuffle.next(|part| Ok(part.len())));
        let end = lengths.find(|len| !matches!(len, Ok(1..)));
        assert!(matches!(end, Some(Err(Error::DamagedSpill { .. }))), "{end:?}");
        files.iter().zip(spills).filter(|(file, _)| file.exists()).for_each(|(file, bytes)| {
            fs::write(file, bytes).unwrap();
        });
        assert!(reduce.read(&shuffle).is_err());
        assert_eq!(reduce.java.workers_started.load(SeqCst), workers);
    }
}

#[test]
fn encrypted_spills_hold_no_plaintext() {
    let mut job = plain_job(Order::Text, 5000);
    job.config.cipher = Cipher::Java;
    job.records[7].value = vec![b'/'; 300_000];
    let reduce = Reduce::of(job, 4);
    let shuffle = reduce.open().unwrap();
    reduce.fetch_all(&shuffle).unwrap();
    assert!(reduce.java.spills.load(SeqCst) > 4);
    for file in reduce.java.files() {
        assert!(memchr::memmem::find(&fs::read(file).unwrap(), b"////////").is_none());
    }
    reduce.check(reduce.merge(&shuffle).unwrap());
}

#[test]
fn a_damaged_segment_is_refused_and_can_be_fetched_again() {
    let mut random = Rng::with_seed(6);
    for (codec, held_size) in CODECS.into_iter().flat_map(|codec| [(codec, 0), (codec, 1 << 20)]) {
        let mut reduce = compressed(codec, 1000, 2);
        reduce.hold_up_to(held_size);
        let shuffle = reduce.open().unwrap();
        for round in 0..40 {
            let mut output = reduce.outputs[0].clone();
            let at = random.usize(..output.stored.len());
            match round % 4 {
                0 => output.stored[at] ^= 1 << random.u8(..8),
                1 => output.stored.truncate(at),
                2 => output.raw_len += random.u64(1..100),
                _ => output.raw_len -= random.u64(1..100),
            }
            let error = reduce.fetch(&shuffle, 0, &output).unwrap_err();
            assert!(matches!(error, Error::CorruptSegment(_)), "{codec:?} {round}: {error}");
            assert!(reduce.java.files().is_empty());
        }
        reduce.fetch_all(&shuffle).unwrap();
        reduce.check(reduce.merge(&shuffle).unwrap());
    }
}
