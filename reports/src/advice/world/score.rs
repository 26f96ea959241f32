//! A policy's outcome for the whole world.

use maplens_policy::{NEVER, PolicyFile, Timeouts};
use maplens_summary::{Residency, Span, Timestamp, minutes};
use serde::Serialize;

use super::curve::Curve;
use super::tuned_step::TunedStep;
use super::{Period, PolicyWorld, Subject};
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
    /// The peak, as a share of always loaded.
    #[serde(skip)]
    pub(crate) peak_share: f64,
}

impl Score {
    /// As a keeper would follow `policy`. The replays are in the order of the world's maps.
    pub(crate) fn of(
        world: &PolicyWorld,
        period: &Period,
        policy: &PolicyFile,
    ) -> (Self, Vec<Replay>) {
        let mut scorer = Scorer::new(world, period);
        let maps = Vec::from_iter(world.subjects.iter().map(|subject| subject.map));
        let (abilities, on_change) = (world.host.for_keeper(), |change| scorer.note(change));
        let replays = replay_world(world.history, &maps, policy, abilities, period.span, on_change);
        for (subject, replay) in world.subjects.iter().zip(&replays) {
            scorer.add(subject, replay);
        }
        (scorer.finish(), replays)
    }

    pub(crate) fn always_loaded(world: &PolicyWorld, period: &Period) -> Self {
        Self::of(world, period, &PolicyFile::default()).0
    }

    /// Of a policy that sees each gap's length ahead, and either bridges it or lets go at once.
    pub(crate) fn knowing_gaps(
        world: &PolicyWorld,
        period: &Period,
        mut is_bridged: impl FnMut(&Subject, Gap) -> bool,
    ) -> Self {
        let mut scorer = Scorer::new(world, period);
        for (index, (subject, curve)) in (0..).zip(world.with(period)) {
            let mut replay = |on_held: &mut dyn FnMut(Span)| {
                if subject.stays_loaded() {
                    return Replay::of(subject.map, period.span, Timeouts::NEVER, on_held);
                }
                let evict_ms = match subject.weight.mobs > 0.0 {
                    true => NEVER,
                    false => subject.baseline.evict_ms,
                };
                let decide =
                    |gap| Timeouts::new(evict_ms, if is_bridged(subject, gap) { NEVER } else { 0 });
                Replay::on_demand(subject.map, period.span, decide, on_held)
            };
            let replay = match world.tuned {
                TunedStep::Evict => scorer.evicting(index, (subject, curve), replay),
                TunedStep::Unload => replay(&mut |span| {
                    scorer.hold(index, Part::Rest, span);
                    scorer.hold(index, Part::Mobs, span);
                }),
            };
            scorer.add(subject, &replay);
        }
        scorer.finish()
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
enum Part {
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
    memory_time: f64,
    /// When a part of a map came into memory (`true`) or left it.
    changes: Vec<(Timestamp, bool, Part, u32)>,
}

impl<'a> Scorer<'a> {
    fn new(world: &'a PolicyWorld<'a>, period: &'a Period) -> Self {
        let (score, resident_ms, memory_time, changes) = Default::default();
        Self { world, period, score, resident_ms, memory_time, changes }
    }

    fn hold(&mut self, index: u32, part: Part, span: Span) {
        if part == Part::Rest || self.world.subjects[index as usize].weight.mobs > 0.0 {
            self.changes.extend([(span.start, true, part, index), (span.end, false, part, index)]);
        }
    }

    fn note(&mut self, StateChange { map, at, from, to, .. }: StateChange) {
        if from == Residency::Unloaded || to == Residency::Unloaded {
            self.changes.push((at, from == Residency::Unloaded, Part::Rest, map as u32));
        }
        let has_mobs = self.world.subjects[map].weight.mobs > 0.0;
        if has_mobs && (from == Residency::Loaded || to == Residency::Loaded) {
            self.changes.push((at, to == Residency::Loaded, Part::Mobs, map as u32));
        }
    }

    /// On a host that only evicts, a map is always there, and its mobs come and go as a whole map
    /// does elsewhere.
    fn evicting(
        &mut self,
        index: u32,
        (subject, curve): (&Subject, &Curve),
        replay_mobs: impl FnOnce(&mut dyn FnMut(Span)) -> Replay,
    ) -> Replay {
        for span in subject.map.observed.within(self.period.span) {
            self.hold(index, Part::Rest, span);
        }
        let mobs = replay_mobs(&mut |span| self.hold(index, Part::Mobs, span));
        Replay { cold_loads: 0, respawns: mobs.cold_loads, idle_ms: curve.empty_ms, ..mobs }
    }

    fn add(&mut self, subject: &Subject, replay: &Replay) {
        let (score, costs) = (&mut self.score, &subject.costs);
        let (idle_ms, each_ms) = match self.world.tuned {
            TunedStep::Unload => (replay.idle_ms, costs.load_ms),
            TunedStep::Evict => (replay.idle_with_mobs_ms, costs.respawn_ms),
        };
        let wait = each_ms.map(|ms| ms * replay.players_waiting as f64 / 1000.0);
        let per_day = |total: Option<f64>| total.map(|total| self.period.per_day(total));
        score.cold_loads += replay.cold_loads;
        score.first_loads += replay.first_loads;
        score.mob_respawns += replay.respawns;
        score.preloads += replay.preloads;
        score.players_waiting += replay.players_waiting;
        score.idle_resident_minutes += minutes(replay.idle_ms);
        score.idle_memory_time += self.world.freed_weight(subject) * idle_ms as f64;
        score.wait_seconds_per_day = sum(score.wait_seconds_per_day, per_day(wait));
        score.idle_tick_ms_per_day =
            sum(score.idle_tick_ms_per_day, per_day(costs.idle_tick_ms(replay)));
        self.resident_ms += (replay.occupied_ms + replay.idle_ms) as f64;
        self.memory_time += memory_time(subject, replay);
    }

    fn finish(self) -> Score {
        let Self { world, period, mut score, resident_ms, memory_time, mut changes } = self;
        // At one instant, what leaves sorts before what comes.
        changes.sort_unstable_by_key(|(at, comes, ..)| (*at, *comes));
        let (mut maps, mut memory, mut peak_memory) = (0_i64, 0.0, 0.0_f64);
        for (_, comes, part, index) in changes {
            let weight = world.subjects[index as usize].weight;
            let (count, weight) = match part {
                Part::Mobs => (0, weight.mobs),
                Part::Rest => (1, weight.whole - weight.mobs),
            };
            (maps, memory) = if comes {
                (maps + count, memory + weight)
            } else {
                (maps - count, memory - weight)
            };
            score.peak_resident_maps = score.peak_resident_maps.max(maps.max(0) as u64);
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
            peak_share: share(peak_memory * period.observed_ms),
            mean_memory_bytes: world.bytes(memory_time / period.observed_ms),
            peak_memory_bytes: world.bytes(peak_memory.round()),
            ..score
        }
    }
}

/// The weight times milliseconds that a map held, occupied or not.
pub(crate) fn memory_time(subject: &Subject, replay: &Replay) -> f64 {
    let weight = subject.weight;
    weight.whole * (replay.occupied_ms + replay.idle_ms) as f64
        - weight.mobs * (replay.idle_ms - replay.idle_with_mobs_ms) as f64
}

/// The sum of those that are measured.
pub(crate) fn sum<T: std::ops::Add<Output = T>>(a: Option<T>, b: Option<T>) -> Option<T> {
    a.into_iter().chain(b).reduce(|a, b| a + b)
}
