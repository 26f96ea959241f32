//! Decides where frames begin and end, as the two clocks allow.

use std::collections::VecDeque;
use std::mem;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use maplens_spool::Stall;

use super::covered::Covered;
use super::frame_builder::{FrameBuilder, FrameEnd};
use super::intake::Intake;
use super::pending_frame::PendingFrame;
use super::stalls::Watcher;
use crate::clock::{Anchor, Stamp};
use crate::config::Config;
use crate::health::Health;
use crate::link::Link;
use crate::registry::Registry;
use crate::sync::lock;

const QUARTER_HOUR_MS: i64 = 900_000;
/// The clocks may disagree by this much over one flush before it counts as a step. Slewing gives
/// at most 5 ms in 10 s.
const JITTER_MS: i64 = 1000;
/// A step is believed once it has lasted this long, so that a glitch leaves no frame at a false time.
const STEP_SETTLES_NS: u64 = 5_000_000_000;
/// A thread that wakes this late was frozen, with its process. Some machines' monotonic clocks run
/// on through a sleep, so the clocks alone would not show it.
const FROZEN_NS: u64 = 30_000_000_000;
/// With this many events waiting, the drain flushes early, which bounds its memory.
const EARLY_FLUSH: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FlushReason {
    Due,
    Asked,
    Shutdown,
    /// Nothing has run since this time.
    Thawed(Stamp),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum WallClock {
    Steady,
    /// It has stepped, and may yet step back. Until that is known, time goes on as before.
    InDoubt,
    Stepped,
}

/// What the host may read of the drain's state.
#[derive(Default)]
pub(crate) struct Published {
    pub health: Health,
    pub players: Vec<(String, u64)>,
    pub costs: Vec<(Arc<str>, u64)>,
    pub loads: Vec<(String, f64)>,
    pub stalls: VecDeque<Stall>,
}

pub(crate) struct Drain {
    intake: Intake,
    builder: FrameBuilder,
    watcher: Watcher,
    /// When the two clocks last agreed.
    agreed_at: Stamp,
    covered: Covered,
    /// While the wall clock is in covered time: how far it has come. The cursor waits at the end.
    repeating_ms: Option<i64>,
    published: Arc<Mutex<Published>>,
}

impl Drain {
    pub fn new(
        config: &Config,
        run: u64,
        link: &Arc<Link>,
        registry: &Arc<Mutex<Registry>>,
        published: &Arc<Mutex<Published>>,
    ) -> Self {
        let intake = Intake::new(Arc::clone(link), Arc::clone(registry));
        let pending = PendingFrame::new(Arc::clone(link));
        Self {
            builder: FrameBuilder::new(config, run, pending, intake.anchor.wall_ms()),
            watcher: Watcher::new(Arc::clone(link), config.watches_between_rounds),
            agreed_at: intake.anchor.stamp,
            covered: Covered::default(),
            repeating_ms: None,
            published: Arc::clone(published),
            intake,
        }
    }

    /// How soon to poll again.
    pub fn nap(&self) -> Duration {
        self.watcher.nap()
    }

    pub fn write_error(&self) -> Option<&str> {
        self.builder.health.write_error.as_deref()
    }

    fn take_in(&mut self) {
        // The look comes before the poll, so that every name in a stall is known when it is explained.
        self.watcher.look(&self.intake.registry);
        let (lost, refused) = self.intake.poll(&mut self.builder.pending);
        let FrameBuilder { pending, stalls, health, unreported, .. } = &mut self.builder;
        health.dropped_events += lost;
        health.refused_maps += refused;
        unreported.maps += refused;
        if self.watcher.report_ended(self.intake.anchor, pending, stalls) {
            let mut latest = stalls.latest.clone();
            mem::swap(&mut lock(&self.published).stalls, &mut latest);
        }
    }

    /// Runs `nap`, which should be short. If it was very long, its time is left unobserved.
    pub fn wait<T>(&mut self, nap: impl FnOnce() -> T) -> T {
        let before = self.intake.link.clock.stamp();
        let result = nap();
        let clock = &self.intake.link.clock;
        let slept_ns = clock.nanos_between(before, clock.stamp());
        self.watcher.woke(slept_ns);
        if slept_ns > FROZEN_NS {
            self.watcher.thaw();
            self.flush(FlushReason::Thawed(before));
        }
        result
    }

    /// Compares the wall clock with the time that the monotonic clock makes it.
    fn check_wall_clock(&mut self, now: Anchor, expected_ms: i64) -> WallClock {
        if (now.wall_ms() - expected_ms).abs() <= JITTER_MS {
            self.agreed_at = now.stamp;
            return WallClock::Steady;
        }
        // On some machines the monotonic clock starts again after a sleep.
        let is_recent = now.stamp >= self.agreed_at
            && self.intake.link.clock.nanos_between(self.agreed_at, now.stamp) < STEP_SETTLES_NS;
        if is_recent { WallClock::InDoubt } else { WallClock::Stepped }
    }

    /// Empties the queue, and the rings if they are filling up. True if a flush should not wait for
    /// its interval.
    pub fn poll(&mut self) -> bool {
        self.take_in();
        let now = self.intake.link.clock.anchor();
        let now_ms = self.intake.time_of(now.stamp);
        let cursor_ms = self.builder.cursor_ms;
        let is_due = self.check_wall_clock(now, now_ms) == WallClock::Stepped
            || now_ms >= quarter_end(cursor_ms)
            || self.covered.next_after(cursor_ms).is_some_and(|ahead| now_ms > ahead.start)
            || self.intake.taken >= EARLY_FLUSH
            || self.watcher.wants_flush()
            // The rings cannot be read past a change of version until its frame is written.
            || self.intake.next_version().is_some();
        // In large batches, each map's figures come into the caches once for many ticks.
        if !is_due && self.builder.pending.has_half_full_ring(self.intake.ring_tails()) {
            self.builder.pending.read_rings(self.intake.ring_tails());
        }
        is_due
    }

    pub fn flush(&mut self, reason: FlushReason) {
        let now = self.intake.link.clock.anchor();
        self.take_in();
        let FrameBuilder { pending, stalls, .. } = &mut self.builder;
        self.watcher.report_unended(self.intake.anchor, pending, stalls);
        if reason == FlushReason::Shutdown {
            stalls.end_gaps();
        }

        let end = if let FlushReason::Thawed(since) = reason { since } else { now.stamp };
        let mut end_ms = self.intake.time_of(end);
        let wall_clock = match self.check_wall_clock(now, end_ms) {
            // A simulation that sets its clock and flushes means it.
            WallClock::InDoubt if reason != FlushReason::Due => WallClock::Stepped,
            wall_clock => wall_clock,
        };
        let has_stepped = wall_clock == WallClock::Stepped;
        let goes_back =
            has_stepped && now.wall_ms() < self.covered.around(self.builder.cursor_ms).start;
        let ending = match reason {
            FlushReason::Shutdown => FrameEnd::Last,
            _ if goes_back => FrameEnd::Last,
            _ if has_stepped => FrameEnd::Break,
            _ => FrameEnd::Flush,
        };
        // The thread wakes just after a quarter hour, with totals that belong before it.
        let overshoot = end_ms - quarter_end(self.builder.cursor_ms);
        if reason == FlushReason::Due && !has_stepped && (0..JITTER_MS).contains(&overshoot) {
            end_ms -= overshoot;
        }
        self.advance_to(end_ms, ending);

        self.intake.taken = 0;
        if wall_clock != WallClock::InDoubt {
            self.intake.anchor = now;
            self.agreed_at = now.stamp;
        }
        if has_stepped {
            self.intake.latest_ms = 0;
            self.jump_to(now.wall_ms());
        }
        if goes_back {
            self.builder.begin_new_run();
        }
        self.publish();
    }

    fn publish(&mut self) {
        let builder = &mut self.builder;
        let health = Health {
            live_maps: builder.pending.live_maps(),
            dropped_activities: self.intake.link.dropped_activities.load(Relaxed),
            ..builder.health.clone()
        };
        let mut published = Published {
            health,
            players: builder.players_by_map(),
            costs: builder.pending.host_figures.costs(builder.cursor_ms),
            loads: builder.pending.host_figures.loads(),
            stalls: builder.stalls.latest.clone(),
        };
        // The old figures are freed after the lock is given back.
        mem::swap(&mut *lock(&self.published), &mut published);
    }

    /// The next frame starts at this time or, if that is covered, as soon after it as it can.
    fn jump_to(&mut self, time_ms: i64) {
        self.builder.cursor_ms = self.covered.around(time_ms).end;
        self.repeating_ms = (time_ms < self.builder.cursor_ms).then_some(time_ms);
    }

    /// Writes the time up to `end_ms` that no frame has covered, and drops the rest.
    fn advance_to(&mut self, end_ms: i64, ending: FrameEnd) {
        while self.drop_repeated_time(end_ms, ending) || ending == FrameEnd::Last {
            let start_ms = self.builder.cursor_ms;
            let obstacle = self.covered.next_after(start_ms).filter(|ahead| ahead.start < end_ms);
            match &obstacle {
                Some(ahead) => self.write_frames(ahead.start, FrameEnd::Break),
                None => self.write_frames(end_ms.max(start_ms), ending),
            }
            self.covered.add(start_ms..self.builder.cursor_ms);
            let Some(ahead) = obstacle else { return };
            self.jump_to(ahead.start);
        }
    }

    /// False if all the time up to `end_ms` was covered before.
    fn drop_repeated_time(&mut self, end_ms: i64, ending: FrameEnd) -> bool {
        let Some(from_ms) = self.repeating_ms else { return true };
        let until_ms = end_ms.clamp(from_ms, self.builder.cursor_ms);
        let dropped = (until_ms - from_ms).unsigned_abs();
        self.builder.unreported.clock_ms += dropped;
        self.builder.health.dropped_clock_ms += dropped;
        let is_past = end_ms > self.builder.cursor_ms;
        let before_ms = if is_past || ending == FrameEnd::Flush { until_ms } else { i64::MAX };
        self.builder.discard(&mut self.intake, before_ms, !is_past);
        self.repeating_ms = (until_ms < self.builder.cursor_ms).then_some(until_ms);
        is_past
    }

    /// Writes frames up to `end_ms`. The last of them ends as `ending`, and takes what the cells hold.
    fn write_frames(&mut self, end_ms: i64, ending: FrameEnd) {
        loop {
            let start_ms = self.builder.cursor_ms;
            let loss_ms = self.intake.loss.map(|loss| loss.first_ms).filter(|&at| at > start_ms);
            let stop_ms = end_ms.min(quarter_end(start_ms)).min(loss_ms.unwrap_or(i64::MAX));
            // Nothing can wait for a later frame at a break.
            let latest_ms = if ending == FrameEnd::Flush { i64::MAX } else { end_ms };
            let version_ms =
                self.intake.next_version().map(|(at, _)| at.clamp(start_ms, latest_ms));
            if let Some(version_ms) = version_ms.filter(|&at| at <= stop_ms) {
                self.builder.write(&mut self.intake, version_ms, FrameEnd::Version);
            } else if stop_ms < end_ms {
                self.builder.write(&mut self.intake, stop_ms, FrameEnd::Passing);
            } else {
                if end_ms > start_ms || ending != FrameEnd::Flush {
                    self.builder.write(&mut self.intake, end_ms, ending);
                }
                return;
            }
        }
    }
}

fn quarter_end(time_ms: i64) -> i64 {
    (time_ms / QUARTER_HOUR_MS + 1) * QUARTER_HOUR_MS
}
