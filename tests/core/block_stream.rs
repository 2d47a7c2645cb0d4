//! A reducer reads every shape of Hadoop's block stream, and refuses a damaged one.

use std::iter::{repeat, repeat_n};

use byteorder::{BE, ByteOrder};
use spillway::testing::{Codec, Error};

use crate::support::draw::plain_job;
use crate::support::order::Order;
use crate::support::reduce::{MapOutput, Reduce};

const SNAPPY: Codec = Codec::Snappy { reader_buffer: 1 << 18 };

fn one_map() -> Reduce {
    let mut job = plain_job(Order::Text, 12_000);
    job.records.iter_mut().for_each(|record| record.value.resize(200, 7));
    (job.config.codec, job.config.memory) = (SNAPPY, 8 << 20);
    Reduce::of(job, 1)
}

/// Fetches and checks a segment whose groups have the raw lengths that `group_lens` gives.
fn check_with_groups(mut group_lens: impl Iterator<Item = usize>) {
    let mut reduce = one_map();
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
    reduce.check(reduce.run().unwrap());
}

/// Hadoop writes a group of several blocks for a value that is larger than the codec's buffer.
#[test]
fn a_group_may_have_several_blocks() {
    check_with_groups(repeat(500_000));
}

#[test]
fn large_blocks_may_follow_small_ones() {
    for small in [1, 15, 31, 100] {
        check_with_groups(repeat_n(1000, small).chain([218_000; 3]).cycle());
    }
}

#[test]
fn damage_to_any_block_blames_the_map_and_leaves_nothing() {
    let reduce = one_map();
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
    assert!(reduce.java.files().is_empty());
    reduce.close(&shuffle);
}
