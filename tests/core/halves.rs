//! The final merge on two threads, and the disk that it needs.

use std::os::unix::fs::MetadataExt;
use std::sync::{Arc, Mutex};
use std::{fs, iter};

use spillway::testing::{Codec, Error, FileKind, Result};

use crate::support::draw::plain_job;
use crate::support::job::Job;
use crate::support::meeting::meet_after;
use crate::support::order::Order;

/// Holds the final merge until two threads are in it. See `meet_after`.
pub fn meet_in_merge(
    job: &mut Job,
    step: impl Fn(bool) -> Result<()> + Send + Sync + 'static,
) -> Box<dyn Fn() -> usize> {
    meet_after(job, FileKind::Index, step)
}

pub fn roomy_job(order: Order, records: u32) -> Job {
    let mut job = plain_job(order, records);
    job.config.memory = 1 << 20;
    job
}

#[test]
fn two_threads_write_what_one_would() {
    for order in [Order::Text, Order::Int, Order::Declared] {
        // More records with sort keys would leave the buffer for a run in memory, which is not halved.
        let few = if order == Order::Declared { 3000 } else { 7000 };
        for (records, distinct) in
            [(few, few as usize), (60_000, 60_000), (7000, 50), (150_000, 50)]
        {
            let mut job = roomy_job(order, records);
            for index in distinct..job.records.len() {
                job.records[index].key = job.records[index % distinct].key.clone();
            }
            if order == Order::Declared && records <= 7000 {
                // Stock would not have spilled, so the job's comparator keeps to one thread.
                continue;
            }
            let threads = meet_in_merge(&mut job, |_| Ok(()));
            job.check();
            assert_eq!((threads(), job.spills() > 0), (2, records > 7000), "{order:?} {records}");
        }
    }
}

#[test]
fn either_half_can_fail_the_task() {
    for on_mapper in [false, true] {
        let mut job = roomy_job(Order::Text, 60_000);
        let fail = move |is_mapper| {
            if is_mapper == on_mapper { Err(Error::Java("mine".into())) } else { Ok(()) }
        };
        let threads = meet_in_merge(&mut job, fail);
        assert_eq!(job.run().unwrap_err().to_string(), "mine");
        assert!(threads() == 2 && job.host.files().is_empty());

        let mut job = roomy_job(Order::Text, 60_000);
        let threads = meet_in_merge(&mut job, move |is_mapper| {
            assert!(is_mapper != on_mapper, "on purpose");
            Ok(())
        });
        assert!(matches!(job.run(), Err(Error::Panic(text)) if text == "on purpose"));
        assert!(threads() == 2 && job.host.files().is_empty());
    }
}

/// The most that the task's files take at once, as a multiple of its output. Stock's is 2.
fn peak_disk(codec: Codec, filler: usize) -> f64 {
    let mut job = roomy_job(Order::Text, 60_000);
    job.config.codec = codec;
    job.records.iter_mut().for_each(|record| record.value.resize(filler, 0));
    let (peak, folder) = (Arc::new(Mutex::new(0)), job.host.folder.path().to_owned());
    let seen = peak.clone();
    job.host_mut().hook = Arc::new(move |_| {
        // The lock stops the other half at its next report, so no byte counts in two files.
        let mut peak = peak.lock().unwrap();
        let files = fs::read_dir(&folder).unwrap().filter_map(|file| file.ok()?.metadata().ok());
        // A length would include the hole before the output's upper half.
        *peak = files.map(|file| 512 * file.blocks()).sum::<u64>().max(*peak);
        Ok(())
    });
    let output = job.run().unwrap();
    job.check_output();
    assert!(job.spills() > 3);
    *seen.lock().unwrap() as f64 / output as f64
}

#[test]
fn spills_give_way_to_the_output() {
    let plain = peak_disk(Codec::None, 20);
    assert!((0.8..1.5).contains(&plain), "{plain}");
    for codec in [Codec::Snappy { reader_buffer: 1 << 18 }, Codec::Lz4 { reader_buffer: 1 << 18 }] {
        for filler in [20, 100] {
            let compressed = peak_disk(codec, filler);
            assert!((0.8..3.0).contains(&compressed), "{compressed}");
        }
    }
}

#[test]
fn both_halves_of_large_spills_begin_with_files_of_staggered_sizes() {
    let mut job = roomy_job(Order::Int, 40_000);
    job.records.iter_mut().for_each(|record| record.value.resize(300, 0));
    // A chunk's size is rounded down to a power of two, so this memory gives a spill the most chunks.
    job.config.memory = 2000 << 10;
    let threads = meet_in_merge(&mut job, |_| Ok(()));
    let sizes_of = |spill| {
        let first = job.host.path(FileKind::Spill(spill));
        let later = (1..).map(|file| first.with_added_extension(file.to_string()));
        let files = iter::once(first.clone()).chain(later);
        files.map_while(|file| Some(file.metadata().ok()?.len())).collect::<Vec<_>>()
    };
    let spills = job.drive(|collector| {
        job.collect(collector)?;
        // Over ten spills have begun, so these are complete.
        let spills: Vec<_> = (1..8).map(sizes_of).collect();
        collector.flush().map(|_| spills)
    });
    job.check_output();
    assert!(threads() == 2 && job.spills() > 10);
    let spills = spills.unwrap();
    assert!(spills.is_sorted_by(|earlier, later| earlier[0] > later[0]), "{spills:?}");
    for files in &spills {
        // A file ends with a whole chunk, of a little over 8 KB.
        assert!(files[1..].iter().any(|size| size.abs_diff(files[0]) < 9000), "{files:?}");
    }
}
