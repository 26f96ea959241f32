//! What only the drain thread does, here under a virtual clock.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use maplens_spool::{self as spool, Frame, FrameReader, Item, Stall};

use crate::drain::{Drain, FlushReason};
use crate::driver::Driver;
use crate::{Config, Loop, LoopOptions, Map, Probe, VirtualClock, raw};

struct Thread {
    drain: Box<Drain>,
    clock: VirtualClock,
    probe: Probe,
    town: Map,
    paced: Loop,
    event_driven: Loop,
    spool: tempfile::TempDir,
}

impl Thread {
    fn new() -> Self {
        let spool = tempfile::tempdir().unwrap();
        let clock = VirtualClock::new(UNIX_EPOCH);
        let config = Config::new(spool.path(), "s").virtual_clock(&clock);
        let probe = Probe::start(raw::watch_between_rounds(config)).unwrap();
        let town = probe.register("town");
        let paced =
            probe.register_loop("paced", LoopOptions::with_budget(Duration::from_millis(100)));
        let event_driven = probe.register_loop("events", LoopOptions::event_driven());
        let Some(Driver::Caller(drain)) = probe.stop() else { panic!("a thread was started") };
        Self { drain, clock, probe, town, paced, event_driven, spool }
    }

    /// Naps and polls as the thread does, but never flushes because the interval is up.
    fn run(&mut self, seconds: u64) {
        for _ in 0..seconds * 20 {
            self.drain.wait(|| self.clock.advance(Duration::from_millis(50)));
            if self.drain.poll() {
                self.drain.flush(FlushReason::Due);
            }
        }
    }

    /// The heads are left out.
    fn frames(&self) -> Vec<Frame> {
        let decode = |item| match item {
            Ok(Item::Frame(raw)) => raw.decode().unwrap(),
            other => panic!("{other:?}"),
        };
        let files = spool::list(self.spool.path()).unwrap().into_iter();
        files
            .flat_map(|file| FrameReader::new(File::open(file.path).unwrap()).skip(1).map(decode))
            .collect()
    }

    fn spans(&self) -> Vec<(i64, i64)> {
        self.frames().iter().map(|frame| (frame.start_ms, frame.end_ms)).collect()
    }

    /// Each stall's start and length in milliseconds, whether it has ended, and whether it is a gap.
    fn stalls(&self) -> Vec<(i64, u64, bool, bool)> {
        let reports = self.frames().into_iter().filter_map(|frame| frame.stalls);
        let row = |stall: Stall| {
            (stall.start_ms, stall.duration_ns / 1_000_000, stall.ended, stall.between_rounds)
        };
        reports.flat_map(|report| report.stalls).map(row).collect()
    }
}

#[test]
fn waking_just_after_a_quarter_hour_puts_the_totals_before_it() {
    let mut thread = Thread::new();
    thread.clock.advance(Duration::from_millis(899_990));
    thread.town.tick(Duration::from_micros(40));
    assert!(!thread.drain.poll());
    thread.run(1);
    assert_eq!(thread.spans(), [(0, 900_000)]);
    assert_eq!(thread.frames()[0].totals[0].ticks, 1);
}

#[test]
fn a_sleep_that_the_monotonic_clock_counts_is_still_a_gap() {
    let mut thread = Thread::new();
    thread.run(5);
    thread.drain.wait(|| thread.clock.advance(Duration::from_secs(600)));
    thread.run(10);
    thread.drain.flush(FlushReason::Due);
    assert_eq!(thread.spans(), [(0, 5_000), (605_000, 615_000)]);
}

#[test]
fn a_sleep_in_a_round_is_no_stall() {
    let mut thread = Thread::new();
    let paced = thread.paced.clone();
    let round = paced.begin_round();
    thread.drain.wait(|| thread.clock.advance(Duration::from_secs(600)));
    drop(round);
    thread.run(1);
    thread.drain.flush(FlushReason::Due);
    assert_eq!(thread.stalls(), []);
}

#[test]
fn a_brief_glitch_of_the_wall_clock_leaves_no_trace() {
    let mut thread = Thread::new();
    let hour = Duration::from_secs(3600);
    thread.run(1);
    thread.clock.set_wall(thread.clock.wall() + hour);
    thread.run(1);
    thread.drain.flush(FlushReason::Due);
    thread.clock.set_wall(thread.clock.wall() - hour);
    thread.run(8);
    thread.drain.flush(FlushReason::Due);
    assert_eq!(thread.spans(), [(0, 2_000), (2_000, 10_000)]);
}

#[test]
fn a_step_that_lasts_is_believed() {
    let mut thread = Thread::new();
    thread.clock.set_wall(UNIX_EPOCH + Duration::from_secs(100));
    thread.run(10);
    thread.drain.flush(FlushReason::Due);
    assert_eq!(thread.spans(), [(0, 5_000), (105_000, 110_000)]);
}

#[test]
fn a_round_that_goes_on_is_written_without_waiting_for_the_interval() {
    let mut thread = Thread::new();
    let event_driven = thread.event_driven.clone();
    let round = event_driven.begin_round();
    thread.run(21);
    drop(round);
    thread.drain.flush(FlushReason::Due);
    let unended = [2_000, 5_000, 10_000, 20_000].map(|ms| (0, ms, false, false));
    assert_eq!(thread.stalls(), [&unended[..], &[(0, 21_000, true, false)]].concat());
}

#[test]
fn a_paced_loop_that_begins_no_round_is_hung_until_its_next() {
    let mut thread = Thread::new();
    drop(thread.paced.begin_round());
    drop(thread.event_driven.begin_round());
    thread.run(12);
    drop(thread.paced.begin_round());
    thread.drain.flush(FlushReason::Due);
    assert_eq!(thread.stalls(), [(0, 10_000, false, true), (0, 12_000, true, true)]);
}

#[test]
fn a_gap_turns_out_to_be_the_round_that_the_host_then_reports() {
    let mut thread = Thread::new();
    thread.paced.round(Duration::from_millis(1));
    thread.run(12);
    thread.paced.round(Duration::from_millis(11_900));
    thread.drain.flush(FlushReason::Due);
    assert_eq!(thread.stalls(), [(0, 10_000, false, true), (0, 11_900, true, false)]);
}

#[test]
fn a_shutdown_ends_a_gap() {
    let mut thread = Thread::new();
    thread.probe.server_tick(Duration::from_millis(1));
    thread.run(12);
    thread.drain.flush(FlushReason::Shutdown);
    assert_eq!(thread.stalls(), [(0, 10_000, false, true), (0, 12_000, true, true)]);
}

#[test]
fn a_paused_loop_is_not_hung() {
    let mut thread = Thread::new();
    drop(thread.paced.begin_round());
    thread.paced.pause();
    thread.probe.server_tick(Duration::from_millis(1));
    thread.probe.server_pause();
    thread.run(12);
    thread.drain.flush(FlushReason::Due);
    assert_eq!(thread.stalls(), []);
}

#[test]
fn a_round_that_the_host_forgot_to_end_is_not_hung_while_later_ones_run() {
    let mut thread = Thread::new();
    std::mem::forget(thread.paced.begin_round());
    for _ in 0..12 {
        thread.clock.advance(Duration::from_millis(1));
        drop(thread.paced.begin_round());
        thread.run(1);
    }
    thread.drain.flush(FlushReason::Due);
    assert_eq!(thread.stalls(), []);
}
