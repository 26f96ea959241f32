//! Stalls stay bounded, and merge in any order.

use maplens_summary::{MOST_STALLS_AN_HOUR, Merge, Stall, Stalls, Timestamp};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn stall(start_s: i64, duration_ms: u64, ended: bool) -> Stall {
    let start = Timestamp(start_s * 1000);
    Stall { start, duration_ns: duration_ms * 1_000_000, ended, ..Stall::default() }
}

fn log_of(reports: &[Stall]) -> Stalls {
    let mut stalls = Stalls::default();
    reports.iter().for_each(|report| stalls.add(report.clone()));
    stalls
}

fn ended_count(stalls: &Stalls) -> u64 {
    stalls.counts()[&None].entries().iter().map(|(_, ended)| ended.count).sum()
}

#[test]
fn a_hung_round_that_is_reported_several_times_is_one_stall() {
    let last = stall(0, 27_000, true);
    let stalls = log_of(&[stall(0, 20_000, false), last.clone(), stall(0, 10_000, false)]);
    assert_eq!(Vec::from_iter(stalls.kept()), [&last]);
    assert_eq!(ended_count(&stalls), 1);
}

#[test]
fn a_storm_keeps_its_longest_stalls_while_all_are_counted() {
    let storm = Vec::from_iter((0..1000).map(|second| stall(second, 300 + second as u64, true)));
    let stalls = log_of(&storm);
    assert!(stalls.kept().eq(storm.iter().rev().take(MOST_STALLS_AN_HOUR)));
    assert_eq!(ended_count(&stalls), 1000);
}

/// Enough stalls in one hour to pass the limit, each reported up to three times as it grows.
fn reports() -> impl Strategy<Value = Vec<Stall>> {
    vec((1..50_u64, 1..4_u64), 90..130).prop_map(|rounds| {
        let reports = (0..).zip(rounds).flat_map(|(second, (step_s, reports))| {
            (1..=reports).map(move |report| stall(second, report * step_s * 1000, report == 3))
        });
        reports.collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn stalls_merge_to_the_same_in_any_order(
        (reports, shuffled) in reports()
            .prop_flat_map(|reports| (Just(reports.clone()), Just(reports).prop_shuffle())),
        batch_size in 1..200_usize,
    ) {
        let mut merged = Stalls::default();
        shuffled.chunks(batch_size).for_each(|batch| merged.merge(&log_of(batch)));
        prop_assert_eq!(merged, log_of(&reports));
    }
}
