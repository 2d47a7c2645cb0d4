//! The pool by itself.

use std::collections::HashSet;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier, mpsc};
use std::thread;

use spillway::testing::{Error, Pipe, Workers};

use crate::support::java::TestJava;
use crate::support::order::Order;

/// Returns how many threads the pool has started.
fn with_pool(size: usize, test: impl FnOnce(&Workers)) -> usize {
    let java = Arc::new(TestJava::new(Order::Int));
    let workers = Workers::new(size, java.clone());
    test(&workers);
    workers.close();
    java.join_workers();
    java.workers_started.load(SeqCst)
}

#[test]
fn without_workers_everything_runs_on_the_caller() {
    let (caller, here) = (thread::current().id(), || Ok(thread::current().id()));
    let started = with_pool(0, |workers| {
        assert_eq!(workers.start(here).unwrap().result().unwrap(), caller);
        assert_eq!(workers.offer(here).unwrap().result().unwrap(), caller);
        assert_eq!(workers.for_each(vec![(); 3], 3, |()| here()).unwrap(), [caller; 3]);
    });
    assert_eq!(started, 0);
}

#[test]
fn no_thread_starts_before_there_is_work() {
    assert_eq!(with_pool(3, |_| {}), 0);
}

#[test]
fn every_lane_gets_a_thread_and_results_keep_their_order() {
    let started = with_pool(3, |workers| {
        let meeting = Barrier::new(4);
        let results = workers.for_each((0..20).collect(), usize::MAX, |item| {
            if item < 4 {
                meeting.wait();
            }
            Ok((item, thread::current().id()))
        });
        let (items, threads): (Vec<_>, HashSet<_>) = results.unwrap().into_iter().unzip();
        assert_eq!((items, threads.len()), ((0..20).collect(), 4));
    });
    assert_eq!(started, 3);
}

#[test]
fn the_first_failure_ends_the_items_and_a_panic_is_one() {
    for size in [0, 1, 3] {
        with_pool(size, |workers| {
            let result = workers.for_each((0..100).collect(), usize::MAX, |item| {
                assert!(item != 5, "on purpose");
                Ok(())
            });
            assert!(matches!(result, Err(Error::Panic(text)) if text == "on purpose"));
        });
    }
}

#[test]
fn a_thread_that_would_wait_takes_offered_work() {
    with_pool(1, |workers| {
        let (pool, (sender, receiver)) = (workers.clone(), mpsc::channel());
        // The only worker is busy until another thread has done what it offers.
        let job = workers.start(move || {
            let _offered = pool.offer(move || Ok(sender.send(thread::current().id())))?;
            Ok(receiver.recv().unwrap())
        });
        assert_eq!(job.unwrap().result().unwrap(), thread::current().id());
    });
}

#[test]
fn a_wait_that_is_given_up_leaves_the_job_running() {
    with_pool(1, |workers| {
        let (sender, receiver) = mpsc::channel();
        let job = workers.start(move || Ok(receiver.recv().unwrap())).unwrap();
        assert!(matches!(job.wait(&|| Err(Error::Interrupted)), Err(Error::Interrupted)));
        sender.send(7).unwrap();
        assert_eq!(job.result().unwrap(), 7);
    });
}

#[test]
fn closing_ends_a_wait_and_refuses_more_work() {
    with_pool(1, |workers| {
        let (pool, (sender, receiver)) = (workers.clone(), mpsc::channel::<()>());
        let job = workers.start(move || {
            pool.close();
            Ok(receiver.recv())
        });
        assert!(matches!(job.unwrap().result(), Err(Error::Closed)));
        assert!(matches!(workers.offer(|| Ok(())), Err(Error::Closed)));
        drop(sender);
    });
}

#[test]
fn a_pipe_keeps_its_order_and_stops_at_a_failure() {
    for (size, depth) in [(0, 1), (0, 4), (1, 1), (1, 4), (3, 8)] {
        with_pool(size, |workers| {
            let mut pipe = Pipe::new(workers, depth, 0, |count, item: &mut (u32, u32)| {
                (item.1, *count) = (*count, *count + 1);
                if item.0 == 5000 { Err(Error::Java("mine".into())) } else { Ok(()) }
            });
            (0..depth as u32).for_each(|item| pipe.send((item, 0)).unwrap());
            for item in 0..5000 {
                assert_eq!(pipe.receive().unwrap(), Some((item, item)));
                pipe.send((item + depth as u32, 0)).unwrap();
            }
            assert_eq!(pipe.receive().unwrap_err().to_string(), "mine");
            assert!(!matches!(pipe.receive(), Ok(Some(_))));
        });
    }
}
