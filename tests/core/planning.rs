//! The merge plan and the memory budget, by themselves.

use fastrand::Rng;
use spillway::testing::{Budget, MergeLimits, OrderSource};

use crate::support::job::Job;
use crate::support::order::Order;

#[test]
fn runs_that_fit_are_not_merged_early() {
    let limits = MergeLimits { runs: 4, memory: 100 };
    assert_eq!(limits.early_merge(&[25; 4], 0), None);
    assert_eq!(limits.early_merge(&[1000; 2], 0), None, "two always fit");
}

#[test]
fn an_early_merge_takes_no_more_runs_than_it_must() {
    let limits = MergeLimits { runs: 4, memory: 100 };
    assert_eq!(limits.early_merge(&[1; 5], 0), Some(0..2));
    assert_eq!(limits.early_merge(&[1; 6], 1), Some(1..4));
    assert_eq!(limits.early_merge(&[1; 20], 3), Some(3..7));
    assert_eq!(limits.early_merge(&[40; 4], 3), Some(0..2), "it starts over at the end");
}

#[test]
fn early_merges_fit_their_limits_and_come_to_an_end() {
    let mut random = Rng::with_seed(5);
    for _ in 0..500 {
        let limits = MergeLimits { runs: random.usize(2..20), memory: random.usize(..500) };
        let mut runs: Vec<_> = (0..random.usize(..200)).map(|_| random.usize(1..100)).collect();
        let mut start = 0;
        while let Some(group) = limits.early_merge(&runs, start) {
            let merged = &runs[group.clone()];
            assert!(merged.len() >= 2 && limits.fit(merged.len(), merged.iter().sum()));
            start = group.start + 1;
            runs.splice(group, [*merged.iter().max().unwrap()]);
        }
        assert!(limits.fit(runs.len(), runs.iter().sum()));
    }
}

#[test]
fn the_budget_stays_near_its_bound_and_holds_one_of_stocks_spills() {
    let mut config = Job::new(Order::Text, 1, Vec::new()).config;
    for megabytes in [1, 2, 10, 43, 100, 512, 2047] {
        for (share, source) in [0.05, 0.8, 1.0]
            .into_iter()
            .flat_map(|share| [(share, OrderSource::Exact), (share, OrderSource::Java)])
        {
            (config.memory, config.spill_share, config.order_source) =
                (megabytes << 20, share, source);
            let budget = Budget::new(&config.settings(1.0), config.sizes());
            assert!(budget.framework_spill <= budget.working && budget.working <= config.memory);
            assert!(
                budget.first_buffer <= budget.working && 2 * budget.later_buffer <= budget.working
            );
            assert_eq!(budget.merge_limits(1000).memory, budget.working - 1000);
            let java = if source == OrderSource::Java { budget.java } else { 0 };
            if share <= 0.8 && megabytes >= 100 {
                assert!(budget.working + java + 24 * budget.chunk <= config.memory);
            }
        }
    }
}
