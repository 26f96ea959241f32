//! The sliding window of one run.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use maplens_probe::spool::Frame;
use maplens_summary::{
    Activity, Batch, Budget, Calendar, Drops, Load, MINUTE_MS, MapName, Merge, Span, TickHistogram,
    TickTotals, Timestamp, millis,
};

use super::{Figures, LiveMap, LiveServer, Pulse};
use crate::MapTable;
use crate::count::{FrameCounter, Tally};

/// The probe writes histograms every five minutes, give or take a flush.
const HISTOGRAM_EVERY_MS: i64 = 6 * MINUTE_MS;
/// A server is silent once it has missed this many flushes of its usual length, and this long.
const MISSED_FLUSHES: i64 = 3;
const SHORTEST_SILENCE_MS: i64 = 30_000;

#[derive(Default)]
struct Usage {
    peak_players: u32,
    ticks: TickTotals,
    cost_ns: u64,
    is_template: bool,
    histogram: TickHistogram,
}

impl Merge for Usage {
    fn merge(&mut self, other: &Self) {
        self.peak_players = self.peak_players.max(other.peak_players);
        self.ticks.merge(&other.ticks);
        self.cost_ns = self.cost_ns.saturating_add(other.cost_ns);
        self.is_template |= other.is_template;
        self.histogram.merge(&other.histogram);
    }
}

/// What one frame, or several, added up to.
#[derive(Default)]
struct Slice {
    maps: BTreeMap<MapName, Usage>,
    /// The whole server's ticks, and the cost of all its maps.
    server: Usage,
    running_ms: i64,
    drops: Drops,
}

impl Slice {
    fn of(batch: Batch, span: Span, templates: &BTreeSet<MapName>) -> Self {
        let mut slice = Self { running_ms: span.len_ms(), ..Self::default() };
        for (key, day) in batch.map_days {
            let (totals, histogram) = (day.totals, day.tick_histogram);
            let (peak_players, ticks) = (totals.peak_players, totals.ticks);
            slice.server.cost_ns = slice.server.cost_ns.saturating_add(totals.cost_ns());
            let (cost_ns, is_template) = (totals.cost_ns(), templates.contains(&key.map));
            let usage = Usage { peak_players, ticks, cost_ns, is_template, histogram };
            slice.maps.entry(key.map).or_default().merge(&usage);
        }
        for day in batch.server_days.values() {
            slice.drops.merge(&day.drops);
            for (_, quarter) in day.quarters.entries() {
                slice.server.ticks.merge(&quarter.ticks);
                slice.server.histogram.merge(&quarter.tick_histogram);
            }
        }
        slice
    }

    fn load(&self, budget: Budget) -> Option<Load> {
        let mut activity = Activity {
            rounds_ns: self.server.ticks.total_ns as f64,
            maps_ns: self.server.cost_ns as f64,
            running_ms: self.running_ms,
            ..Activity::default()
        };
        activity.rounds.add_reported(self.server.ticks.count);
        self.maps
            .values()
            .for_each(|map| activity.rounds.add_map(map.ticks.count, map.is_template));
        Load::of(activity, budget)
    }
}

pub(super) struct Run {
    server: String,
    world: Option<String>,
    /// The time of the frames read.
    span: Span,
    next_sequence: u64,
    is_shut_down: bool,
    knows_presence: bool,
    counter: FrameCounter,
    tally: Tally,
    templates: BTreeSet<MapName>,
    /// Oldest first. The first `expired` are before the window, and kept for their histograms.
    slices: VecDeque<(Span, Slice)>,
    expired: usize,
}

impl Run {
    pub(super) fn new(first: &Frame) -> Self {
        Self {
            server: first.server.clone(),
            world: first.world.clone(),
            span: Span::new(Timestamp(first.start_ms), Timestamp(first.end_ms)),
            next_sequence: 0,
            is_shut_down: false,
            knows_presence: first.owns_presence,
            counter: FrameCounter::default(),
            tally: Tally::new(Calendar::UTC, MapTable::default()),
            templates: BTreeSet::new(),
            slices: VecDeque::new(),
            expired: 0,
        }
    }

    /// Two processes of one name that run side by side are both shown.
    pub(super) fn is_restart_of(&self, other: &Self, for_ms: i64) -> bool {
        (&self.world, &self.server) == (&other.world, &other.server)
            && self.span.start >= other.span.end
            && self.span.end - other.span.end > for_ms
    }

    /// `file_end` tells which frames will be too old, and are needed only for their state.
    pub(super) fn take(&mut self, frame: Frame, file_end: Timestamp, window_ms: i64) {
        if frame.sequence < self.next_sequence {
            return;
        }
        let span = Span::new(Timestamp(frame.start_ms), Timestamp(frame.end_ms));
        self.next_sequence = frame.sequence.saturating_add(1);
        self.span.end = span.end;
        self.is_shut_down = frame.last;

        let instances = frame.maps.iter().filter(|map| map.is_instance);
        self.templates.extend(instances.filter_map(|map| MapName::new(&map.name).ok()));

        let kept_ms = window_ms.max(HISTOGRAM_EVERY_MS);
        if span.end <= file_end - kept_ms {
            return self.counter.skip(&frame, &mut self.tally);
        }
        self.counter.count(&frame, &mut self.tally);
        let batch = self.tally.take_batch();
        if !span.is_empty() {
            self.knows_presence = batch.server_days.values().any(|day| !day.observed.is_empty());
        }
        self.slices.push_back((span, Slice::of(batch, span, &self.templates)));
        self.slices.retain(|(old, _)| span.end - old.end < kept_ms);
        self.expired = self.slices.partition_point(|(old, _)| span.end - old.end >= window_ms);
    }

    fn pulse(&self, now: Timestamp) -> Pulse {
        let flush_ms = self.slices.iter().map(|(span, _)| span.len_ms()).max().unwrap_or(0);
        if self.is_shut_down {
            Pulse::Stopped
        } else if now - self.span.end > SHORTEST_SILENCE_MS.max(MISSED_FLUSHES * flush_ms) {
            Pulse::Silent
        } else {
            Pulse::Live
        }
    }

    /// The window's sum. A window too short to hold a histogram borrows the last one before it.
    fn total(&self) -> Slice {
        let mut total = Slice::default();
        for (_, slice) in self.slices.iter().skip(self.expired) {
            total.server.merge(&slice.server);
            total.running_ms += slice.running_ms;
            total.drops.merge(&slice.drops);
            for (name, usage) in &slice.maps {
                total.maps.entry(name.clone()).or_default().merge(usage);
            }
        }
        let borrow = |usage: &mut Usage, older: &Usage| {
            if usage.histogram == TickHistogram::default() {
                usage.histogram.clone_from(&older.histogram);
            }
        };
        for (_, slice) in self.slices.iter().take(self.expired).rev() {
            borrow(&mut total.server, &slice.server);
            for (name, usage) in &mut total.maps {
                slice.maps.get(name).inspect(|older| borrow(usage, older));
            }
        }
        total
    }

    pub(super) fn view(&self, now: Timestamp, budget: Budget) -> LiveServer {
        let total = self.total();
        let latest = self.slices.iter().rev().find(|(span, _)| !span.is_empty()).map(|it| &it.1);
        let (load, load_now) = (total.load(budget), latest.and_then(|slice| slice.load(budget)));
        let figures = |usage: &Usage, latest: Option<&Usage>, players: u32| {
            let percentiles = usage.histogram.percentiles_ns(usage.ticks.max_ns);
            let has_ticks = usage.ticks.count > 0;
            let share = |cost_ns: u64, of: Option<Load>| {
                of.filter(|_| usage.cost_ns > 0).map(|load| load.share(cost_ns as f64))
            };
            Figures {
                players: self.knows_presence.then_some(players),
                tick_p99_ms: percentiles.filter(|_| has_ticks).map(|[_, p99]| millis(p99)),
                tick_max_ms: has_ticks.then(|| millis(usage.ticks.max_ns)),
                load_now: share(latest.map_or(0, |usage| usage.cost_ns), load_now),
                load: share(usage.cost_ns, load),
            }
        };

        let present = self.counter.players_by_map();
        let present: BTreeMap<_, _> =
            present.map(|(map, n)| (self.tally.maps.name(map), n)).collect();
        let map = |(name, usage): (&MapName, &Usage)| LiveMap {
            name: name.clone(),
            peak_players: (self.knows_presence || usage.peak_players > 0)
                .then_some(usage.peak_players),
            figures: figures(
                usage,
                latest.and_then(|slice| slice.maps.get(name)),
                present.get(name).copied().unwrap_or(0),
            ),
        };
        LiveServer {
            server: self.server.clone(),
            world: self.world.clone(),
            state: self.pulse(now),
            last_report_at: self.span.end.to_utc(),
            drops: total.drops,
            figures: figures(&total.server, latest.map(|it| &it.server), present.values().sum()),
            maps: total.maps.iter().map(map).collect(),
        }
    }
}
