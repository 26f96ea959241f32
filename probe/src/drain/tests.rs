//! What only the drain thread does, here under a virtual clock.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use super::{Drain, Driver, Occasion};
use crate::{Config, Map, Probe, VirtualClock};
use maplens_spool::{self as spool, FrameReader, Item};

/// Each frame's start and end in milliseconds, and its ticks. The head is left out.
fn frames_of(thread: impl FnOnce(&mut Drain, &VirtualClock, &Map)) -> Vec<(i64, i64, u64)> {
    let (spool, clock) = (tempfile::tempdir().unwrap(), VirtualClock::new(UNIX_EPOCH));
    let probe = Probe::start(Config::new(spool.path(), "s").virtual_clock(&clock)).unwrap();
    let map = probe.register("town");
    let Some(Driver::Caller(mut drain)) = probe.stop() else { panic!("a thread was started") };
    thread(&mut drain, &clock, &map);
    let file = File::open(&spool::list(spool.path()).unwrap()[0].path).unwrap();
    let describe = |item| {
        let Ok(Item::Frame(raw)) = item else { panic!("{item:?}") };
        let frame = raw.decode().unwrap();
        (frame.start_ms, frame.end_ms, frame.totals.iter().map(|totals| totals.ticks).sum())
    };
    FrameReader::new(file).skip(1).map(describe).collect()
}

#[test]
fn waking_just_after_a_quarter_hour_puts_the_totals_before_it() {
    let frames = frames_of(|drain, clock, map| {
        clock.advance(Duration::from_millis(899_990));
        map.tick(Duration::from_micros(40));
        assert!(!drain.poll());
        clock.advance(Duration::from_millis(100));
        assert!(drain.poll());
        drain.flush(Occasion::Due);
    });
    assert_eq!(frames, [(0, 900_000, 1)]);
}

#[test]
fn a_sleep_that_the_monotonic_clock_counts_is_still_a_gap() {
    let frames = frames_of(|drain, clock, _| {
        drain.doze(|| clock.advance(Duration::from_secs(5)));
        drain.doze(|| clock.advance(Duration::from_secs(600)));
        clock.advance(Duration::from_secs(10));
        drain.flush(Occasion::Due);
    });
    assert_eq!(frames, [(0, 5_000, 0), (605_000, 615_000, 0)]);
}
