//! Tasks that end early: closed, interrupted, or failed by Java. The harness shows for each that its
//! account is back at zero and that its workers have ended.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::thread;

use spillway::testing::{Collector, Combine, Error, Result};

use crate::support::draw::plain_job;
use crate::support::java::{Call, FileKind, TestJava};
use crate::support::job::Job;
use crate::support::order::Order;
use crate::support::reduce::Reduce;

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
fn an_error_from_java_comes_back_as_itself() {
    for stage in STAGES.into_iter().chain([Call::Report, Call::StartWorker]) {
        let mut job = job_with_every_stage();
        job.java_mut().hook =
            Arc::new(
                move |call| if call == stage { Err(Error::Java("mine".into())) } else { Ok(()) },
            );
        assert_eq!(job.run().unwrap_err().to_string(), "mine", "{stage:?}");
        assert!(job.java.files().is_empty());
    }
}

#[test]
fn a_panic_is_an_error() {
    for stage in STAGES {
        let mut job = job_with_every_stage();
        job.java_mut().hook = Arc::new(move |call| {
            assert!(call != stage, "on purpose");
            Ok(())
        });
        assert!(matches!(job.run(), Err(Error::Panic(text)) if text == "on purpose"));
        assert!(job.java.files().is_empty());
    }
}

/// Holds the task at its first call of `stage` while another thread does `end`.
fn end_during(stage: Call, end: fn(&Job, &Collector)) -> Error {
    let mut job = job_with_every_stage();
    let (meeting, visits) = (Arc::new(Barrier::new(2)), AtomicUsize::new(0));
    let hook_meeting = meeting.clone();
    job.java_mut().hook = Arc::new(move |call| {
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
    assert!(job.java.files().is_empty(), "{stage:?}");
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
        let error = end_during(stage, |job, _| job.java.interrupted.store(true, SeqCst));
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
    assert!(job.spills() > 1 && job.java.files().is_empty());
}

/// Runs a new task for each of its calls to Java, and fails that call. Returns their number.
fn fail_each_call<T>(
    task: impl Fn() -> T,
    java: fn(&mut T) -> &mut Arc<TestJava>,
    run: fn(&T) -> Result<()>,
) -> usize {
    let fails = |&doomed: &usize| {
        let (mut task, calls) = (task(), Arc::new(AtomicUsize::new(0)));
        let counted = calls.clone();
        Arc::get_mut(java(&mut task)).unwrap().hook = Arc::new(move |_| {
            let is_doomed = counted.fetch_add(1, SeqCst) == doomed;
            if is_doomed { Err(Error::Java("mine".into())) } else { Ok(()) }
        });
        let (result, java) = (run(&task), java(&mut task));
        assert_eq!(Arc::strong_count(java), 1, "call {doomed} leaves nothing that holds Java");
        let Err(error) = result else {
            assert!(calls.load(SeqCst) <= doomed, "the failure of call {doomed} is lost");
            return false;
        };
        assert_eq!(error.to_string(), "mine", "call {doomed}");
        assert!(java.files().is_empty(), "call {doomed}");
        true
    };
    (0..).take_while(fails).count()
}

#[test]
fn a_map_task_may_fail_at_any_call_to_java() {
    for (order, combine, workers) in [
        (Order::Text, Combine::None, 3),
        (Order::Declared, Combine::Java, 1),
        (Order::IgnoringCase, Combine::None, 0),
    ] {
        let job = || {
            let mut job = plain_job(order, 5000);
            (job.config.combine, job.config.workers) = (combine, workers);
            job.config.beside_heap = Some(128 << 10);
            job
        };
        let calls = fail_each_call(job, |job| &mut job.java, |job| job.run().map(drop));
        assert!(calls > 30, "{order:?}: {calls}");
    }
}

#[test]
fn a_reduce_task_may_fail_at_any_call_to_java() {
    for (order, combine, workers) in
        [(Order::Text, Combine::Java, 1), (Order::IgnoringCase, Combine::None, 0)]
    {
        let outputs = Reduce::of(plain_job(order, 4000), 8).outputs;
        let reduce = || {
            let mut reduce = Reduce::of(Job::new(order, 1, Vec::new()), 0);
            (reduce.outputs, reduce.stock.heap) = (outputs.clone(), 120_000);
            (reduce.config.combine, reduce.config.workers) = (combine, workers);
            reduce
        };
        let calls =
            fail_each_call(reduce, |reduce| &mut reduce.java, |reduce| reduce.run().map(drop));
        assert!(calls > 20, "{order:?}: {calls}");
    }
}

#[test]
fn a_task_that_fails_to_open_holds_nothing() {
    let mut job = plain_job(Order::Text, 0);
    job.config.key_fields = vec![i32::MAX];
    assert!(Collector::new(job.config.clone(), job.java.clone()).is_err());
    let mut reduce = Reduce::of(plain_job(Order::Text, 0), 0);
    reduce.config.key_fields = vec![i32::MAX];
    assert!(reduce.open().is_err());
    for java in [&job.java, &reduce.java] {
        // The account and the pool both hold Java, so neither is left.
        assert_eq!(Arc::strong_count(java), 1);
        assert_eq!((java.workers_started.load(SeqCst), java.borrowed.load(SeqCst)), (0, 0));
        assert!(java.files().is_empty());
    }
}
