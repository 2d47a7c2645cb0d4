//! A worker decompresses Snappy for a fetcher that is alone.

use std::iter::{repeat, repeat_n};
use std::sync::atomic::Ordering::SeqCst;

use byteorder::{BE, ByteOrder};
use spillway::testing::{
    Codec, Error, Result, Segment, SegmentInput, Shuffle,
};

use crate::support::draw::plain_job;
use crate::support::order::Order;
use crate::support::reduce::{MapOutput, Reduce};

const SNAPPY: Codec = Codec::Snappy { reader_buffer: 1 << 18 };

/// One segment of about `records` times 200 bytes.
fn one_map(codec: Codec, records: u32) -> Reduce {
    let mut job = plain_job(Order::Text, records);
    job.records.iter_mut().for_each(|record| record.value.resize(200, 7));
    (job.config.codec, job.config.memory) = (codec, 8 << 20);
    Reduce::of(job, 1)
}

/// Runs the task to the model, and returns whether its fetch called for a worker.
fn fetch_is_shared(reduce: &Reduce) -> bool {
    let shuffle = reduce.open().unwrap();
    reduce.fetch_all(&shuffle).unwrap();
    let is_shared = has_worker(reduce);
    reduce.check(reduce.merge(&shuffle).unwrap());
    is_shared
}

fn has_worker(reduce: &Reduce) -> bool {
    reduce.host.workers_started.load(SeqCst) > 0
}

#[test]
fn only_a_large_segment_of_usual_snappy_blocks_gets_a_worker() {
    for (codec, records, is_shared) in [
        (SNAPPY, 12_000, true),
        (Codec::Snappy { reader_buffer: 2000 }, 12_000, true),
        (SNAPPY, 3000, false),
        (Codec::Snappy { reader_buffer: 1 << 20 }, 12_000, false),
        (Codec::Lz4 { reader_buffer: 1 << 18 }, 12_000, false),
    ] {
        assert_eq!(fetch_is_shared(&one_map(codec, records)), is_shared, "{codec:?}, {records}");
    }
}

/// Fetches and checks a segment whose groups have the raw lengths that `group_lens` gives.
fn check_with_groups(mut group_lens: impl Iterator<Item = usize>) {
    let mut reduce = one_map(SNAPPY, 12_000);
    reduce.records.sort_by(|a, b| Order::Text.compare(&a.key, &b.key));
    let plain = MapOutput::unsorted(&reduce.records);
    let (mut rest, mut stored) = (&plain.stored[..plain.raw_len as usize], Vec::new());
    while !rest.is_empty() {
        let group = rest.split_off(..group_lens.next().unwrap().min(rest.len())).unwrap();
        stored.extend((group.len() as u32).to_be_bytes());
        for raw in group.chunks(218_000) {
            let block = snap::raw::Encoder::new().compress_vec(raw).unwrap();
            stored.extend((block.len() as u32).to_be_bytes());
            stored.extend(block);
        }
    }
    stored.extend([0; 4]);
    reduce.outputs[0].stored = stored;
    reduce.outputs[0].seal();
    assert!(fetch_is_shared(&reduce));
}

/// Hadoop writes a group of several blocks for a value that is larger than the codec's buffer.
#[test]
fn a_group_may_have_several_blocks() {
    check_with_groups(repeat(500_000));
}

/// The first large block shortens the queue while that holds many small ones.
#[test]
fn large_blocks_may_follow_small_ones() {
    for small in [1, 15, 31, 100] {
        check_with_groups(repeat_n(1000, small).chain([218_000; 3]).cycle());
    }
}

/// Runs a whole fetch in the middle of another's first read.
struct Interrupting<'a> {
    reduce: &'a Reduce,
    shuffle: &'a Shuffle,
}

impl SegmentInput for Interrupting<'_> {
    fn read(&mut self, _: &mut [u8]) -> Result<usize> {
        let Self { reduce, shuffle } = self;
        assert!(reduce.fetch(shuffle, 0, &reduce.outputs[0]).is_ok() && !has_worker(reduce));
        Ok(0)
    }
}

#[test]
fn a_second_fetcher_gets_no_worker() {
    let reduce = &one_map(SNAPPY, 12_000);
    let shuffle = &reduce.open().unwrap();
    let segment = Segment { map: 1, stored_len: 100, raw_len: 100 };
    let number = shuffle.reserve(100).unwrap().unwrap();
    let cut = shuffle.fetch(number, segment, &mut Interrupting { reduce, shuffle });
    assert!(matches!(cut, Err(Error::CorruptSegment(_))), "{cut:?}");
    assert!(reduce.fetch(shuffle, 0, &reduce.outputs[0]).is_ok() && has_worker(reduce));
    reduce.close(shuffle);
}

#[test]
fn damage_to_any_block_blames_the_map_and_leaves_nothing() {
    let reduce = one_map(SNAPPY, 12_000);
    let (shuffle, sound, mut start) = (reduce.open().unwrap(), &reduce.outputs[0], 0);
    while start + 100 < sound.stored.len() {
        let tag = 9 + sound.stored[start + 8..].iter().position(|&byte| byte < 0x80).unwrap();
        // The block is longer than its group or than the buffer, has no valid raw length, or starts
        // with a copy from before its start.
        for (at, bytes) in [(0, [0, 0, 0, 1]), (4, [0xff; 4]), (8, [0xff; 4]), (tag, [0xff; 4])] {
            let mut output = sound.clone();
            output.stored[start + at..][..4].copy_from_slice(&bytes);
            output.seal();
            let fetched = reduce.fetch(&shuffle, 0, &output);
            assert!(matches!(fetched, Err(Error::CorruptSegment(_))), "{start}, {at}");
        }
        start += 8 + BE::read_u32(&sound.stored[start + 4..]) as usize;
    }
    assert!(has_worker(&reduce) && reduce.host.files().is_empty());
    reduce.close(&shuffle);
}
