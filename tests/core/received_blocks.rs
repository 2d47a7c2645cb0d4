//! A reducer stores Snappy's and LZ4's blocks as they arrive, if its merge has the memory for them.

use std::fs;

use byteorder::{BE, ByteOrder};
use memchr::memmem;
use spillway::testing::{Cipher, Codec};

use crate::reduce::compressed;
use crate::support::draw::plain_job;
use crate::support::order::Order;
use crate::support::reduce::Reduce;

const CODECS: [Codec; 2] =
    [Codec::Snappy { reader_buffer: 1 << 18 }, Codec::Lz4 { reader_buffer: 1 << 16 }];

/// Runs the task, and returns how many of the first segment's compressed bytes its spills had
/// unchanged, as a share of all.
fn share_stored(reduce: &Reduce) -> f64 {
    let shuffle = reduce.open().unwrap();
    reduce.fetch_all(&shuffle).unwrap();
    let spills: Vec<_> = reduce.java.files().iter().flat_map(fs::read).flatten().collect();
    let segment = &reduce.outputs[0].stored;
    let (mut rest, mut stored) = (&segment[..segment.len() - 4], 0);
    while let Some(lengths) = rest.split_off(..8) {
        let block = rest.split_off(..BE::read_u32(&lengths[4..]) as usize).unwrap();
        stored += memmem::find(&spills, block).map_or(0, |_| block.len());
    }
    reduce.check(reduce.merge(&shuffle).unwrap());
    stored as f64 / segment.len() as f64
}

#[test]
fn blocks_that_end_within_records_are_stored_unchanged() {
    for codec in CODECS {
        let mut reduce = compressed(codec, 60_000, 3);
        reduce.config.memory = 8 << 20;
        assert!(share_stored(&reduce) > 0.9, "{codec:?}");
    }
}

#[test]
fn blocks_that_the_merge_has_no_room_for_are_cut_up() {
    for codec in CODECS {
        let mut reduce = compressed(codec, 60_000, 3);
        reduce.config.memory = 128 << 10;
        assert!(share_stored(&reduce) < 0.1, "{codec:?}");
    }
}

#[test]
fn stored_blocks_are_encrypted() {
    let mut reduce = compressed(CODECS[0], 60_000, 3);
    (reduce.config.memory, reduce.config.cipher) = (8 << 20, Cipher::Java);
    assert_eq!(share_stored(&reduce), 0.0);
}

#[test]
fn long_records_may_lie_across_blocks() {
    for codec in CODECS {
        let mut job = plain_job(Order::Text, 20_000);
        (job.config.codec, job.config.memory) = (codec, 8 << 20);
        for (index, record) in job.records.iter_mut().enumerate().step_by(211) {
            record.value = (0..[3000, 9000, 70_000, 140_000][index % 4])
                .map(|at: u32| (at / 7) as u8)
                .collect();
        }
        let reduce = Reduce::of(job, 3);
        assert!(share_stored(&reduce) > 0.0);
    }
}

#[test]
fn large_blocks_cause_no_second_pass() {
    for maps in [6, 14] {
        let mut job = plain_job(Order::Declared, 4000 * maps);
        job.records.iter_mut().for_each(|record| record.value.resize(100, 0));
        (job.config.codec, job.config.memory) = (Codec::Lz4 { reader_buffer: 1 << 18 }, 32 << 20);
        let mut reduce = Reduce::of(job, maps as usize);
        reduce.config.memory = 8 << 20;
        assert_eq!(share_stored(&reduce) > 0.9, maps == 6);
        assert_eq!(reduce.java.work.lock().unwrap().records_written, u64::from(4000 * maps));
    }
}
