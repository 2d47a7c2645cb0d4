//! Where a reducer's segments go and when they are merged, without threads or files.

use spillway::testing::{
    Combine, HeldMerge, MergerBudget, OrderSource, Place, Schedule, ShuffleConfig, StockShuffle,
    Usage,
};

use crate::support::job::Job;
use crate::support::order::Order;

const MB: u64 = 1 << 20;
/// Stock holds 700 MB of this, in segments of up to 175 MB, and merges at 462 MB.
const HEAP: u64 = 1000 * MB;

fn usual(maps: usize) -> ShuffleConfig {
    let (input_share, segment_share, merge_share, kept_share) = (0.7, 0.25, 0.66, 0.0);
    ShuffleConfig {
        maps,
        heap: HEAP,
        input_share,
        segment_share,
        merge_share,
        kept_share,
        stores_segments: false,
    }
}

fn schedule(stock: ShuffleConfig, order_source: OrderSource, combine: Combine) -> Schedule {
    let mut config = Job::new(Order::Text, 1, Vec::new()).config;
    (config.memory, config.order_source, config.combine) = (12 << 20, order_source, combine);
    let (settings, points) = (config.settings(1.0), StockShuffle::new(&stock, config.merge_factor));
    Schedule::new(&settings, stock.maps, MergerBudget::new(&settings, stock.maps), Box::new(points))
}

fn in_heap(heap: u64, is_merging: bool) -> Usage {
    Usage { heap, is_merging, ..Usage::default() }
}

/// Commits segments of `size` until a merge is due, and returns their number and the merge.
fn first_merge(schedule: &mut Schedule, size: u64, most: u64) -> Option<(u64, HeldMerge)> {
    let mut usage = Usage::default();
    (1..=most).find_map(|count| {
        let place = schedule.place(size, usage).unwrap();
        match place {
            Place::Native => {
                (usage.native, usage.native_runs) = (usage.native + size, usage.native_runs + 1);
            }
            Place::Heap => usage.heap += size,
            Place::Disk => {}
        }
        Some((count, schedule.commit(size, place, usage)?))
    })
}

#[test]
fn few_maps_borrow_nothing_and_merge_nothing_early() {
    let mut schedule = schedule(usual(100), OrderSource::Exact, Combine::None);
    assert_eq!(schedule.place(MB, Usage::default()), Some(Place::Native));
    assert_eq!(first_merge(&mut schedule, 2 * MB, 2), None);
    let usage = Usage { native: 2 * MB, native_runs: 1, ..Usage::default() };
    assert_eq!(schedule.place(2 * MB, usage), Some(Place::Disk));
    assert_eq!(first_merge(&mut schedule, 20 * MB, 98), None);
}

#[test]
fn many_maps_are_gathered_to_as_many_runs_as_the_last_merge_takes() {
    for (maps, size) in [(200, 1_400_000), (1000, 400_000), (4000, 400_000), (100_000, 100)] {
        let mut schedule = schedule(usual(maps), OrderSource::Exact, Combine::None);
        let (count, merge) = first_merge(&mut schedule, size, maps as u64).unwrap();
        assert!(!merge.combines && count * size <= 64 * MB, "{maps} maps: {count}");
        assert!(size < 1000 || maps as u64 / count <= 128, "{maps} maps: {count}");
    }
}

#[test]
fn the_jobs_comparator_merges_no_sooner_than_in_stock() {
    for source in [OrderSource::Java, OrderSource::Inferred, OrderSource::Partial] {
        let mut schedule = schedule(usual(5000), source, Combine::None);
        assert_eq!(schedule.spilled_to_merge(1000), 0);
        assert_eq!(first_merge(&mut schedule, 4 * MB, 5000).unwrap().0, 116);
        assert!(schedule.spilled_to_merge(1000) > 0);
    }
}

#[test]
fn stock_merges_on_disk_from_nineteen_files_on() {
    let stock = ShuffleConfig { segment_share: 0.0, ..usual(5000) };
    let mut schedule = schedule(stock, OrderSource::Java, Combine::None);
    assert_eq!(first_merge(&mut schedule, MB, 18), None);
    assert_eq!(schedule.spilled_to_merge(1000), 0);
    assert_eq!(first_merge(&mut schedule, MB, 1), None);
    assert!(schedule.spilled_to_merge(1000) > 0);
}

#[test]
fn a_combiner_runs_exactly_where_stocks_does() {
    let mut schedule = schedule(usual(100), OrderSource::Exact, Combine::Java);
    assert_eq!(first_merge(&mut schedule, 176 * MB, 5), None, "these go to disk");
    assert_eq!(first_merge(&mut schedule, 10 * MB, 95), Some((47, HeldMerge { combines: true })));
}

#[test]
fn full_memory_stalls_a_fetcher_only_while_a_merge_is_freeing_it() {
    let schedule = schedule(usual(100), OrderSource::Exact, Combine::Java);
    assert_eq!(schedule.place(10 * MB, in_heap(750 * MB, true)), None);
    assert_eq!(schedule.place(10 * MB, in_heap(750 * MB, false)), Some(Place::Disk));
    assert_eq!(schedule.place(200 * MB, in_heap(750 * MB, true)), Some(Place::Disk));
    assert_eq!(schedule.place(10 * MB, in_heap(600 * MB, true)), Some(Place::Heap));
}

/// MAPREDUCE-6724 and MAPREDUCE-5649: sizes beyond an int.
#[test]
fn a_segment_of_two_gibibytes_is_not_held() {
    let stock = ShuffleConfig { heap: 64 << 30, kept_share: 1.0, ..usual(4) };
    let mut schedule = schedule(stock, OrderSource::Exact, Combine::Java);
    assert_eq!(schedule.place(1 << 31, Usage::default()), Some(Place::Disk));
    assert_eq!(first_merge(&mut schedule, 1 << 30, 3), None);
    assert_eq!(schedule.place(1 << 30, in_heap(3 << 30, true)), Some(Place::Heap));
    assert!(schedule.kept_in_heap() > 3 << 30);
}
