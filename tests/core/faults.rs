//! Fails each system call of a run in turn, through `tests/faults/preload.c`.

use std::ffi::{CStr, c_int, c_long, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{fs, io, mem, thread};

use spillway::testing::{Cipher, Codec, Combine, Error, Result};

use crate::ranges::{meet_in_merge, roomy_job};
use crate::support::draw::plain_job;
use crate::support::heap;
use crate::support::java::TestJava;
use crate::support::job::Job;
use crate::support::order::Order;
use crate::support::process::{alone, status};
use crate::support::reduce::Reduce;

const SHORT: c_int = -1;

fn symbol(name: &CStr) -> *mut c_void {
    // SAFETY: the name is a C string.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    assert!(!address.is_null(), "the fault library is preloaded");
    address
}

fn arm(call: c_long, fault: c_int) {
    // SAFETY: this is the function's signature.
    let arm: extern "C" fn(c_long, c_int) = unsafe { mem::transmute(symbol(c"faults_arm")) };
    arm(call, fault);
}

fn count(name: &CStr) -> c_long {
    // SAFETY: all of the library's counters have this signature.
    let count: extern "C" fn() -> c_long = unsafe { mem::transmute(symbol(name)) };
    count()
}

/// Descriptors, threads, mappings and heap bytes.
fn resources() -> (usize, usize, c_long, usize) {
    let descriptors = fs::read_dir("/proc/self/fd").unwrap().count();
    let (threads, mappings) = (status("Threads"), count(c"faults_live_mappings"));
    (descriptors, threads, mappings, heap::LIVE_BYTES.load(Relaxed))
}

/// A task of either side.
trait Faulty {
    fn java(&self) -> &TestJava;

    /// Runs it, calls `disarm`, and then checks the result if there is one.
    fn run_and_check(&self, disarm: &mut dyn FnMut()) -> Result<()>;
}

impl Faulty for Job {
    fn java(&self) -> &TestJava {
        &self.java
    }

    fn run_and_check(&self, disarm: &mut dyn FnMut()) -> Result<()> {
        let result = self.run();
        disarm();
        result.map(|_| self.check_output())
    }
}

impl Faulty for Reduce {
    fn java(&self) -> &TestJava {
        &self.java
    }

    fn run_and_check(&self, disarm: &mut dyn FnMut()) -> Result<()> {
        let result = self.run();
        disarm();
        result.map(|records| self.check(records))
    }
}

/// Returns whether the task failed, and how many calls it made.
fn run_with_fault(job: impl Faulty, call: c_long, fault: c_int) -> (bool, c_long) {
    let mut calls = 0;
    arm(call, fault);
    let result = job.run_and_check(&mut || {
        calls = count(c"faults_calls");
        arm(0, 0);
    });
    let Err(error) = result else { return (false, calls) };
    assert!(!matches!(error, Error::CorruptSegment(_)), "call {call} blames a map: {error}");
    let message = error.to_string();
    let names_file = message.contains(job.java().folder.path().to_str().unwrap());
    assert!(names_file || matches!(error, Error::Memory { .. }), "call {call}: {message}");
    assert!(message.contains(&io::Error::from_raw_os_error(fault).to_string()), "{message}");
    assert_eq!(job.java().files(), [] as [&std::path::Path; 0], "call {call}: {message}");
    (true, calls)
}

fn fail_each_call<T: Faulty>(job: fn() -> T, faults: &[c_int]) {
    alone(env!("SPILLWAY_FAULT_LIBRARY"), || {
        let (_, calls) = run_with_fault(job(), 0, 0);
        // A thread that has been joined may still be counted for a moment.
        thread::sleep(Duration::from_millis(200));
        let before = resources();
        for &fault in faults {
            let mut failures = 0;
            for call in 1..=calls {
                failures += c_long::from(run_with_fault(job(), call, fault).0);
                let deadline = Instant::now() + Duration::from_secs(10);
                while resources() != before {
                    assert!(
                        Instant::now() < deadline,
                        "call {call}: {before:?}, {:?}",
                        resources()
                    );
                }
            }
            match fault {
                SHORT => assert_eq!(failures, 0),
                libc::EINTR => assert!(failures < calls / 3, "{failures} of {calls}"),
                _ => assert!(failures > calls * 3 / 4, "{failures} of {calls}"),
            }
        }
        assert!(calls > 50);
    });
}

fn with_combiner_and_codec() -> Job {
    let mut job = plain_job(Order::Text, 6000);
    (job.config.combine, job.config.codec) = (Combine::Java, Codec::Zlib { level: 1 });
    job
}

#[test]
fn errors_name_the_file_and_leave_nothing() {
    fail_each_call(with_combiner_and_codec, &[libc::ENOSPC, libc::EIO, libc::EMFILE, libc::ENOMEM]);
}

#[test]
fn short_and_interrupted_transfers_are_repeated() {
    fail_each_call(with_combiner_and_codec, &[SHORT, libc::EINTR]);
}

#[test]
fn errors_beside_the_hash_table() {
    let job = || {
        let mut job = plain_job(Order::Text, 6000);
        job.config.combine = Combine::Sum { width: 4 };
        job
    };
    fail_each_call(job, &[libc::ENOMEM]);
}

#[test]
fn errors_in_any_range_of_the_output() {
    let job = || roomy_job(Order::Text, 20_000);
    let mut watched = job();
    let threads = meet_in_merge(&mut watched, |_| Ok(()));
    watched.check();
    assert!(threads() == 2 && watched.spills() > 0, "this job merges spills in ranges");
    fail_each_call(job, &[libc::EIO]);
}

#[test]
fn errors_around_large_values() {
    let job = || {
        let mut job = plain_job(Order::Int, 6);
        job.records.iter_mut().for_each(|record| record.value.resize(1_100_000, 0));
        (job.config.memory, job.config.spill_share) = (32 << 20, 0.07);
        job
    };
    fail_each_call(job, &[libc::ENOSPC]);
}

#[test]
fn errors_behind_the_merge() {
    let job = || {
        let mut job = plain_job(Order::Int, 70);
        job.records.iter_mut().for_each(|record| record.value.resize(100_000, 0));
        job.config.memory = 8 << 20;
        job.config.spill_share = 0.3;
        // A plain output would be written in ranges instead.
        job.config.cipher = Cipher::Aes { key: vec![1; 16] };
        job
    };
    fail_each_call(job, &[libc::ENOSPC]);
}

#[test]
fn errors_on_the_reduce_side_blame_no_map() {
    let reduce = || {
        let mut job = plain_job(Order::Text, 1800);
        job.records[0].value = vec![1; 130 << 10];
        (job.config.memory, job.config.codec) = (2 << 20, Codec::Lz4 { reader_buffer: 1 << 18 });
        let mut reduce = Reduce::of(job, 15);
        (reduce.stock.heap, reduce.stock.merge_share) = (115_000, 0.08);
        reduce
    };
    fail_each_call(reduce, &[libc::ENOSPC, libc::EIO, SHORT]);
}
