//! The drain: decides where frames begin and end, as the two clocks allow.

mod account;
mod driver;
mod framer;
mod intake;
mod ledger;
mod losses;
mod presence;
mod readings;
mod writer;

use std::sync::{Arc, Mutex};

pub(crate) use driver::Driver;
#[cfg(unix)]
pub(crate) use driver::block_signals;
use framer::{Cut, Framer};
use intake::Intake;
use ledger::Ledger;

use crate::cell::Cell;
use crate::clock::Stamp;
use crate::registry::Registry;
use crate::sync::lock;
use crate::{Config, Health};

const QUARTER_HOUR_MS: i64 = 900_000;
/// The clocks may disagree by this much over one flush before it counts as a step. Slewing gives
/// at most 5 ms in 10 s.
const JITTER_MS: i64 = 1000;
/// A thread that wakes this late was frozen, with its process. Some machines' monotonic clocks run
/// on through a sleep, so the clocks alone would not show it.
const FROZEN_NS: u64 = 30_000_000_000;
/// With this many records waiting, the drain flushes early, which bounds its memory.
const EARLY_FLUSH: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Occasion {
    Due,
    Asked,
    Shutdown,
    /// Nothing has run since this time.
    Thawed(Stamp),
}

/// What the host may read of the drain's state.
#[derive(Default)]
pub(crate) struct Published {
    pub health: Health,
    pub players: Vec<(String, u64)>,
    pub costs: Vec<(Arc<str>, u64)>,
    pub loads: Vec<(String, f64)>,
}

pub(crate) struct Drain {
    intake: Intake,
    framer: Framer,
    /// After a step back: how far the wall clock has come through time that frames already cover.
    rewound_ms: Option<i64>,
    published: Arc<Mutex<Published>>,
}

impl Drain {
    pub fn new(
        config: &Config,
        run: u64,
        whole_server: &Arc<Cell>,
        registry: &Arc<Mutex<Registry>>,
        published: &Arc<Mutex<Published>>,
    ) -> Self {
        let intake = Intake::new(Arc::clone(&whole_server.link), Arc::clone(registry));
        let ledger = Ledger::new(Arc::clone(whole_server));
        let framer = Framer::new(config, run, ledger, intake.anchor.wall_ms());
        Self { intake, framer, rewound_ms: None, published: Arc::clone(published) }
    }

    fn take_in(&mut self) {
        let (lost, refused) = self.intake.poll(&mut self.framer.ledger);
        self.framer.health.dropped_events += lost;
        self.framer.health.refused_maps += refused;
        self.framer.unreported.maps += refused;
    }

    /// Runs `wait`, which should be short. If it was not, its time is left unobserved.
    fn doze<T>(&mut self, wait: impl FnOnce() -> T) -> T {
        let before = self.intake.link.clock.stamp();
        let result = wait();
        let clock = &self.intake.link.clock;
        if clock.nanos_between(before, clock.stamp()) > FROZEN_NS {
            self.flush(Occasion::Thawed(before));
        }
        result
    }

    /// Empties the queue, and the rings if they are filling up. True if a flush should not wait for its interval.
    fn poll(&mut self) -> bool {
        self.take_in();
        let now = self.intake.link.clock.anchor();
        let now_ms = self.intake.time_of(now.stamp);
        let is_due = (now.wall_ms() - now_ms).abs() > JITTER_MS
            || now_ms >= quarter_end(self.framer.cursor_ms)
            || self.intake.taken >= EARLY_FLUSH
            // The rings cannot be read past a change of version until its frame is written.
            || self.intake.next_version().is_some_and(|(_, it)| !it.ring_tails.is_empty());
        // In large batches, each map's account comes into the caches once for many ticks.
        if !is_due && self.framer.ledger.has_half_full_ring(self.intake.ring_tails()) {
            self.framer.ledger.read_rings(self.intake.ring_tails());
        }
        is_due
    }

    fn flush(&mut self, occasion: Occasion) {
        let now = self.intake.link.clock.anchor();
        self.take_in();
        let end = if let Occasion::Thawed(since) = occasion { since } else { now.stamp };
        let mut end_ms = self.intake.time_of(end);
        let stepped = (now.wall_ms() - end_ms).abs() > JITTER_MS;
        let cut = match occasion {
            Occasion::Shutdown => Cut::Last,
            _ if stepped => Cut::Break,
            _ => Cut::Flush,
        };
        // The thread wakes just after a quarter hour, with totals that belong before it.
        let overshoot = end_ms - quarter_end(self.framer.cursor_ms);
        if occasion == Occasion::Due && !stepped && (0..JITTER_MS).contains(&overshoot) {
            end_ms -= overshoot;
        }
        if self.catch_up(end_ms, cut) || cut == Cut::Last {
            self.cover(end_ms.max(self.framer.cursor_ms), cut);
        }

        self.intake.anchor = now;
        self.intake.taken = 0;
        if stepped {
            self.intake.latest_ms = 0;
            self.rewound_ms = Some(now.wall_ms()).filter(|&wall| wall < self.framer.cursor_ms);
            self.framer.cursor_ms = self.framer.cursor_ms.max(now.wall_ms());
        }
        let health =
            Health { live_maps: self.framer.ledger.live_maps(), ..self.framer.health.clone() };
        let players = self.framer.players_by_map();
        let readings = &mut self.framer.ledger.readings;
        let (costs, loads) = (readings.costs(self.framer.cursor_ms), readings.loads());
        let published = Published { health, players, costs, loads };
        // The old figures are freed after the lock is given back.
        let _old = std::mem::replace(&mut *lock(&self.published), published);
    }

    /// Drops the time that frames already cover. False while there is nothing else.
    fn catch_up(&mut self, end_ms: i64, cut: Cut) -> bool {
        let Some(from_ms) = self.rewound_ms else { return true };
        let until_ms = end_ms.clamp(from_ms, self.framer.cursor_ms);
        let dropped = (until_ms - from_ms).unsigned_abs();
        self.framer.unreported.clock_ms += dropped;
        self.framer.health.dropped_clock_ms += dropped;
        let is_past = end_ms > self.framer.cursor_ms;
        let before_ms = if is_past || cut == Cut::Flush { until_ms } else { i64::MAX };
        self.framer.discard(&mut self.intake, before_ms, !is_past);
        self.rewound_ms = (until_ms < self.framer.cursor_ms).then_some(until_ms);
        is_past
    }

    /// Writes frames up to `end_ms`. The last of them is cut as `cut`, and takes the harvest.
    fn cover(&mut self, end_ms: i64, cut: Cut) {
        loop {
            let start_ms = self.framer.cursor_ms;
            let loss_ms = self.intake.loss.map(|loss| loss.first_ms).filter(|&at| at > start_ms);
            let stop_ms = end_ms.min(quarter_end(start_ms)).min(loss_ms.unwrap_or(i64::MAX));
            // Nothing can wait for a later frame at a break.
            let latest_ms = if cut == Cut::Flush { i64::MAX } else { end_ms };
            let version_ms =
                self.intake.next_version().map(|(at, _)| at.clamp(start_ms, latest_ms));
            if let Some(version_ms) = version_ms.filter(|&at| at <= stop_ms) {
                self.framer.write(&mut self.intake, version_ms, Cut::Version);
            } else if stop_ms < end_ms {
                self.framer.write(&mut self.intake, stop_ms, Cut::Passing);
            } else {
                if end_ms > start_ms || cut != Cut::Flush {
                    self.framer.write(&mut self.intake, end_ms, cut);
                }
                return;
            }
        }
    }
}

fn quarter_end(time_ms: i64) -> i64 {
    (time_ms / QUARTER_HOUR_MS + 1) * QUARTER_HOUR_MS
}

#[cfg(test)]
mod tests;
