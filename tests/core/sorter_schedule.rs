//! What a sorter does with a full buffer, without threads or files.

use fastrand::Rng;
use spillway::testing::{Budget, FullBuffer, SpillPoint, Step, next_step};

use crate::support::job::Job;
use crate::support::order::Order;

const MB: usize = 1 << 20;

/// Of a task with stock's default buffer, of which `beside_heap` may lie beside the heap.
fn budget(beside_heap: Option<usize>) -> Budget {
    let mut config = Job::new(Order::Text, 1, Vec::new()).config;
    (config.memory, config.beside_heap) = (100 * MB, beside_heap);
    Budget::new(&config.settings(1.0), config.sizes())
}

fn full(spill_point: SpillPoint, used: usize, free: usize) -> FullBuffer {
    FullBuffer {
        spill_point,
        has_combiner: false,
        may_compare_in_java: false,
        used,
        as_run: used / 2,
        limit: used,
        free,
        held: 0,
        has_runs: false,
        spilling: None,
        rest_of_round_fits: false,
    }
}

#[test]
fn a_round_that_may_end_does_so_after_the_last_spill() {
    let (budget, state) = (budget(None), full(SpillPoint::Allowed, 40 * MB, 90 * MB));
    assert_eq!(next_step(&budget, &state), Step::EndRound);
    let beside_spill = FullBuffer { spilling: Some(40 * MB), ..state };
    assert_eq!(next_step(&budget, &beside_spill), Step::AwaitSpill);
}

#[test]
fn a_round_that_must_last_grows_or_is_held_before_it_reaches_the_disk() {
    let (budget, state) = (budget(None), full(SpillPoint::NotYet, 40 * MB, 90 * MB));
    let step = |state| next_step(&budget, &state);
    assert_eq!(step(FullBuffer { rest_of_round_fits: true, ..state }), Step::GrowBuffer);
    assert_eq!(step(state), Step::HoldBuffer);
    assert_eq!(step(FullBuffer { free: 50 * MB, ..state }), Step::AllowSpill);
    assert_eq!(step(FullBuffer { free: 50 * MB, has_combiner: true, ..state }), Step::SpillBuffer);
}

#[test]
fn a_record_that_no_buffer_takes_is_stored_alone_after_those_before_it() {
    let (budget, state) = (budget(None), full(SpillPoint::Allowed, 0, 90 * MB));
    assert_eq!(next_step(&budget, &state), Step::StoreAlone);
    assert_eq!(next_step(&budget, &FullBuffer { has_runs: true, ..state }), Step::EndRound);
}

#[test]
fn in_a_container_the_first_round_takes_the_whole_loan_and_later_ones_half() {
    let budget = budget(Some(10 * MB));
    let step = |spill_point, held| {
        next_step(&budget, &FullBuffer { held, ..full(spill_point, 6 * MB, 6 * MB) })
    };
    assert_eq!(step(SpillPoint::NotYet, 90 * MB), Step::HoldBuffer);
    assert_eq!(step(SpillPoint::NotYet, 99 * MB), Step::EndRound);
    assert_eq!(step(SpillPoint::Allowed, 40 * MB), Step::HoldBuffer);
    assert_eq!(step(SpillPoint::Allowed, 48 * MB), Step::EndRound);
}

#[test]
fn no_state_breaks_a_promise() {
    let mut random = Rng::with_seed(9);
    let budgets = [budget(None), budget(Some(10 * MB))];
    for _ in 0..100_000 {
        let budget = &budgets[random.usize(..2)];
        let points = [SpillPoint::NotYet, SpillPoint::Allowed, SpillPoint::Required];
        let used = random.usize(..budget.working) * random.usize(..2);
        let state = FullBuffer {
            has_combiner: random.bool(),
            may_compare_in_java: random.bool(),
            held: random.usize(..100 * MB),
            has_runs: random.bool(),
            spilling: random.bool().then(|| random.usize(1..100 * MB)),
            rest_of_round_fits: random.bool(),
            ..full(points[random.usize(..3)], used, random.usize(used..=budget.working))
        };
        let step = next_step(budget, &state);
        assert!(
            step != Step::AwaitSpill || state.spilling.is_some(),
            "waits for nothing: {state:?}"
        );
        if state.has_combiner && state.spill_point == SpillPoint::NotYet {
            assert!(!matches!(step, Step::EndRound | Step::AllowSpill), "adds a pass: {state:?}");
        }
        if state.has_combiner && state.may_compare_in_java && state.spilling.is_some() {
            assert!(matches!(step, Step::AwaitSpill | Step::GrowBuffer), "runs both: {state:?}");
        }
        if step == Step::HoldBuffer && budget.loan > 0 {
            assert!(state.held + state.as_run + state.spilling.unwrap_or(0) <= budget.loan);
        }
    }
}
