//! A policy's outcome for the whole world.

use std::sync::Arc;

use maplens_policy::{NEVER, PolicyFile, Timeouts};
use maplens_summary::{Residency, Span, Timestamp, minutes};
use serde::Serialize;

use super::curve::Curve;
use super::tuned_step::TunedStep;
use super::{Candidate, Period, PolicyWorld};
use crate::advice::hosts::Hosts;
use crate::advice::replaying::{Gap, Replay, StateChange, replay_world};

/// What a policy would have done. Days are observed days.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Score {
    /// Entries that found their map unloaded, first loads aside.
    pub cold_loads: u64,
    pub cold_loads_per_day: f64,
    /// Entries that were a map's first since a start, and found it not ready.
    pub first_loads: u64,
    /// Entries that found their map loaded and its mobs gone.
    pub mob_respawns: u64,
    pub mob_respawns_per_day: f64,
    pub preloads: u64,
    pub preloads_per_day: f64,
    /// Those who arrived at the instant of a cold or first load; on a host that only evicts, of a
    /// spawn.
    pub players_waiting: u64,
    /// The same without those whom the first poll after a break found there already.
    pub waiting_entries: u64,
    pub waiting_entries_per_day: f64,
    /// The time that they wait, where it is measured.
    pub wait_seconds_per_day: Option<f64>,
    /// Time loaded and empty, summed over maps.
    pub idle_resident_minutes: f64,
    pub mean_resident_maps: f64,
    pub peak_resident_maps: u64,
    /// Mean memory as a share of always loaded.
    pub memory_share: f64,
    /// Mean memory, unless weights are equal.
    pub mean_memory_bytes: Option<f64>,
    pub peak_memory_bytes: Option<f64>,
    /// Time spent ticking empty maps, where that is measured.
    pub idle_tick_ms_per_day: Option<f64>,
    /// Idle milliseconds, times the weight that the tuned step frees.
    #[serde(skip)]
    pub(crate) idle_memory_time: f64,
    /// The most weight that was held at once.
    #[serde(skip)]
    pub(crate) peak_weight: f64,
    #[serde(skip)]
    pub(crate) mean_maps_with_mobs: f64,
    #[serde(skip)]
    pub(crate) peak_maps_with_mobs: u64,
}

impl Score {
    /// As a keeper would follow `policy`. The replays are in the order of the world's maps.
    pub(crate) fn of(
        world: &PolicyWorld,
        period: &Period,
        policy: &Arc<PolicyFile>,
    ) -> (Self, Vec<Replay>) {
        Self::on(&world.keepers, world, period, policy)
    }

    /// Of what the servers do without any policy.
    pub(crate) fn today(world: &PolicyWorld, period: &Period) -> (Self, Vec<Replay>) {
        Self::on(&world.hosts.without_keepers(), world, period, &Arc::default())
    }

    fn on(
        hosts: &Hosts,
        world: &PolicyWorld,
        period: &Period,
        policy: &Arc<PolicyFile>,
    ) -> (Self, Vec<Replay>) {
        let mut scorer = Scorer::new(world, period);
        let maps = Vec::from_iter(world.candidates.iter().map(|candidate| candidate.map));
        let on_change = |change| scorer.note(change);
        let replays = replay_world(world.history, &maps, policy, hosts, period.span, on_change);
        for (candidate, replay) in world.candidates.iter().zip(&replays) {
            scorer.add(candidate, replay);
        }
        (scorer.finish(), replays)
    }

    pub(crate) fn always_loaded(world: &PolicyWorld, period: &Period) -> Self {
        let mut scorer = Scorer::new(world, period);
        for (index, (candidate, curve)) in (0..).zip(world.with(period)) {
            for span in candidate.map.observed.within(period.span) {
                scorer.hold(index, ScorePart::Rest, span);
                scorer.hold(index, ScorePart::Mobs, span);
            }
            let Curve { occupied_ms, empty_ms: idle_ms, .. } = *curve;
            let idle_with_mobs_ms = idle_ms;
            let replay = Replay { occupied_ms, idle_ms, idle_with_mobs_ms, ..Replay::default() };
            scorer.add(candidate, &replay);
        }
        scorer.finish()
    }

    /// Of a policy that sees each gap's length ahead, and either bridges it or lets go at once.
    pub(crate) fn knowing_gaps(
        world: &PolicyWorld,
        period: &Period,
        mut is_bridged: impl FnMut(&Candidate, Gap) -> bool,
    ) -> Self {
        let mut scorer = Scorer::new(world, period);
        for (index, (candidate, curve)) in (0..).zip(world.with(period)) {
            let mut replay = |on_held: &mut dyn FnMut(Span)| {
                if let Some(settled_ms) = candidate.settled_ms() {
                    let timeouts = Timeouts::new(settled_ms, settled_ms);
                    return Replay::of(
                        world.history,
                        candidate.map,
                        period.span,
                        timeouts,
                        on_held,
                    );
                }
                let evict_ms = match candidate.weight.mobs > 0.0 {
                    true => NEVER,
                    false => candidate.baseline.evict_ms,
                };
                let decide = |gap| {
                    Timeouts::new(evict_ms, if is_bridged(candidate, gap) { NEVER } else { 0 })
                };
                Replay::on_demand(candidate.map, period.span, decide, on_held)
            };
            let replay = match world.tuned {
                TunedStep::Evict => scorer.evicting(index, (candidate, curve), replay),
                TunedStep::Unload => replay(&mut |span| {
                    scorer.hold(index, ScorePart::Rest, span);
                    scorer.hold(index, ScorePart::Mobs, span);
                }),
            };
            scorer.add(candidate, &replay);
        }
        scorer.finish()
    }

    /// The maps that the tuned step has not reached, on average.
    pub fn mean_held_maps(&self, tuned: TunedStep) -> f64 {
        match tuned {
            TunedStep::Unload => self.mean_resident_maps,
            TunedStep::Evict => self.mean_maps_with_mobs,
        }
    }

    /// The most of them at once.
    pub fn peak_held_maps(&self, tuned: TunedStep) -> u64 {
        match tuned {
            TunedStep::Unload => self.peak_resident_maps,
            TunedStep::Evict => self.peak_maps_with_mobs,
        }
    }

    /// The times that the tuned step made a returning player wait.
    pub fn waits(&self, tuned: TunedStep) -> u64 {
        match tuned {
            TunedStep::Unload => self.cold_loads,
            TunedStep::Evict => self.mob_respawns,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ScorePart {
    Mobs,
    /// All of a map but its mobs.
    Rest,
}

/// A [`Score`] in the making.
struct Scorer<'a> {
    world: &'a PolicyWorld<'a>,
    period: &'a Period,
    score: Score,
    resident_ms: f64,
    with_mobs_ms: f64,
    memory_time: f64,
    /// When a part of a map came into memory (`true`) or left it.
    changes: Vec<(Timestamp, bool, ScorePart, u32)>,
}

impl<'a> Scorer<'a> {
    fn new(world: &'a PolicyWorld<'a>, period: &'a Period) -> Self {
        Self {
            world,
            period,
            score: Score::default(),
            resident_ms: 0.0,
            with_mobs_ms: 0.0,
            memory_time: 0.0,
            changes: Vec::new(),
        }
    }

    fn hold(&mut self, index: u32, part: ScorePart, span: Span) {
        if part == ScorePart::Rest || self.world.candidates[index as usize].weight.mobs > 0.0 {
            self.changes.extend([(span.start, true, part, index), (span.end, false, part, index)]);
        }
    }

    fn note(&mut self, StateChange { map, at, from, to, .. }: StateChange) {
        if from == Residency::Unloaded || to == Residency::Unloaded {
            self.changes.push((at, from == Residency::Unloaded, ScorePart::Rest, map as u32));
        }
        let has_mobs = self.world.candidates[map].weight.mobs > 0.0;
        if has_mobs && (from == Residency::Loaded || to == Residency::Loaded) {
            self.changes.push((at, to == Residency::Loaded, ScorePart::Mobs, map as u32));
        }
    }

    /// On a host that only evicts, a map is always there, and its mobs come and go as a whole map
    /// does elsewhere.
    fn evicting(
        &mut self,
        index: u32,
        (candidate, curve): (&Candidate, &Curve),
        replay_mobs: impl FnOnce(&mut dyn FnMut(Span)) -> Replay,
    ) -> Replay {
        for span in candidate.map.observed.within(self.period.span) {
            self.hold(index, ScorePart::Rest, span);
        }
        let mobs = replay_mobs(&mut |span| self.hold(index, ScorePart::Mobs, span));
        Replay { cold_loads: 0, respawns: mobs.cold_loads, idle_ms: curve.empty_ms, ..mobs }
    }

    fn add(&mut self, candidate: &Candidate, replay: &Replay) {
        let score = &mut self.score;
        let costs = &candidate.costs;
        let (idle_ms, each_ms) = match self.world.tuned {
            TunedStep::Unload => (replay.idle_ms, costs.load_ms),
            TunedStep::Evict => (replay.idle_with_mobs_ms, costs.respawn_ms),
        };
        let is_polled = candidate.map.poll_interval_ms(self.world.history).is_some();
        let waiting = replay.players_waiting - if is_polled { replay.players_found } else { 0 };
        let wait = each_ms.map(|ms| ms * waiting as f64 / 1000.0);
        let per_day = |total: Option<f64>| total.map(|total| self.period.per_day(total));
        score.cold_loads += replay.cold_loads;
        score.first_loads += replay.first_loads;
        score.mob_respawns += replay.respawns;
        score.preloads += replay.preloads;
        score.players_waiting += replay.players_waiting;
        score.waiting_entries += waiting;
        score.idle_resident_minutes += minutes(replay.idle_ms);
        score.idle_memory_time += self.world.freed_weight(candidate) * idle_ms as f64;
        score.wait_seconds_per_day = sum(score.wait_seconds_per_day, per_day(wait));
        score.idle_tick_ms_per_day =
            sum(score.idle_tick_ms_per_day, per_day(costs.idle_tick_ms(replay)));
        self.resident_ms += (replay.occupied_ms + replay.idle_ms) as f64;
        if candidate.weight.mobs > 0.0 {
            self.with_mobs_ms += (replay.occupied_ms + replay.idle_with_mobs_ms) as f64;
        }
        self.memory_time += memory_time(candidate, replay);
    }

    fn finish(self) -> Score {
        let Self { world, period, mut score, resident_ms, with_mobs_ms, memory_time, mut changes } =
            self;
        // At one instant, what leaves sorts before what comes.
        changes.sort_unstable_by_key(|(at, comes, ..)| (*at, *comes));
        let mut maps = 0_i64;
        let mut maps_with_mobs = 0_i64;
        let mut memory = 0.0;
        let mut peak_memory = 0.0_f64;
        for (_, comes, part, index) in changes {
            let weight = world.candidates[index as usize].weight;
            let (count, peak, weight) = match part {
                ScorePart::Mobs => {
                    (&mut maps_with_mobs, &mut score.peak_maps_with_mobs, weight.mobs)
                }
                ScorePart::Rest => {
                    (&mut maps, &mut score.peak_resident_maps, weight.whole - weight.mobs)
                }
            };
            *count += if comes { 1 } else { -1 };
            *peak = (*peak).max((*count).max(0) as u64);
            memory += if comes { weight } else { -weight };
            peak_memory = peak_memory.max(memory);
        }
        let full = world.full_memory_time(period);
        let share = |memory_time| if full > 0.0 { memory_time / full } else { 1.0 };
        Score {
            cold_loads_per_day: period.per_day(score.cold_loads as f64),
            preloads_per_day: period.per_day(score.preloads as f64),
            mob_respawns_per_day: period.per_day(score.mob_respawns as f64),
            mean_resident_maps: resident_ms / period.observed_ms,
            memory_share: share(memory_time),
            peak_weight: peak_memory.round(),
            mean_maps_with_mobs: with_mobs_ms / period.observed_ms,
            waiting_entries_per_day: period.per_day(score.waiting_entries as f64),
            mean_memory_bytes: world.bytes(memory_time / period.observed_ms),
            peak_memory_bytes: world.bytes(peak_memory.round()),
            ..score
        }
    }
}

/// The weight times milliseconds that a map held, occupied or not.
pub(crate) fn memory_time(candidate: &Candidate, replay: &Replay) -> f64 {
    let weight = candidate.weight;
    weight.whole * (replay.occupied_ms + replay.idle_ms) as f64
        - weight.mobs * (replay.idle_ms - replay.idle_with_mobs_ms) as f64
}

/// The sum of those that are measured.
pub(crate) fn sum<T: std::ops::Add<Output = T>>(a: Option<T>, b: Option<T>) -> Option<T> {
    a.into_iter().chain(b).reduce(|a, b| a + b)
}
