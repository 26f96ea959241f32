//! Counts, totals and maxima are exact, and percentiles are close.

use std::collections::BTreeMap;
use std::time::Duration;

use maplens_spool::{bucket_midpoint_ns, bucket_of};
use proptest::prelude::*;

use crate::rig::{Rig, seeded, sum};

#[test]
fn a_bucket_stands_for_its_durations_within_two_percent_from_a_microsecond_to_ten_seconds() {
    let mut nanos = 1_000u64;
    while nanos <= 10_000_000_000 {
        assert!(
            bucket_midpoint_ns(bucket_of(nanos)).abs_diff(nanos) * 1000 <= nanos * 16,
            "{nanos}"
        );
        nanos += nanos / 1000;
    }
}

#[test]
fn a_lap_ends_where_the_next_begins() {
    let rig = Rig::new();
    let maps = [rig.probe.register("first"), rig.probe.register("second")];
    let mut lap = rig.probe.lap();
    for (map, micros) in maps.iter().zip([40, 7]) {
        rig.clock.advance(Duration::from_micros(micros));
        lap.record(map);
    }
    rig.flush_after(1);
    let totals: Vec<_> = rig.frames()[0].totals.iter().map(|totals| totals.tick_ns).collect();
    assert_eq!((totals, lap.split()), (vec![40_000, 7_000], Duration::from_secs(1)));
}

#[test]
fn a_tick_of_hours_is_exact() {
    let rig = Rig::new();
    let nanos = 36_000_000_000_001;
    rig.probe.register("town").tick(Duration::from_nanos(nanos));
    rig.probe.shutdown();
    let frame = &rig.frames()[0];
    assert_eq!((frame.totals[0].tick_ns, frame.totals[0].tick_max_ns), (nanos, nanos));
    assert_eq!(frame.histograms[0].counts, [(bucket_of(nanos), 1)]);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn each_frame_has_the_exact_count_total_and_maximum_of_its_ticks(
        batches in prop::collection::vec(
            prop::collection::vec(
                (
                    (0..25u32, 0..4096u64).prop_map(|(octave, step)| (4096 + step) << octave >> 12),
                    prop_oneof![Just(1), 0..100u32, Just(9_000), 0..100_000u32],
                ),
                0..60,
            ),
            1..5,
        ),
    ) {
        let rig = Rig::new();
        let map = rig.probe.register("town");
        for batch in &batches {
            for &(nanos, weight) in batch {
                let took = Duration::from_nanos(nanos);
                if weight == 1 { map.tick(took) } else { map.tick_weighted(took, weight) }
            }
            rig.flush_after(10);
        }
        rig.probe.shutdown();
        let frames = rig.frames();
        let mut buckets = BTreeMap::new();
        for (frame, batch) in frames.chunks(1).zip(&batches) {
            let mut count = 0;
            let mut total = 0;
            let mut longest = 0;
            for &(nanos, weight) in batch.iter().filter(|tick| tick.1 > 0) {
                let weight = u64::from(weight);
                (count, total, longest) = (count + weight, total + nanos * weight, nanos.max(longest));
                *buckets.entry(bucket_of(nanos)).or_insert(0) += weight;
            }
            prop_assert_eq!(sum(frame, |totals| totals.ticks), count);
            prop_assert_eq!(sum(frame, |totals| totals.tick_ns), total);
            prop_assert_eq!(sum(frame, |totals| totals.tick_max_ns), longest);
        }
        let written = frames.iter().flat_map(|frame| &frame.histograms).flat_map(|buckets| buckets.counts.clone());
        prop_assert_eq!(written.collect::<Vec<_>>(), Vec::from_iter(buckets));
    }
}
