//! Our own parsers on hostile input: an error or a result, never a panic or a huge allocation.
//! `PROPTEST_CASES` lengthens the run.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use byteorder::{ByteOrder, LE};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use spillway::testing::{Codec, Combine, Error, OrderSource, Result};

use crate::damage::{rewrite, run_damaged};
use crate::reduce::{CODECS, compressed};
use crate::support::draw::plain_job;
use crate::support::job::Job;
use crate::support::order::Order;
use crate::support::wire::{Record, batch, text};
use crate::support::{heap, tez};
use crate::tez::input_of;

/// Above what any test allocates, and below a length with its top byte changed.
const HUGE: usize = 256 << 20;

fn assert_survived<T>(result: Result<T>) {
    if let Err(Error::Panic(message)) = result {
        panic!("{message}");
    }
    assert!(heap::LARGEST.load(Relaxed) < HUGE);
}

fn awkward_byte() -> impl Strategy<Value = u8> {
    prop_oneof![any::<u8>(), 0..4_u8, 0x7e..0x91_u8, Just(0xff), Just(b'\t'), b'-'..=b'9']
}

type Changes = Vec<(Index, u8)>;

fn changes() -> impl Strategy<Value = Changes> {
    vec((any::<Index>(), awkward_byte()), 1..12)
}

fn change(bytes: &mut [u8], changes: &Changes) {
    changes.iter().for_each(|(at, byte)| *at.get_mut(bytes) = *byte);
}

/// Changes the first frame of the first spill, and gives it a valid checksum again.
fn forge_frame(spill: &mut [u8], changes: &Changes, only_the_end: bool) {
    let (header, rest) = spill.split_at_mut(12);
    let stored = &mut rest[..LE::read_u32(header) as usize];
    let start = if only_the_end { stored.len() - 32 } else { 0 };
    change(&mut stored[start..], changes);
    let checksum = crc32fast::hash(&[&[0; 16], &header[..8], stored].concat());
    LE::write_u32(&mut header[8..], checksum);
}

/// Well-formed descriptions of every kind of field.
fn description() -> impl Strategy<Value = Vec<i32>> {
    let simple = prop_oneof![2..8, 9..14].prop_map(|kind| vec![kind]);
    let parts = prop_oneof![
        (0..9, 0..2).prop_map(|(width, is_end)| vec![23, width, is_end]),
        Just(vec![24])
    ];
    let sized = (prop_oneof![0..2, Just(8)], 1..9).prop_map(|(kind, size)| vec![kind, size]);
    let delimited = (1..3, vec(1..4, 2), vec(0..4, 4)).prop_map(|(separator, first, rest)| {
        [vec![17, separator], vec![9; separator as usize], vec![1], first, rest].concat()
    });
    let flagged = |(mut words, flags): (Vec<i32>, i32)| {
        words.insert(1, flags);
        words
    };
    let leaf =
        (prop_oneof![4 => simple, 1 => sized, 1 => delimited, 2 => parts], 0..3).prop_map(flagged);
    leaf.prop_recursive(4, 12, 3, move |inner| {
        let list = (14..16, vec(inner.clone(), 0..4))
            .prop_map(|(kind, fields)| [vec![kind, fields.len() as i32], fields.concat()].concat());
        let array = inner.prop_map(|item| [vec![16], item].concat());
        (prop_oneof![list, array], 0..3).prop_map(flagged)
    })
}

fn run_keys(key_fields: Vec<i32>, keys: Vec<Vec<u8>>) -> Result<u64> {
    let records = keys.into_iter().map(|key| Record { partition: 0, key, value: Vec::new() });
    // Under this order Java finds any two keys equal, whatever their bytes.
    let mut job = Job::new(Order::Null, 1, records.collect());
    (job.config.order_source, job.config.key_fields) = (OrderSource::Partial, key_fields);
    job.run().inspect(|_| assert_eq!(job.output().len(), job.records.len()))
}

const NATIVE_ORDERS: [Order; 6] =
    [Order::Text, Order::Bytes, Order::Int, Order::Double, Order::Vlong, Order::Null];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn batches(order in 0..6_usize, sums: bool, changes in changes(), cut in 0..4_usize) {
        let mut job = plain_job(NATIVE_ORDERS[order], 40);
        job.config.combine = if sums { Combine::Sum { width: 4 } } else { Combine::None };
        job.java_mut().order = Order::Null;
        let mut bytes = batch(&job.records);
        change(&mut bytes, &changes);
        assert_survived(job.drive(|collector| {
            collector.collect(&bytes[..bytes.len() - cut])?;
            collector.flush()
        }));
    }

    #[test]
    fn runs_and_their_blocks(order in 0..5_usize, codec in 0..4, changes in changes(), end: bool) {
        let mut job = plain_job(NATIVE_ORDERS[order], 14_000);
        job.config.codec = match codec {
            0 => Codec::Lz4 { reader_buffer: 8192 },
            1 => Codec::Zstd { level: 1 },
            _ => Codec::None,
        };
        let result = run_damaged(&job, |spill| rewrite(spill, |it| forge_frame(it, &changes, end)));
        if let Err(error) = &result {
            prop_assert!(!error.to_string().contains("checksum"), "the forgery gets past it");
        }
        assert_survived(result);
    }

    #[test]
    fn tezs_segments(
        codec in 0..CODECS.len(),
        is_held: bool,
        changes in changes(),
        mark in vec((any::<Index>(), 0xfd..=0xff_u8), 0..3),
    ) {
        let mut job = plain_job(Order::Text, 300);
        job.records.iter_mut().step_by(2).for_each(|record| record.key = text(b"same"));
        job.config.codec = if is_held { Codec::None } else { CODECS[codec] };
        let reduce = input_of(job, if is_held { 1 << 30 } else { 0 });
        let mut stored = tez::segment(&reduce, reduce.config.codec, &reduce.records);
        let (bytes, checksum) = stored[4..].split_last_chunk_mut().unwrap();
        change(bytes, &[changes, mark].concat());
        *checksum = crc32fast::hash(bytes).to_be_bytes();
        let shuffle = reduce.open_for(1).unwrap();
        tez::fetch(&reduce, &shuffle, 0, &stored, &stored).unwrap();
        assert_survived(reduce.merge(&shuffle));
    }

    #[test]
    fn segments_and_each_decoders_framing(
        codec in 0..CODECS.len(),
        changes in changes(),
        only_the_start: bool,
        raw_len in prop_oneof![4 => Just(None), 1 => any::<u64>().prop_map(Some)],
    ) {
        let mut reduce = compressed(CODECS[codec], 200, 1);
        Arc::get_mut(&mut reduce.java).unwrap().order = Order::Null;
        let output = &mut reduce.outputs[0];
        let len = if only_the_start { 16 } else { output.stored.len() };
        change(&mut output.stored[..len], &changes);
        output.seal();
        output.raw_len = raw_len.unwrap_or(output.raw_len);
        let result = reduce.run();
        prop_assert!(matches!(result, Ok(_) | Err(Error::CorruptSegment(_))), "{:?}", result.err());
        assert_survived(result);
    }

    #[test]
    fn key_decoders(fields in description(), keys in vec(vec(awkward_byte(), 0..40), 1..8)) {
        for key in keys {
            // One key a task, since the first that does not fit ends native decoding.
            run_keys(fields.clone(), vec![key.clone(), key.clone()]).unwrap();
            run_keys(fields.clone(), vec![text(&key)]).unwrap();
        }
        assert_survived(Ok(()));
    }

    #[test]
    fn key_descriptions(
        mut fields in description(),
        (at, word) in (any::<Index>(), prop_oneof![-1..20, Just(i32::MAX)]),
        key in vec(awkward_byte(), 0..40),
    ) {
        *at.get_mut(&mut fields) = word;
        assert_survived(run_keys(fields, vec![key]));
    }
}

#[test]
fn an_array_of_countless_empty_items_is_not_expanded() {
    let array_of_null = vec![16, 0, 0, 0, 0];
    run_keys(array_of_null, vec![vec![0xfe, 0xff, 0xff, 0xff, 0xff, 0x7f, 0]]).unwrap();
    assert_survived(Ok(()));
}

#[test]
fn a_description_may_not_nest_without_end() {
    let error = run_keys([16, 0].repeat(1_000_000), Vec::new()).unwrap_err();
    assert!(matches!(error, Error::Malformed(_)));
}
