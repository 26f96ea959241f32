//! The laws that the rest of maplens leans on.

use std::collections::BTreeSet;

use maplens_summary::{
    Change, Intervals, LifecycleEvent, MapDay, Merge, Quarter, Span, TickTotals, Timestamp,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn spans() -> impl Strategy<Value = Vec<Span>> {
    let span = |(start, len)| Span::new(Timestamp(start), Timestamp(start + len));
    vec((0..60_i64, 0..9_i64).prop_map(span), 0..8)
}

fn points(spans: &[Span]) -> BTreeSet<i64> {
    spans.iter().flat_map(|span| span.start.0..span.end.0).collect()
}

fn set_of<'a>(points: impl Iterator<Item = &'a i64>) -> Intervals {
    points.map(|point| Span::new(Timestamp(*point), Timestamp(point + 1))).collect()
}

fn map_day() -> impl Strategy<Value = MapDay> {
    (spans(), 1..40_u64).prop_map(|(spans, seed)| {
        let mut day = MapDay::default();
        let ticks = TickTotals { count: seed, total_ns: seed * 999, max_ns: seed * 77 };
        day.totals.visits = seed;
        day.totals.peak_players = seed as u32 % 7;
        day.totals.first_visit = spans.first().map(|span| span.start);
        day.totals.last_visit = spans.last().map(|span| span.start);
        day.totals.mob_count = (seed % 2 == 0).then_some(seed);
        day.totals.ticks = ticks;
        spans.iter().for_each(|span| day.players.insert(span.start.0 as u64));
        day.transitions.insert(format!("map{}", seed % 3), seed);
        day.phases.insert(format!("phase{}", seed % 2).into(), seed);
        day.mob_memory_bytes = (seed % 3 == 0).then_some(seed);
        for span in &spans {
            let share = day.loops.entry(format!("loop{}", seed % 2).into()).or_default();
            share.at(Quarter(span.end.0 as i32 % 6)).ticks.merge(&ticks);
            day.tick_histogram.record(span.start.0 as u64 * 5000, seed);
            day.quarters.at(Quarter(span.end.0 as i32 % 6)).ticks.merge(&ticks);
            day.lifecycle.events.push(LifecycleEvent {
                at: span.start,
                order: 0,
                change: Change::Unloaded,
                on_instance: false,
                before: None,
                players: seed as u32,
            });
        }
        day.lifecycle.events.sort();
        day.occupied = spans.into_iter().collect();
        day
    })
}

fn merged<'a>(days: impl IntoIterator<Item = &'a MapDay>) -> MapDay {
    let mut all = MapDay::default();
    days.into_iter().for_each(|day| all.merge(day));
    all
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn intervals_behave_as_sets_of_points(one in spans(), other in spans()) {
        let these = points(&one);
        let those = points(&other);
        let (one, other): (Intervals, Intervals) =
            (one.into_iter().collect(), other.into_iter().collect());
        prop_assert_eq!(one.total_ms(), these.len() as i64);
        prop_assert_eq!(one.intersection(&other), set_of(these.intersection(&those)));
        prop_assert_eq!(one.difference(&other), set_of(these.difference(&those)));
        for point in 0..70 {
            prop_assert_eq!(one.contains(Timestamp(point)), these.contains(&point));
        }
        let mut union = one;
        union.merge(&other);
        prop_assert_eq!(union, set_of(these.union(&those)));
    }

    #[test]
    fn merging_is_independent_of_order_and_batching(
        (days, shuffled) in vec(map_day(), 1..7)
            .prop_flat_map(|days| (Just(days.clone()), Just(days).prop_shuffle())),
        batch_size in 1..4_usize,
    ) {
        let batches: Vec<MapDay> = shuffled.chunks(batch_size).map(merged).collect();
        prop_assert_eq!(merged(&batches), merged(&days));
    }
}
