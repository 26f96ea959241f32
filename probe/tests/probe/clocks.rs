//! A wall clock that steps, or drifts, invents no time and repeats none.

use std::time::Duration;

use proptest::prelude::*;

use crate::rig::{Rig, START_MS, hash, seeded, sum};

fn step_wall(rig: &Rig, by_ms: i64) {
    let (wall, by) = (rig.clock.wall(), Duration::from_millis(by_ms.unsigned_abs()));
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
        let frames = rig.frames();
        let accounted = frames.iter().map(|it| (it.end_ms - it.start_ms) as u64 + it.drops.clock_ms);
        prop_assert_eq!(accounted.sum::<u64>(), steps.iter().map(|step| step.0 * 1000).sum::<u64>());
        prop_assert!(frames.last().unwrap().last);
        for pair in frames.windows(2) {
            prop_assert!(pair[0].end_ms <= pair[1].start_ms);
            prop_assert!(pair[0].end_ms == pair[1].start_ms || pair[1].roster.is_some());
        }
        for frame in &frames {
            let offsets = frame.events.iter().map(|event| i64::from(event.offset_ms));
            prop_assert!(offsets.chain([frame.end_ms - frame.start_ms]).is_sorted());
        }
    }
}
