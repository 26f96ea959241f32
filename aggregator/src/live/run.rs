//! The sliding window of one run.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use maplens_spool::Frame;
use maplens_summary::{
    Budget, Calendar, ListedStall, LoopName, MINUTE_MS, MapName, Merge, Span, Timestamp, millis,
};

use super::lateness::TimedRounds;
use super::slice::{Slice, SliceLoads, Usage};
use super::{Figures, Lateness, LiveLoop, LiveMap, LiveServer, Pulse};
use crate::MapTable;
use crate::count::{DaySummaryBuilder, FrameCounter};

/// The probe writes histograms every five minutes, give or take a flush.
const HISTOGRAM_EVERY_MS: i64 = 6 * MINUTE_MS;
/// A server is silent once it has missed this many flushes of its usual length, and this long.
const MISSED_FLUSHES: i64 = 3;
const SHORTEST_SILENCE_MS: i64 = 30_000;

pub(super) struct LiveRun {
    server: String,
    world: Option<String>,
    /// The time of the frames read.
    span: Span,
    next_sequence: u64,
    is_shut_down: bool,
    /// This and the next are as of the last frame that covered any time.
    is_hung: bool,
    policy_problem: Option<String>,
    knows_presence: bool,
    counter: FrameCounter,
    summaries: DaySummaryBuilder,
    templates: BTreeSet<MapName>,
    /// Oldest first. The first `expired` are before the window, and kept for their histograms.
    slices: VecDeque<(Span, Slice)>,
    expired: usize,
    /// Of every frame that was counted.
    timed_so_far: BTreeMap<LoopName, TimedRounds>,
}

impl LiveRun {
    pub(super) fn new(first: &Frame) -> Self {
        Self {
            server: first.server.clone(),
            world: first.world.clone(),
            span: Span::new(Timestamp(first.start_ms), Timestamp(first.end_ms)),
            next_sequence: 0,
            is_shut_down: false,
            is_hung: false,
            policy_problem: None,
            knows_presence: first.owns_presence,
            counter: FrameCounter::default(),
            summaries: DaySummaryBuilder::new(Calendar::UTC, MapTable::default()),
            templates: BTreeSet::new(),
            slices: VecDeque::new(),
            expired: 0,
            timed_so_far: BTreeMap::new(),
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
        if !span.is_empty() {
            let mut stalls = frame.stalls.iter().flat_map(|report| &report.stalls);
            self.is_hung = stalls.any(|stall| stall.is_hung());
            self.policy_problem = frame.keeper.as_ref().and_then(|keeper| keeper.problem.clone());
        }

        let instances = frame.maps.iter().filter(|map| map.is_instance);
        self.templates.extend(instances.filter_map(|map| MapName::new(&map.name).ok()));

        let kept_ms = window_ms.max(HISTOGRAM_EVERY_MS);
        if span.end <= file_end - kept_ms {
            return self.counter.skip(&frame, &mut self.summaries);
        }
        self.counter.count(&frame, &mut self.summaries);
        let batch = self.summaries.take_batch();
        if !span.is_empty() {
            self.knows_presence = batch.server_days.values().any(|day| !day.observed.is_empty());
        }
        let slice = Slice::of(batch, span);
        Merge::merge(&mut self.timed_so_far, &slice.timed);
        self.slices.push_back((span, slice));
        self.slices.retain(|(old, _)| span.end - old.end < kept_ms);
        self.expired = self.slices.partition_point(|(old, _)| span.end - old.end >= window_ms);
    }

    fn pulse(&self, now: Timestamp) -> Pulse {
        let flush_ms = self.slices.iter().map(|(span, _)| span.len_ms()).max().unwrap_or(0);
        if self.is_shut_down {
            Pulse::Stopped
        } else if now - self.span.end > SHORTEST_SILENCE_MS.max(MISSED_FLUSHES * flush_ms) {
            Pulse::Silent
        } else if self.is_hung {
            Pulse::Hung
        } else {
            Pulse::Live
        }
    }

    /// The window's sum. A window too short to hold a histogram borrows the last one before it.
    fn total(&self) -> Slice {
        let mut total = Slice::default();
        self.slices.iter().skip(self.expired).for_each(|(_, slice)| total.add(slice));
        let older = self.slices.iter().take(self.expired).rev();
        older.for_each(|(_, slice)| total.borrow_histograms(slice));
        total
    }

    pub(super) fn view(&self, now: Timestamp, budget: Budget) -> LiveServer {
        let total = self.total();
        let latest =
            self.slices.iter().rev().find(|(span, _)| !span.is_empty()).map(|(_, slice)| slice);
        let loads = total.loads(budget, &self.templates);
        let loads_now =
            latest.map(|slice| slice.loads(budget, &self.templates)).unwrap_or_default();
        let figures =
            |usage: &Usage, players: Option<u32>, load: Option<f64>, load_now: Option<f64>| {
                let percentiles = usage.histogram.percentiles_ns(usage.ticks.max_ns);
                let has_ticks = usage.ticks.count > 0;
                Figures {
                    players: players.filter(|_| self.knows_presence),
                    tick_p99_ms: percentiles.filter(|_| has_ticks).map(|[_, p99]| millis(p99)),
                    tick_max_ms: has_ticks.then(|| millis(usage.ticks.max_ns)),
                    // What had a load in the window, and none in a last report that had some, is idle.
                    load_now: load
                        .filter(|_| !loads_now.loops.is_empty())
                        .map(|_| load_now.unwrap_or(0.0)),
                    load,
                }
            };

        let present = self.counter.players_by_map();
        let present: BTreeMap<_, _> =
            present.map(|(map, n)| (self.summaries.maps.name(map), n)).collect();
        let map = |(name, usage): (&MapName, &Usage)| LiveMap {
            name: name.clone(),
            peak_players: (self.knows_presence || usage.peak_players > 0)
                .then_some(usage.peak_players),
            cost_cores: total.cost_cores(name),
            figures: figures(
                usage,
                Some(present.get(name).copied().unwrap_or(0)),
                loads.maps.get(name).copied(),
                loads_now.maps.get(name).copied(),
            ),
        };
        let lateness = |timed: &TimedRounds| timed.lateness(budget);
        let loops = loads.loops.iter().map(|(name, load)| LiveLoop {
            r#loop: name.as_deref().map(str::to_owned),
            figures: figures(
                &total.loops[*name].rounds,
                None,
                Some(*load),
                loads_now.loops.get(name).copied(),
            ),
            lateness: total.timed.get(*name).map(lateness).unwrap_or_default(),
        });
        let names_loops = loads.loops.keys().any(|name| name.is_some());
        let mut rounds = Usage::default();
        total.loops.values().for_each(|of_loop| rounds.merge(&of_loop.rounds));
        let worst = |loads: &SliceLoads| loads.loops.values().copied().reduce(f64::max);
        let load = worst(&loads).filter(|load| *load > 0.0);
        let stalls = total.stalls.kept().map(|stall| ListedStall::new(&self.server, stall));
        let mut stalls = Vec::from_iter(stalls);
        stalls.sort_by_key(|stall| Reverse(stall.at));
        let so_far = self.timed_so_far.iter().map(|(name, timed)| (name.clone(), lateness(timed)));
        LiveServer {
            server: self.server.clone(),
            world: self.world.clone(),
            state: self.pulse(now),
            last_report_at: self.span.end.to_utc(),
            lateness: total.timed.values().map(lateness).fold(Lateness::default(), Lateness::plus),
            stalls,
            lateness_so_far: so_far.collect(),
            reported_ms: total.running_ms,
            policy_problem: self.policy_problem.clone(),
            drops: total.drops,
            figures: figures(&rounds, Some(present.values().sum()), load, worst(&loads_now)),
            loops: loops.filter(|_| names_loops).collect(),
            maps: total.maps.iter().map(map).collect(),
        }
    }
}
