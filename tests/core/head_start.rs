//! A full buffer's sort that begins while the last spill is still running.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

use spillway::testing::FileKind;

use crate::support::draw::plain_job;
use crate::support::host::Call;
use crate::support::job::Job;
use crate::support::order::{Order, WILDCARD};

/// Holds the third spill until another thread has checked the order of a partition. Returns whether
/// that has happened.
fn hold_a_spill(job: &mut Job) -> Arc<AtomicBool> {
    let (is_held, changed) = (Mutex::new(false), Condvar::new());
    let (mapper, was_released) = (thread::current().id(), Arc::new(AtomicBool::new(false)));
    let result = was_released.clone();
    job.host_mut().hook = Arc::new(move |call| {
        let mut is_held = is_held.lock().unwrap();
        if call == Call::Allocate(FileKind::Spill(2)) {
            *is_held = true;
            drop(changed.wait_timeout_while(is_held, Duration::from_secs(10), |is_held| *is_held));
        } else if call == Call::Check && *is_held && thread::current().id() != mapper {
            *is_held = false;
            was_released.store(true, SeqCst);
            changed.notify_all();
        }
        Ok(())
    });
    result
}

#[test]
fn the_spill_thread_ends_a_sort_that_another_began_even_after_a_hand_over() {
    for has_wildcards in [false, true] {
        let mut job = plain_job(Order::WildcardFirst, 30_000);
        job.records.retain(|record| record.key != WILDCARD);
        for (index, record) in job.records.iter_mut().enumerate() {
            record.partition = index as u32 % 16;
            // Distinct keys keep the buffers plain.
            record.key[0] += 4;
            record.key.extend((index as u32).to_be_bytes());
        }
        job.config.partitions = 16;
        let was_released = hold_a_spill(&mut job);
        if has_wildcards {
            make_the_held_spill_disprove_the_guess(&mut job);
        }
        job.check();
        assert!(was_released.load(SeqCst));
        assert_eq!(job.host.has_taken_over.load(SeqCst), has_wildcards);
    }
}

/// Each round from the third on gets a wildcard.
fn make_the_held_spill_disprove_the_guess(job: &mut Job) {
    job.records[THIRD_ROUND..]
        .iter_mut()
        .step_by(301)
        .for_each(|record| record.key = WILDCARD.to_vec());
}

/// The first two rounds have fewer records than this.
const THIRD_ROUND: usize = 4000;
