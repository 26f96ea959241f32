//! One run of the recorded server: turns its events into calls on a probe.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use chrono::Utc;
use foldhash::HashMap;
use maplens_input::{Qualifiers, StreamedEvent, instance_hash};
use maplens_probe::{Config, Health, Map, MapOptions, Phase, Probe, StartError, VirtualClock, raw};
use maplens_spool::Measure;
use maplens_summary::{
    BossChange, Budget, Change, HOUR_MS, LoopName, MINUTE_MS, MapName, Timestamp,
};

use super::costs::{LoopCosts, PendingCost, PendingCostKind};
use crate::Action;

const FLUSH_EVERY_MS: i64 = 10_000;
/// Nobody is watching a time this old, so its frames may be long.
const PAST_AFTER_MS: i64 = HOUR_MS;
const FLUSH_PAST_EVERY_MS: i64 = 5 * MINUTE_MS;
/// Only a flush empties the probe's queue and rings, and they hold this many with room to spare.
const MOST_UNFLUSHED_EVENTS: usize = 4096;

/// A map, or one instance of a template.
type Place = (MapName, Option<u64>);

pub(super) struct Run {
    probe: Probe,
    clock: VirtualClock,
    pub now: Timestamp,
    /// A `stop` has come. The rest of its instant still belongs to the run.
    pub is_stopping: bool,
    flushed_at: Timestamp,
    unflushed_events: usize,
    budget: Budget,
    maps: HashMap<Place, Map>,
    /// Where each player is, for a leave that names no map.
    places: HashMap<String, Place>,
    loops: BTreeMap<LoopName, LoopCosts>,
    /// The lists that this instant's `reconcile` lines are building.
    reconciling: BTreeMap<Place, Vec<String>>,
}

fn wall(time: Timestamp) -> SystemTime {
    time.to_utc().into()
}

/// No weight is larger.
fn small(weight: u64) -> u32 {
    weight.try_into().unwrap_or(u32::MAX)
}

impl Run {
    pub(super) fn start(
        config: Config,
        budget: Budget,
        now: Timestamp,
    ) -> Result<Self, StartError> {
        let clock = VirtualClock::new(wall(now));
        Ok(Self {
            probe: Probe::start(raw::watch_between_rounds(config.virtual_clock(&clock)))?,
            clock,
            now,
            is_stopping: false,
            flushed_at: now,
            unflushed_events: 0,
            budget,
            maps: HashMap::default(),
            places: HashMap::default(),
            loops: BTreeMap::new(),
            reconciling: BTreeMap::new(),
        })
    }

    /// Moves the clock on, if the time is later. Gives the probe's health if it flushed.
    pub(super) fn advance_to(&mut self, time: Timestamp) -> Option<Health> {
        let mut health = None;
        while self.now < time {
            self.end_instant();
            let is_past = Timestamp::from(Utc::now()) - self.now > PAST_AFTER_MS;
            let due = self.flushed_at + if is_past { FLUSH_PAST_EVERY_MS } else { FLUSH_EVERY_MS };
            self.now = time.min(due).max(self.now);
            self.clock.advance_to(wall(self.now));
            if self.now >= due {
                health = Some(self.flush());
            }
        }
        health
    }

    /// Ends with a shutdown after a `stop`, and otherwise as a crash would.
    pub(super) fn end(mut self) -> Health {
        self.end_instant();
        self.flush();
        if self.is_stopping {
            self.probe.shutdown();
        } else {
            // A flush writes only what happened before its millisecond.
            self.clock.advance(Duration::from_millis(1));
            self.probe.flush();
        }
        let health = self.probe.health();
        self.probe.abandon();
        health
    }

    fn flush(&mut self) -> Health {
        self.loops.values_mut().for_each(LoopCosts::release_all);
        self.probe.flush();
        self.flushed_at = self.now;
        self.unflushed_events = 0;
        self.probe.health()
    }

    fn end_instant(&mut self) {
        self.loops.values_mut().for_each(LoopCosts::end_round);
        self.end_reconciling();
    }

    fn end_reconciling(&mut self) {
        for (place, players) in std::mem::take(&mut self.reconciling) {
            self.map(&place).reconcile(&players);
            self.places.retain(|_, there| *there != place);
            self.places.extend(players.into_iter().map(|player| (player, place.clone())));
        }
    }

    fn map(&mut self, place: &Place) -> Map {
        self.maps.get(place).cloned().unwrap_or_else(|| self.register(place, false))
    }

    fn register(&mut self, place @ (name, instance): &Place, has_boss: bool) -> Map {
        let options = MapOptions::new().instance(instance.is_some()).boss(has_boss);
        let map = self.probe.register_with(name.spelling(), options);
        // The probe has a limit on maps, which then bounds this table too.
        if map.is_live() {
            self.maps.insert(place.clone(), map.clone());
        }
        map
    }

    /// `None` if the probe has no room for another loop.
    fn costs_of(&mut self, name: &LoopName) -> Option<&mut LoopCosts> {
        if !self.loops.contains_key(name) {
            self.loops.insert(name.clone(), LoopCosts::new(&self.probe, name, self.budget)?);
        }
        self.loops.get_mut(name)
    }

    /// `time` is the event's own, which may be a little behind the clock. Gives the probe's health
    /// if it flushed.
    pub(super) fn take(&mut self, time: Timestamp, event: StreamedEvent) -> Option<Health> {
        let StreamedEvent { map, instance, player, action, .. } = event;
        let (action, said) = action.parts();
        if !matches!(action, Action::Reconcile(_)) {
            self.end_reconciling();
        }
        match (action, map.map(|name| (name, instance))) {
            (Action::Host { has_boss: true }, Some(place @ (_, None))) => {
                self.register(&place, true);
            }
            (Action::Release, Some(place)) => {
                self.maps.remove(&place).unwrap_or_default().release()
            }
            (Action::Reconcile(listed), Some(place)) => {
                self.reconciling.entry(place).or_default().extend(listed.map(|_| player));
            }
            (Action::Enter(_), Some(place)) => {
                self.map(&place).enter(&player);
                self.places.insert(player, place);
            }
            (Action::Leave(_), named) => self.leave(&player, named),
            (&Action::Tick { nanos, weight }, None) => {
                if let Some(costs) = self.costs_of(&said.loop_name) {
                    costs.add_round(time, Duration::from_nanos(nanos), small(weight));
                }
            }
            (_, place) => {
                let map = place.map(|place| self.map(&place)).unwrap_or_default();
                match self.cost_of(time, action, said, &map) {
                    Some(cost) => self.spend(cost, &said.loop_name),
                    None => self.report(action, &player, &map),
                }
            }
        }
        self.unflushed_events += 1;
        (self.unflushed_events >= MOST_UNFLUSHED_EVENTS).then(|| self.flush())
    }

    fn leave(&mut self, player: &str, named: Option<Place>) {
        let Some(place) = named.or_else(|| self.places.get(player).cloned()) else { return };
        self.map(&place).leave(player);
        if self.places.get(player) == Some(&place) {
            self.places.remove(player);
        }
    }

    /// `None` unless the action is a map's tick, or work.
    fn cost_of(
        &self,
        end: Timestamp,
        action: &Action,
        said: &Qualifiers,
        map: &Map,
    ) -> Option<PendingCost> {
        let sample_of = said.sample_of.unwrap_or(1);
        let (kind, nanos, weight) = match *action {
            Action::Tick { nanos, weight } => (PendingCostKind::Tick, nanos, weight),
            Action::Measure(Measure::WorkNs, nanos) => {
                (PendingCostKind::Work, nanos / sample_of, sample_of)
            }
            _ => return None,
        };
        Some(PendingCost {
            end,
            kind,
            map: map.clone(),
            phase: said.phase.as_ref().map_or(Phase::NONE, |name| self.probe.register_phase(name)),
            activity: said.activity.as_deref().map(|name| self.probe.activity(name)),
            took: Duration::from_nanos(nanos),
            weight: small(weight),
        })
    }

    fn spend(&mut self, cost: PendingCost, loop_name: &LoopName) {
        self.unflushed_events += cost.runs() as usize;
        // A map keeps its cost even if there is no room for its loop.
        let loop_name = if self.costs_of(loop_name).is_some() { loop_name } else { &None };
        if let Some(costs) = self.costs_of(loop_name) {
            costs.add(cost);
        }
    }

    /// The events that are one call each. `map` is a no-op where the event has none.
    fn report(&mut self, action: &Action, player: &str, map: &Map) {
        match action {
            Action::Stop => self.is_stopping = true,
            Action::Version(version) => self.probe.set_content_version(version),
            Action::Idle(_, true) => self.probe.idle(player),
            Action::Idle(_, false) => self.probe.active(player),
            Action::Ignore(_, true) => self.probe.ignore(player),
            Action::Ignore(_, false) => self.probe.unignore(player),
            Action::Measure(measure, amount) => report_measure(map, *measure, *amount),
            Action::Change(change) => report_change(map, *change),
            Action::Boss(spawn, change) => {
                let spawn = spawn.parse().unwrap_or_else(|_| instance_hash(spawn));
                match change {
                    // Without a respawn time, no return is too early.
                    BossChange::Killed { respawn_at } => {
                        map.boss_killed(spawn, wall(respawn_at.unwrap_or(self.now)));
                    }
                    BossChange::Spawned => map.boss_spawned(spawn),
                }
            }
            _ => {}
        }
    }
}

fn report_measure(map: &Map, measure: Measure, amount: u64) {
    match measure {
        Measure::WorkNs => map.work(Duration::from_nanos(amount)),
        Measure::CpuNs => map.cpu(Duration::from_nanos(amount)),
        Measure::NpcInteractions => map.npc_interactions(amount),
        Measure::MobKills => map.mob_kills(amount),
        Measure::PacketsIn => map.packets_in(amount, 0),
        Measure::PacketsOut => map.packets_out(amount, 0),
        Measure::BytesIn => map.packets_in(0, amount),
        Measure::BytesOut => map.packets_out(0, amount),
        Measure::Mobs => map.set_mobs(amount),
        Measure::Npcs => map.set_npcs(amount),
        Measure::MemoryBytes => map.set_memory_bytes(amount),
    }
}

fn report_change(map: &Map, change: Change) {
    match change {
        Change::LoadStarted => map.load_started(),
        Change::LoadFinished { took_us, outcome } => {
            map.load_finished(Duration::from_micros(took_us), outcome)
        }
        Change::MobsEvicted => map.mobs_evicted(),
        Change::MobsRespawned { took_us } => map.mobs_respawned(Duration::from_micros(took_us)),
        Change::Unloaded => map.unloaded(),
        Change::GhostsRemoved { .. } | Change::InstanceReleased => {}
    }
}
