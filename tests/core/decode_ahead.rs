//! A second thread decompresses Snappy for a fetcher that is alone.

use std::iter::{repeat, repeat_n};

use byteorder::{BE, ByteOrder};
use spillway::testing::{
    Codec, DECOMPRESSED_FOR_READER, Error, Result, Segment, SegmentInput, Shuffle,
};

use crate::support::draw::plain_job;
use crate::support::order::Order;
use crate::support::process::{alone, status};
use crate::support::reduce::{MapOutput, Reduce};

const SNAPPY: Codec = Codec::Snappy { reader_buffer: 1 << 18 };

/// One segment of about `records` times 200 bytes.
fn one_map(codec: Codec, records: u32) -> Reduce {
    let mut job = plain_job(Order::Text, records);
    job.records.iter_mut().for_each(|record| record.value.resize(200, 7));
    (job.config.codec, job.config.memory) = (codec, 8 << 20);
    Reduce::of(job, 1)
}

/// Returns whether a second thread took part too.
fn watching<T>(fetch: impl FnOnce() -> T) -> (T, bool) {
    let before = DECOMPRESSED_FOR_READER.get();
    (fetch(), DECOMPRESSED_FOR_READER.get() > before)
}

#[test]
fn only_a_large_segment_of_usual_snappy_blocks_gets_the_thread() {
    for (codec, records, is_shared) in [
        (SNAPPY, 12_000, true),
        (Codec::Snappy { reader_buffer: 2000 }, 12_000, true),
        (SNAPPY, 3000, false),
        (Codec::Snappy { reader_buffer: 1 << 20 }, 12_000, false),
        (Codec::Lz4 { reader_buffer: 1 << 18 }, 12_000, false),
    ] {
        let reduce = one_map(codec, records);
        let (merged, has_shared) = watching(|| reduce.run().unwrap());
        reduce.check(merged);
        assert_eq!(has_shared, is_shared, "{codec:?}, {records}");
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
    let (merged, has_shared) = watching(|| reduce.run().unwrap());
    reduce.check(merged);
    assert!(has_shared);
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
        let (fetched, has_shared) = watching(|| reduce.fetch(shuffle, 0, &reduce.outputs[0]));
        assert!(fetched.is_ok() && !has_shared);
        Ok(0)
    }
}

#[test]
fn a_second_fetcher_gets_no_thread() {
    let reduce = &one_map(SNAPPY, 12_000);
    let shuffle = &reduce.open().unwrap();
    let segment = Segment { map: 1, stored_len: 100, raw_len: 100 };
    let number = shuffle.reserve(100).unwrap().unwrap();
    let cut = shuffle.fetch(number, segment, &mut Interrupting { reduce, shuffle });
    assert!(matches!(cut, Err(Error::CorruptSegment(_))), "{cut:?}");
    assert!(watching(|| reduce.fetch(shuffle, 0, &reduce.outputs[0]).unwrap()).1);
}

#[test]
fn damage_to_any_block_blames_the_map_and_leaves_no_thread() {
    alone("", || {
        let reduce = one_map(SNAPPY, 12_000);
        let (shuffle, sound) = (reduce.open().unwrap(), &reduce.outputs[0]);
        let (threads, mut start) = (status("Threads"), 0);
        let ((), has_shared) = watching(|| {
            while start + 100 < sound.stored.len() {
                let tag =
                    9 + sound.stored[start + 8..].iter().position(|&byte| byte < 0x80).unwrap();
                // The block is longer than its group or than the buffer, has no valid raw length, or
                // starts with a copy from before its start.
                for (at, bytes) in
                    [(0, [0, 0, 0, 1]), (4, [0xff; 4]), (8, [0xff; 4]), (tag, [0xff; 4])]
                {
                    let mut output = sound.clone();
                    output.stored[start + at..][..4].copy_from_slice(&bytes);
                    output.seal();
                    let fetched = reduce.fetch(&shuffle, 0, &output);
                    assert!(matches!(fetched, Err(Error::CorruptSegment(_))), "{start}, {at}");
                }
                start += 8 + BE::read_u32(&sound.stored[start + 4..]) as usize;
            }
        });
        assert!(has_shared && reduce.host.files().is_empty());
        // The kernel may still count the last thread that was joined.
        assert!(status("Threads") <= threads + 1);
    });
}
