//! A wall clock that steps, or drifts, invents no time and repeats none.

use std::time::Duration;

use proptest::prelude::*;

use crate::rig::{Rig, START_MS, hash, seeded, sum};

fn step_wall(rig: &Rig, by_ms: i64) {
    let wall = rig.clock.wall();
    let by = Duration::from_millis(by_ms.unsigned_abs());
    rig.clock.set_wall(if by_ms < 0 { wall - by } else { wall + by });
}

#[test]
fn a_sleep_leaves_a_gap_and_a_roster_follows_it() {
    let rig = Rig::new();
    rig.probe.register("town").enter(1);
    step_wall(&rig, 100_000);
    rig.flush_after(10);
    rig.flush_after(10);
    assert_eq!(rig.spans(), [(0, 10), (110, 120)]);
    assert_eq!(rig.frames()[1].roster.as_ref().unwrap().players[0].player, hash(1));
}

#[test]
fn jitter_leaves_no_gap_and_does_not_add_up() {
    for jitter_ms in [300, -300] {
        let rig = Rig::new();
        for _ in 0..20 {
            step_wall(&rig, jitter_ms);
            rig.flush_after(10);
        }
        let frames = rig.frames();
        assert!(frames.windows(2).all(|pair| pair[0].end_ms == pair[1].start_ms));
        assert_eq!(frames[19].end_ms, START_MS + 200_000 + 19 * jitter_ms);
    }
}

#[test]
fn after_a_step_back_the_time_already_covered_is_dropped_and_counted() {
    let rig = Rig::new();
    let map = rig.probe.register("town");
    step_wall(&rig, -25_000);
    rig.flush_after(60);
    map.enter(1);
    map.tick(Duration::from_millis(1));
    for _ in 0..3 {
        rig.flush_after(10);
    }
    assert_eq!(rig.spans(), [(0, 60), (60, 65)]);
    let frames = rig.frames();
    assert_eq!((frames[1].drops.clock_ms, frames[1].events.len()), (25_000, 0));
    assert_eq!(frames[1].roster.as_ref().unwrap().players[0].player, hash(1));
    assert_eq!(sum(&frames, |totals| totals.ticks), 0);
}

/// Ahead by an hour for ten seconds, with a visit just after the clock is put right.
fn after_a_false_hour() -> Rig {
    let rig = Rig::new();
    for step_ms in [3_600_000, -3_600_000] {
        step_wall(&rig, step_ms);
        rig.flush_after(10);
    }
    rig.probe.register("town").enter(1);
    rig.flush_after(10);
    rig
}

#[test]
fn a_clock_that_is_put_right_records_at_once_in_a_new_run() {
    let rig = after_a_false_hour();
    let mut frames = rig.frames();
    frames.sort_by_key(|frame| frame.start_ms);
    let [before, after, ahead] = &frames[..] else { panic!("{frames:?}") };
    assert_eq!((after.start_ms - START_MS, after.events.len()), (20_000, 1));
    assert!(ahead.last && ahead.run == before.run && after.run != before.run);
}

#[test]
fn time_that_a_false_clock_covered_is_not_covered_again() {
    let rig = after_a_false_hour();
    rig.flush_after(3600);
    let mut spans = rig.spans();
    spans.sort_unstable();
    assert!(spans.ends_with(&[(3600, 3610), (3610, 3620), (3620, 3630)]), "{spans:?}");
    assert_eq!(rig.probe.health().dropped_clock_ms, 10_000);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn whatever_the_steps_each_millisecond_is_covered_or_dropped_once(
        steps in prop::collection::vec((0..1200u64, prop::option::of(-2000..2000i64), 0..3u8), 1..20usize),
    ) {
        let rig = Rig::new();
        let map = rig.probe.register("town");
        for &(seconds, step, version) in &steps {
            map.enter(seconds);
            rig.pass(seconds);
            map.leave(seconds);
            rig.probe.set_content_version(&version.to_string());
            step_wall(&rig, step.unwrap_or(0) * 2000);
            rig.probe.flush();
        }
        rig.probe.shutdown();
        let mut frames = rig.frames();
        let accounted = frames.iter().map(|frame| (frame.end_ms - frame.start_ms) as u64 + frame.drops.clock_ms);
        prop_assert_eq!(accounted.sum::<u64>(), steps.iter().map(|step| step.0 * 1000).sum::<u64>());
        frames.sort_by_key(|frame| (frame.run, frame.sequence));
        for run in frames.chunk_by(|a, b| a.run == b.run) {
            prop_assert!(run.last().unwrap().last);
            for pair in run.windows(2) {
                prop_assert!(pair[0].end_ms <= pair[1].start_ms);
                prop_assert!(pair[0].end_ms == pair[1].start_ms || pair[1].roster.is_some());
            }
        }
        let mut spans = rig.spans();
        spans.retain(|(start, end)| start < end);
        spans.sort_unstable();
        prop_assert!(spans.windows(2).all(|pair| pair[0].1 <= pair[1].0), "{:?}", spans);
        for frame in &frames {
            let offsets = frame.events.iter().map(|event| i64::from(event.offset_ms));
            prop_assert!(offsets.chain([frame.end_ms - frame.start_ms]).is_sorted());
        }
    }
}
