//! A spill that changes on disk gives an error, never wrong output.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use fastrand::Rng;
use spillway::testing::{Cipher, Codec, Result};

use crate::support::draw::plain_job;
use crate::support::java::FileKind;
use crate::support::job::Job;
use crate::support::order::Order;

/// Runs `job`, letting `damage` at its first spill before the merge.
pub fn run_damaged(job: &Job, damage: impl FnOnce(&Path)) -> Result<u64> {
    job.drive(|collector| {
        job.collect(collector)?;
        // The first spill is complete once the second has begun.
        let deadline = Instant::now() + Duration::from_secs(20);
        while job.spills() < 2 {
            assert!(Instant::now() < deadline, "the job spills twice");
            thread::yield_now();
        }
        damage(&job.java.path(FileKind::Spill(0)));
        collector.flush()
    })
}

pub fn rewrite(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

fn assert_caught(rounds: usize, damage: fn(&Path, &mut Rng)) {
    let mut random = Rng::with_seed(8);
    for round in 0..rounds {
        let mut job = plain_job(Order::Text, 8000);
        job.config.codec =
            [Codec::None, Codec::Lz4 { reader_buffer: 8192 }, Codec::Zlib { level: 1 }][round % 3];
        if round % 2 == 1 {
            job.config.cipher = Cipher::Aes { key: vec![1; 16] };
        }
        let error = run_damaged(&job, |spill| damage(spill, &mut random)).unwrap_err();
        let spill = job.java.path(FileKind::Spill(0));
        assert!(error.to_string().contains(spill.to_str().unwrap()), "round {round}: {error}");
        assert!(job.java.files().is_empty());
    }
}

#[test]
fn a_deleted_spill() {
    assert_caught(6, |spill, _| fs::remove_file(spill).unwrap());
}

#[test]
fn a_truncated_spill() {
    assert_caught(6, |spill, _| rewrite(spill, Vec::clear));
    assert_caught(60, |spill, random| {
        rewrite(spill, |bytes| bytes.truncate(random.usize(..bytes.len())));
    });
}

#[test]
fn a_flipped_bit() {
    assert_caught(300, |spill, random| {
        rewrite(spill, |bytes| {
            let in_first_header = random.u8(..3) == 0;
            let at = random.usize(..if in_first_header { 12 } else { bytes.len() });
            bytes[at] ^= 1 << random.u8(..8);
        });
    });
}

#[test]
fn one_spill_in_place_of_another() {
    assert_caught(6, |spill, _| {
        fs::copy(spill.with_file_name(format!("{:?}", FileKind::Spill(1))), spill).unwrap();
    });
}
