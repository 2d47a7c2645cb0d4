//! Tasks that end early: closed, interrupted, or failed by their host.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::thread;

use spillway::testing::{Combine, Error, FileKind};

use crate::support::draw::plain_job;
use crate::support::host::Call;
use crate::support::job::Job;
use crate::support::order::Order;

const STAGES: [Call; 6] = [
    Call::Sort,
    Call::Combine,
    Call::Allocate(FileKind::Spill(1)),
    Call::Merge,
    Call::Allocate(FileKind::Output),
    Call::Allocate(FileKind::Index),
];

fn job_with_every_stage() -> Job {
    let mut job = plain_job(Order::IgnoringCase, 20_000);
    job.config.combine = Combine::Java;
    job
}

#[test]
fn an_error_of_the_host_comes_back_as_itself() {
    for stage in STAGES.into_iter().chain([Call::Report]) {
        let mut job = job_with_every_stage();
        job.host_mut().hook =
            Arc::new(
                move |call| if call == stage { Err(Error::Java("mine".into())) } else { Ok(()) },
            );
        assert_eq!(job.run().unwrap_err().to_string(), "mine", "{stage:?}");
        assert!(job.host.files().is_empty());
    }
}

#[test]
fn a_panic_is_an_error() {
    for stage in STAGES {
        let mut job = job_with_every_stage();
        job.host_mut().hook = Arc::new(move |call| {
            assert!(call != stage, "on purpose");
            Ok(())
        });
        assert!(matches!(job.run(), Err(Error::Panic(text)) if text == "on purpose"));
        assert!(job.host.files().is_empty());
    }
}

/// Holds the task at its first call of `stage` while another thread does `end`.
fn end_during(stage: Call, end: fn(&Job, &spillway::testing::Collector)) -> Error {
    let mut job = job_with_every_stage();
    let (meeting, visits) = (Arc::new(Barrier::new(2)), AtomicUsize::new(0));
    let hook_meeting = meeting.clone();
    job.host_mut().hook = Arc::new(move |call| {
        if call == stage && visits.fetch_add(1, SeqCst) == 0 {
            hook_meeting.wait();
            hook_meeting.wait();
        }
        Ok(())
    });
    let result = job.drive(|collector| {
        thread::scope(|scope| {
            scope.spawn(|| {
                meeting.wait();
                end(&job, collector);
                meeting.wait();
            });
            job.collect(collector).and_then(|()| collector.flush())
        })
    });
    assert!(job.host.files().is_empty(), "{stage:?}");
    result.unwrap_err()
}

#[test]
fn another_thread_can_close_at_any_stage() {
    for stage in STAGES {
        assert!(matches!(end_during(stage, |_, collector| collector.close()), Error::Closed));
    }
}

#[test]
fn an_interrupt_ends_any_stage() {
    for stage in STAGES {
        let error = end_during(stage, |job, _| job.host.interrupted.store(true, SeqCst));
        assert_eq!(error.to_string(), "interrupted");
    }
}

#[test]
fn nothing_is_taken_after_close() {
    let job = plain_job(Order::Text, 20_000);
    job.drive(|collector| {
        job.collect(collector)?;
        collector.close();
        collector.close();
        assert!(matches!(job.collect(collector), Err(Error::Closed)));
        assert!(matches!(collector.flush(), Err(Error::Closed)));
        Ok(())
    })
    .unwrap();
    assert!(job.spills() > 1 && job.host.files().is_empty());
}
