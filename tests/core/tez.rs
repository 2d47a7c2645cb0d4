//! Tez's output and input: random jobs, and edge cases by name.

use std::sync::atomic::Ordering::SeqCst;

use fastrand::Rng;
use spillway::testing::{Codec, Combine, Holding, Place, Result, tez_dialect};

use crate::support::draw::{plain_job, random_job};
use crate::support::job::Job;
use crate::support::model;
use crate::support::order::Order;
use crate::support::reduce::Reduce;
use crate::support::tez::{fetch, parse, segment, segments};
use crate::support::wire::{Record, push_vlong, text};

const JOBS: u64 = 150;

#[test]
fn random_outputs_hold_the_models_records() {
    let mut folded = 0;
    for seed in 0..JOBS {
        let mut job = random_job(seed);
        (job.config.codec, job.config.spills_aside) = (Codec::None, seed % 2 == 0);
        if job.combiner_sums {
            job.config.combine = Combine::None;
        }
        let mut records = Vec::new();
        for (partition, segment) in segments(&mut job).iter().enumerate() {
            let (more, count) = parse(partition as u32, segment);
            assert_eq!(segment.is_empty(), more.is_empty(), "seed {seed}");
            records.extend(more);
            folded += count;
        }
        assert!(records == model::sorted(job.java.order, &job.records), "seed {seed}");
    }
    assert!(folded > 10_000);
}

pub fn input_of(job: Job, heap: u64) -> Reduce {
    let mut reduce = Reduce::of(job, 0);
    reduce.config.dialect = tez_dialect(reduce.config.codec, true);
    (reduce.stock.heap, reduce.stock.stores_segments) = (heap, true);
    reduce
}

/// Cuts the records into `maps` segments, and returns their merge and each one's place.
fn run(reduce: &Reduce, maps: usize) -> Result<(Vec<Record>, Vec<Place>)> {
    let shuffle = reduce.open_for(maps)?;
    let mut places = Vec::new();
    for (map, records) in reduce.records.chunks(reduce.records.len() / maps + 1).enumerate() {
        let plain = segment(reduce, Codec::None, records);
        let stored = match reduce.config.codec {
            Codec::None => plain.clone(),
            codec => segment(reduce, codec, records),
        };
        places.push(fetch(reduce, &shuffle, map, &plain, &stored)?);
    }
    Ok((reduce.merge(&shuffle)?, places))
}

#[test]
fn random_inputs_give_the_models_records() {
    let mut places = Vec::new();
    for seed in 0..JOBS {
        let (mut job, mut random) = (random_job(seed), Rng::with_seed(!seed));
        if job.config.codec == Codec::Java {
            job.config.codec = Codec::None;
        }
        job.config.beside_heap = job.config.beside_heap.and(Some(job.config.memory));
        let mut reduce = input_of(job, random.choice([0, 100_000, 2 << 20, 1 << 30]).unwrap());
        reduce.stock.kept_share = random.choice([0.0, 0.0, 0.5]).unwrap();
        println!("seed {seed}");
        let (records, more) = run(&reduce, random.choice([1, 2, 9, 40]).unwrap()).unwrap();
        reduce.check(records);
        places.extend(more);
    }
    assert!(places.contains(&Place::Heap) && places.contains(&Place::Disk));
}

#[test]
fn a_key_outside_the_native_order_is_found_before_the_merge() {
    for heap in [0, 1 << 30] {
        let mut reduce = input_of(plain_job(Order::Delimited, 2000), heap);
        reduce.records[1990].key = text(b"a\t007");
        let (records, _) = run(&reduce, 4).unwrap();
        reduce.check(records);
        assert!(reduce.java.has_taken_over.load(SeqCst));
    }
}

#[test]
fn an_order_is_inferred_from_segments_in_files() {
    let reduce = input_of(plain_job(Order::Revised, 70_000), 0);
    let (records, _) = run(&reduce, 3).unwrap();
    reduce.check(records);
    assert!(reduce.java.guess.lock().unwrap().is_some());
    assert!(!reduce.java.has_taken_over.load(SeqCst));
}

/// More arrays than one merge takes are merged within the heap, unless unfolding would swell them.
#[test]
fn many_small_arrays_stay_in_the_heap_unless_their_keys_repeat() {
    for repeats in [false, true] {
        let mut job = plain_job(Order::Text, 6000);
        job.records.iter_mut().filter(|_| repeats).for_each(|record| record.key = text(&[7; 90]));
        let mut reduce = input_of(job, 0);
        reduce.hold_up_to(1 << 20);
        let (records, places) = run(&reduce, 200).unwrap();
        reduce.check(records);
        assert!(places.iter().all(|&place| place == Place::Heap));
        assert!(repeats || reduce.java.most_borrowed.load(SeqCst) > 0);
        assert_eq!(reduce.java.spills.load(SeqCst) > 0, repeats);
    }
}

#[test]
fn large_values_under_one_key_pass_between_the_marks() {
    let record = |size| Record { partition: 0, key: text(b"key"), value: vec![7; size] };
    let records = [3, 300_000, 0, 200_000, 5].map(record);
    // Stock folds these too, but Spillway's output does not.
    let mut bytes = b"\x04\x03\x03key\x07\x07\x07\xfe".to_vec();
    for Record { value, .. } in &records[1..] {
        push_vlong(&mut bytes, value.len() as i64);
        bytes.extend(value);
    }
    bytes.extend(b"\xfd\xff\xff");
    let stored = [b"TIF\0", &bytes[..], &crc32fast::hash(&bytes).to_be_bytes()].concat();
    assert_eq!(parse(0, &stored).0, records);
    // They are copied only where the heap must be freed.
    for (heap, kept_share, spills) in [(0, 0.0, false), (1 << 30, 1.0, false), (1 << 30, 0.0, true)]
    {
        let mut reduce = input_of(Job::new(Order::Text, 1, Vec::new()), heap);
        (reduce.stock.kept_share, reduce.config.combine) = (kept_share, Combine::Java);
        let shuffle = reduce.open_for(1).unwrap();
        fetch(&reduce, &shuffle, 0, &stored, &stored).unwrap();
        shuffle.begin_merge().unwrap();
        assert_eq!(shuffle.task().account.reserved(Holding::Heap) > 0, kept_share > 0.0);
        assert!(reduce.read(&shuffle).unwrap() == records);
        assert_eq!(reduce.java.spills.load(SeqCst) > 0, spills);
    }
}

#[test]
fn compressed_segments_wait_in_the_heap_as_in_stock() {
    for (codec, place) in [(Codec::None, Place::Disk), (Codec::Zstd { level: 1 }, Place::Heap)] {
        let mut job = plain_job(Order::Text, 20_000);
        job.config.codec = codec;
        let reduce = input_of(job, 1 << 30);
        let (records, places) = run(&reduce, 2).unwrap();
        reduce.check(records);
        assert_eq!(places, [place; 2]);
    }
}

#[test]
fn a_long_key_is_stored_once_across_chunks_and_spills() {
    let record = |count: u32| Record {
        partition: count % 2,
        key: text(&[(count / 100) as u8; 3000]),
        value: vec![1],
    };
    let mut job = Job::new(Order::Text, 2, (0..20_000).map(record).collect());
    for (partition, segment) in segments(&mut job).iter().enumerate() {
        assert_eq!(parse(partition as u32, segment).1, 10_000 - 200);
    }
    let written = job.java.work.lock().unwrap().bytes_written;
    assert!(job.spills() > 1 && written < 20_000 * 3000 / 15, "{written}");
}

#[test]
fn closing_early_deletes_the_fetched_files() {
    let reduce = input_of(plain_job(Order::Text, 100), 0);
    let (shuffle, stored) =
        (reduce.open_for(2).unwrap(), segment(&reduce, Codec::None, &reduce.records));
    fetch(&reduce, &shuffle, 0, &stored, &stored).unwrap();
    assert_eq!(reduce.java.files().len(), 1);
    reduce.close(&shuffle);
}
