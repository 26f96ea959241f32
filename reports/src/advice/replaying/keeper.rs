//! Runs the keeper's own decision code over stored days.

use std::sync::Arc;

use maplens_policy::decide::{Decider, Slot};
use maplens_policy::{Keep, NEVER, PolicyFile, Timeouts};
use maplens_summary::{LifecycleEvent, Residency, Span, Step, Timestamp};

use super::Replay;
use super::totals::{ReplayTotals, StateChange};
use super::walk::{Follower, ReplayEvent, ReplayedServer, events};
use crate::advice::hosts::{Hosts, ReplayHost};
use crate::advice::world::costs::load_time_us;
use crate::core::{History, MapHistory};

/// What a keeper on each server would have done, in the order of `maps`. A forecast needs the
/// history's moves. `on_change` is told of each map's changes in time order.
pub(crate) fn replay_world(
    history: &History,
    maps: &[&MapHistory],
    policy: &Arc<PolicyFile>,
    hosts: &Hosts,
    period: Span,
    on_change: impl FnMut(StateChange),
) -> Vec<Replay> {
    let mut keeper = ReplayedKeeper::new(policy, hosts.usual, on_change);
    let mut replays = vec![Replay::default(); maps.len()];
    if policy.forecast.is_none() && policy.max_loaded.is_none() {
        // Nothing ties one map to another, so their events need not be put in order.
        keeper.begin(period.start);
        for (place, map) in maps.iter().enumerate() {
            keeper.take_over(&[(place, map)], hosts.of_map(history, map));
            events(map, period).for_each(|(at, event)| keeper.event(at, 0, event));
            replays[place] = keeper.totals[0].replay;
        }
        return replays;
    }
    let sweep_ms = policy.forecast.as_ref().map(|forecast| i64::from(forecast.sweep_s) * 1000);
    for server in ReplayedServer::all(history, maps) {
        keeper.take_over(&server.maps, hosts.of_server(server.place));
        server.walk(period, sweep_ms, &mut keeper);
        for totals in &keeper.totals {
            replays[totals.place] = totals.replay;
        }
    }
    replays
}

/// A keeper knows of a boss from its policy file and its host, but not from a catalog.
pub(crate) fn followed_timeouts(
    map: &MapHistory,
    policy: &PolicyFile,
    host: ReplayHost,
) -> Timeouts {
    let has_boss = policy.has_boss(&map.name) || map.facts.boss_reported;
    host.abilities.followed(policy.rule_of(&map.name).keep, has_boss)
}

/// A server starts with as little in memory as its policy and its habits allow.
fn first_state(map: &MapHistory, policy: &PolicyFile, host: ReplayHost) -> Residency {
    let timeouts = followed_timeouts(map, policy, host);
    let starts_without =
        host.loads_on_demand && host.abilities.can.contains(Step::Unload) && !needs_no_load(map);
    if policy.rule_of(&map.name).keep == Keep::AlwaysLoaded {
        Residency::Loaded
    } else if timeouts.unload_ms != NEVER || starts_without {
        Residency::Unloaded
    } else if timeouts.evict_ms != NEVER {
        Residency::Evicted
    } else {
        Residency::Loaded
    }
}

/// Players have used it, and no load or unload of it was ever reported.
fn needs_no_load(map: &MapHistory) -> bool {
    let is_load = |event: &LifecycleEvent| load_time_us(event.change).is_some();
    let mut lifecycles = map.hosts.iter().map(|host| &host.lifecycle);
    !map.occupied.is_empty()
        && lifecycles.all(|own| own.unloaded.is_empty() && !own.events.iter().any(is_load))
}

/// One server's keeper. Its maps are named by their places in `totals`.
struct ReplayedKeeper<'a, F> {
    policy: &'a Arc<PolicyFile>,
    decider: Decider,
    totals: Vec<ReplayTotals<'a>>,
    slots: Vec<Slot>,
    maps_by_slot: Vec<usize>,
    on_change: F,
}

impl<'a, F: FnMut(StateChange)> ReplayedKeeper<'a, F> {
    fn new(policy: &'a Arc<PolicyFile>, host: ReplayHost, on_change: F) -> Self {
        Self {
            policy,
            decider: Decider::new(host.abilities, None),
            totals: Vec::new(),
            slots: Vec::new(),
            maps_by_slot: Vec::new(),
            on_change,
        }
    }

    /// Forgets its maps, and becomes the keeper of these.
    fn take_over(&mut self, maps: &[(usize, &'a MapHistory)], host: ReplayHost) {
        self.decider.set_abilities(host.abilities);
        let only_evicts = !host.abilities.can.contains(Step::Unload);
        self.totals.clear();
        self.totals.extend(maps.iter().map(|&(place, map)| {
            ReplayTotals::new(map, place, first_state(map, self.policy, host), only_evicts)
        }));
        self.slots.resize(maps.len(), 0);
        self.maps_by_slot.resize(maps.len(), 0);
    }

    fn decide_before(&mut self, at: Timestamp) {
        while let Some(decision) = self.decider.pop_due(at - 1) {
            let totals = &mut self.totals[self.maps_by_slot[decision.slot]];
            totals.decided(decision.at, decision.action, &mut self.on_change);
        }
    }
}

impl<F: FnMut(StateChange)> Follower for ReplayedKeeper<'_, F> {
    fn begin(&mut self, at: Timestamp) {
        self.decider = Decider::new(self.decider.abilities(), None);
        self.decider.set_policy(self.policy.clone(), at);
    }

    fn event(&mut self, at: Timestamp, map: usize, event: ReplayEvent) {
        self.decide_before(at);
        let slot = self.slots[map];
        let totals = &mut self.totals[map];
        match event {
            ReplayEvent::Start => {
                let MapHistory { name, facts, .. } = totals.map;
                let slot = self.decider.add(name, facts.boss_reported, totals.first_state, at);
                self.slots[map] = slot;
                self.maps_by_slot[slot] = map;
            }
            ReplayEvent::Occupy => {
                if let Some(load) = self.decider.occupy(slot, at) {
                    totals.decided(at, load.action, &mut self.on_change);
                }
            }
            ReplayEvent::Vacate => self.decider.vacate(slot, at),
            ReplayEvent::Stop => self.decider.remove(slot),
        }
        totals.event(at, event, &mut self.on_change);
    }

    fn count(&mut self, map: usize, arrivals: u32, change: i32) {
        self.decider.count_players(self.slots[map], arrivals, change);
    }

    fn sweep(&mut self, at: Timestamp) {
        self.decide_before(at);
        self.decider.sweep(at);
    }
}
