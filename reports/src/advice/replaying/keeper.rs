//! Runs the keeper's own decision code over stored days.

use std::sync::Arc;

use chrono_tz::Tz;
use maplens_policy::decide::{Abilities, Decider, MapDecider, Slot};
use maplens_policy::{PolicyFile, Rule, Timeouts};
use maplens_summary::{Residency, Span, Step, Timestamp};

use super::Replay;
use super::ledger::{Ledger, StateChange};
use super::walk::{Event, Follower, Server, events};
use crate::core::{History, MapHistory};

/// What a keeper on each server would have done, in the order of `maps`. A forecast needs the
/// history's moves. `on_change` is told of each map's changes in time order.
pub(crate) fn replay_world(
    history: &History,
    maps: &[&MapHistory],
    policy: &PolicyFile,
    abilities: Abilities,
    period: Span,
    mut on_change: impl FnMut(StateChange),
) -> Vec<Replay> {
    if policy.forecast.is_none() && policy.max_loaded.is_none() {
        let replay = |(place, map): (usize, &&MapHistory)| {
            let rule = (policy.rule_of(&map.name), policy.timezone);
            replay_alone((map, place), rule, abilities, period, &mut on_change)
        };
        return maps.iter().enumerate().map(replay).collect();
    }
    let (policy, mut replays) = (Arc::new(policy.clone()), vec![Replay::default(); maps.len()]);
    let sweep_ms = policy.forecast.as_ref().map(|forecast| i64::from(forecast.sweep_s) * 1000);
    for server in Server::all(history, maps) {
        let ledgers = server.maps.iter().map(|&(place, map)| {
            Ledger::new(map, place, first_state(map, policy.rule_of(&map.name), abilities))
        });
        let mut keeper = Keeper {
            server: &server,
            policy: &policy,
            abilities,
            decider: Decider::new(abilities, None),
            slots: vec![0; server.maps.len()],
            maps_by_slot: vec![0; server.maps.len()],
            ledgers: ledgers.collect(),
            on_change: &mut on_change,
        };
        server.walk(period, sweep_ms, &mut keeper);
        for ((place, _), ledger) in server.maps.iter().zip(keeper.ledgers) {
            replays[*place] = ledger.replay;
        }
    }
    replays
}

/// A keeper knows of a boss from its policy file and its host, but not from a catalog.
pub(crate) fn allowed_timeouts(map: &MapHistory, rule: &Rule, abilities: Abilities) -> Timeouts {
    abilities.allowed(rule.timeouts, rule.has_boss || map.facts.boss_reported)
}

/// A server starts with as little in memory as its policy allows.
fn first_state(map: &MapHistory, rule: &Rule, abilities: Abilities) -> Residency {
    match allowed_timeouts(map, rule, abilities) {
        Timeouts::NEVER => Residency::Loaded,
        _ if abilities.can.contains(Step::Unload) => Residency::Unloaded,
        _ => Residency::Evicted,
    }
}

pub(super) fn replay_alone(
    (map, place): (&MapHistory, usize),
    rule: (&Rule, Tz),
    abilities: Abilities,
    period: Span,
    on_change: &mut impl FnMut(StateChange),
) -> Replay {
    let state = first_state(map, rule.0, abilities);
    let mut ledger = Ledger::new(map, place, state);
    for stretch in map.observed.within(period) {
        let has_boss = map.facts.boss_reported;
        let mut decider = MapDecider::new(rule, abilities, has_boss, state, stretch.start);
        events(map, stretch).for_each(|(at, event)| {
            while let Some((at, action)) = decider.pop_due(at - 1) {
                ledger.decided(at, action, on_change);
            }
            match event {
                Event::Occupy => {
                    decider.occupy(at).inspect(|load| ledger.decided(at, *load, on_change));
                }
                Event::Vacate => decider.vacate(at),
                Event::Start | Event::Stop => {}
            }
            ledger.event(at, event, on_change);
        });
    }
    ledger.replay
}

struct Keeper<'a, F> {
    server: &'a Server<'a>,
    policy: &'a Arc<PolicyFile>,
    abilities: Abilities,
    decider: Decider,
    slots: Vec<Slot>,
    maps_by_slot: Vec<usize>,
    ledgers: Vec<Ledger<'a>>,
    on_change: &'a mut F,
}

impl<F: FnMut(StateChange)> Keeper<'_, F> {
    fn decide_before(&mut self, at: Timestamp) {
        while let Some(decision) = self.decider.pop_due(at - 1) {
            let ledger = &mut self.ledgers[self.maps_by_slot[decision.slot]];
            ledger.decided(decision.at, decision.action, self.on_change);
        }
    }
}

impl<F: FnMut(StateChange)> Follower for Keeper<'_, F> {
    fn begin(&mut self, at: Timestamp) {
        self.decider = Decider::new(self.abilities, None);
        self.decider.set_policy(self.policy.clone(), at);
    }

    fn event(&mut self, at: Timestamp, map: usize, event: Event) {
        self.decide_before(at);
        let (slot, ledger) = (self.slots[map], &mut self.ledgers[map]);
        match event {
            Event::Start => {
                let MapHistory { name, facts, .. } = self.server.maps[map].1;
                let slot = self.decider.add(name, facts.boss_reported, ledger.first_state, at);
                (self.slots[map], self.maps_by_slot[slot]) = (slot, map);
            }
            Event::Occupy => {
                if let Some(load) = self.decider.occupy(slot, at) {
                    ledger.decided(at, load.action, self.on_change);
                }
            }
            Event::Vacate => self.decider.vacate(slot, at),
            Event::Stop => self.decider.remove(slot),
        }
        ledger.event(at, event, self.on_change);
    }

    fn count(&mut self, map: usize, arrivals: u32, change: i32) {
        self.decider.count_players(self.slots[map], arrivals, change);
    }

    fn sweep(&mut self, at: Timestamp) {
        self.decide_before(at);
        self.decider.sweep(at);
    }
}
