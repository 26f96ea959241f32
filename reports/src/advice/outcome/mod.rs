//! For each policy that a keeper had: what it promised, beside what was measured.

mod measured;
mod usage;

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use maplens_policy::Version;
use maplens_summary::{DAY_MS, Figure, Intervals, Merge, Promise, minutes};
use measured::MeasuredCounts;
use serde::Serialize;
use usage::PolicyUsage;

use super::hosts::{Hosts, keeper_periods, main_server};
use super::replaying::replay_world;
use super::world::costs::Costs;
use super::world::policy_maps;
use super::world::score::sum;
use super::world::weights::has_no_mobs;
use super::{NEEDS, TunedStep};
use crate::core::{Answer, History, HostAbilities, MapHistory, Reader, Result};

/// A whole day has each of its busy and quiet hours once.
const LEAST_OBSERVED_MS: i64 = DAY_MS;
/// One week differs from another by about this share, and a count by twice its root besides.
const TOLERANCE: f64 = 0.25;

/// How a policy has kept its promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Standing {
    TooEarly,
    /// Its file was written or edited by hand.
    NoPromise,
    AsPromised,
    MoreWaits,
    MoreMaps,
}

/// One side of a comparison. `None` is not measured, or not promised.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Figures {
    /// Times that a player found a map unloaded, or without its mobs.
    pub waits_per_day: Option<f64>,
    /// Times that a loaded map's mobs were put back.
    pub respawns_per_day: Option<f64>,
    /// On a host that only evicts, the maps with their mobs.
    pub mean_loaded_maps: Option<f64>,
    /// The cost of all maps.
    pub tick_ms_per_day: Option<f64>,
    /// Of the servers' processes.
    pub peak_resident_bytes: Option<f64>,
    pub mean_players: Option<f64>,
}

type FigureOf = fn(&Figures) -> Option<f64>;

impl Figures {
    pub(super) const ALL: [(&str, FigureOf); 6] = [
        ("waits_per_day", |side| side.waits_per_day),
        ("respawns_per_day", |side| side.respawns_per_day),
        ("mean_loaded_maps", |side| side.mean_loaded_maps),
        ("tick_ms_per_day", |side| side.tick_ms_per_day),
        ("peak_resident_bytes", |side| side.peak_resident_bytes),
        ("mean_players", |side| side.mean_players),
    ];

    /// A promise for `factor` times its players. `resident_bytes` is the peak without any policy.
    fn promised(promise: Promise, factor: f64, resident_bytes: Option<f64>) -> Self {
        let scaled = |figure: Figure| f64::from(figure) * factor;
        let saved_bytes = promise.peak_memory_saved_bytes.map(f64::from);
        let ticks = promise.idle_tick_ms_per_day.zip(promise.occupied_tick_ms_per_day);
        Self {
            waits_per_day: Some(scaled(promise.waits_per_day)),
            respawns_per_day: Some(scaled(promise.respawns_per_day)),
            mean_loaded_maps: Some(promise.mean_loaded_maps.into()),
            tick_ms_per_day: ticks.map(|(idle, occupied)| f64::from(idle) + scaled(occupied)),
            peak_resident_bytes: (resident_bytes.zip(saved_bytes))
                .map(|(before, saved)| before - saved)
                .filter(|after| *after > 0.0),
            mean_players: promise.mean_players.map(scaled),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct PolicyOutcome {
    pub version: String,
    /// It only recorded its decisions, so waits, respawns and maps are what it would have had.
    pub shadow: bool,
    /// Their names, joined by commas.
    pub servers: String,
    pub from: DateTime<Utc>,
    pub to: DateTime<Utc>,
    /// For which any of them had it.
    pub observed_minutes: f64,
    pub standing: Standing,
    /// In all that time.
    pub waits: u64,
    pub respawns: u64,
    pub measured: Figures,
    /// As its file says.
    pub promised: Option<Figures>,
    /// The same for as many players as there were.
    pub expected: Option<Figures>,
    /// The host's own rule, replayed on the same visits. Its memory is as measured without a policy.
    pub own_rule: Figures,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcomes {
    /// The latest first.
    pub policies: Vec<PolicyOutcome>,
    #[serde(skip)]
    pub tuned: TunedStep,
}

pub fn outcome(reader: &mut Reader) -> Result<Answer<Outcomes>> {
    let history = &reader.read(NEEDS)?.history;
    // For each version and mode, the time on each server.
    let mut held = BTreeMap::<(u64, bool), BTreeMap<usize, Intervals>>::new();
    for (place, server) in history.servers.iter().enumerate() {
        for period in keeper_periods(server).iter().filter(|period| !period.time.is_empty()) {
            let servers = held.entry((period.version, period.is_shadow)).or_default();
            servers.entry(place).or_default().merge(&period.time);
        }
    }
    let usage =
        if held.is_empty() { PolicyUsage::default() } else { PolicyUsage::read(reader, history)? };
    let maps = policy_maps(history);
    let evidence = OutcomeEvidence {
        history,
        costs: Costs::of(&maps, reader.settings),
        maps,
        hosts: Hosts::of(history, reader.settings).without_keepers(),
        tuned: TunedStep::of(&HostAbilities::of(history, reader.settings)),
        usage,
    };
    let policies = held.iter().filter_map(|(&(version, is_shadow), servers)| {
        evidence.outcome(version, is_shadow, servers)
    });
    let mut policies = Vec::from_iter(policies);
    policies.sort_by_key(|policy| std::cmp::Reverse((policy.to, policy.from)));
    Ok(Answer::of(history, Outcomes { policies, tuned: evidence.tuned }))
}

struct OutcomeEvidence<'a> {
    history: &'a History,
    /// The maps that take a policy, and their costs in the same order.
    maps: Vec<&'a MapHistory>,
    costs: Vec<Costs>,
    hosts: Hosts,
    tuned: TunedStep,
    usage: PolicyUsage,
}

impl OutcomeEvidence<'_> {
    fn outcome(
        &self,
        version: u64,
        is_shadow: bool,
        servers: &BTreeMap<usize, Intervals>,
    ) -> Option<PolicyOutcome> {
        let history = self.history;
        let mut any_time = Intervals::default();
        let mut counted = MeasuredCounts::default();
        let mut measured = Figures::default();
        let mut own_rule = Figures::default();
        for (&server, time) in servers {
            any_time.merge(time);
            let loads_on_demand = self.hosts.of_server(Some(server)).loads_on_demand;
            let keeper = measured::KeeperUnderTest { server, time, is_shadow, loads_on_demand };
            let own = keeper.count(&self.maps, self.tuned);
            counted.waits += own.waits;
            counted.respawns += own.respawns;
            add(&mut measured, self.usage.fill_in(own.figures(time), history, server, time));
            add(&mut own_rule, self.under_own_rule(server, time));
        }
        own_rule.mean_players = measured.mean_players;
        let summaries = || servers.keys().map(|server| &history.servers[*server].summary);
        let promise = summaries().find_map(|summary| summary.promises.get(&version)).copied();
        let factor = promise
            .and_then(|promise| Some(measured.mean_players? / f64::from(promise.mean_players?)));
        let promised_for = |factor| {
            promise.map(|promise| Figures::promised(promise, factor, own_rule.peak_resident_bytes))
        };
        let expected = promised_for(factor.unwrap_or(1.0));
        let names = servers.keys().map(|server| &*history.servers[*server].name);
        let extent = any_time.extent()?;
        Some(PolicyOutcome {
            version: Version(version).to_string(),
            shadow: is_shadow,
            servers: Vec::from_iter(names).join(", "),
            from: extent.start.to_utc(),
            to: extent.end.to_utc(),
            observed_minutes: minutes(any_time.total_ms()),
            standing: standing(&measured, expected, factor, any_time.total_ms()),
            waits: counted.waits,
            respawns: counted.respawns,
            measured,
            promised: promised_for(1.0),
            expected,
            own_rule,
        })
    }

    fn under_own_rule(&self, server: usize, time: &Intervals) -> Figures {
        let Self { history, hosts, tuned, .. } = self;
        let all = self.maps.iter().copied().zip(&self.costs);
        let (maps, costs): (Vec<_>, Vec<&Costs>) =
            all.filter(|(map, _)| main_server(history, map) == Some(server)).unzip();
        let mut counted = MeasuredCounts::default();
        let mut tick_ms = None;
        for span in time.spans() {
            let replays = replay_world(history, &maps, &Arc::default(), hosts, *span, |_| ());
            for ((replay, map), costs) in replays.iter().zip(&maps).zip(&costs) {
                counted.waits += replay.cold_loads + replay.first_loads + replay.respawns;
                counted.respawns += replay.respawns;
                counted.held_ms += match tuned {
                    TunedStep::Unload => replay.occupied_ms + replay.idle_ms,
                    TunedStep::Evict if has_no_mobs(map) => 0,
                    TunedStep::Evict => replay.occupied_ms + replay.idle_with_mobs_ms,
                };
                if *tuned == TunedStep::Evict {
                    counted.respawns += replay.first_loads;
                }
                let share = replay.occupied_ms as f64 / map.occupied.total_ms().max(1) as f64;
                let occupied_ms = costs.occupied_tick_ms(map).map(|all_ms| all_ms * share);
                tick_ms = sum(tick_ms, sum(occupied_ms, costs.idle_tick_ms(replay)));
            }
        }
        let without_policy = usage::time_without_policy(history, server);
        Figures {
            tick_ms_per_day: tick_ms.map(|ms| ms * DAY_MS as f64 / time.total_ms() as f64),
            peak_resident_bytes: usage::peak_resident_bytes(history, server, &without_policy),
            ..counted.figures(time)
        }
    }
}

/// A world's figures are the sums of its servers'.
fn add(world: &mut Figures, server: Figures) {
    *world = Figures {
        waits_per_day: sum(world.waits_per_day, server.waits_per_day),
        respawns_per_day: sum(world.respawns_per_day, server.respawns_per_day),
        mean_loaded_maps: sum(world.mean_loaded_maps, server.mean_loaded_maps),
        tick_ms_per_day: sum(world.tick_ms_per_day, server.tick_ms_per_day),
        peak_resident_bytes: sum(world.peak_resident_bytes, server.peak_resident_bytes),
        mean_players: sum(world.mean_players, server.mean_players),
    };
}

/// `factor` is the players that there were, over those that the promise was for. Waits and maps
/// grow more slowly than players do, and fall more slowly, so anything between the promise and the
/// promise in proportion has kept it.
fn standing(
    measured: &Figures,
    expected: Option<Figures>,
    factor: Option<f64>,
    observed_ms: i64,
) -> Standing {
    if observed_ms < LEAST_OBSERVED_MS {
        return Standing::TooEarly;
    }
    let Some(expected) = expected else { return Standing::NoPromise };
    let factor = factor.unwrap_or(1.0).max(1e-9);
    let days = observed_ms as f64 / DAY_MS as f64;
    let allowed_waits = expected.waits_per_day.unwrap_or(0.0) * days / factor.min(1.0);
    let most_waits = allowed_waits * (1.0 + TOLERANCE) + 2.0 * (1.0 + allowed_waits).sqrt();
    let most_maps = expected.mean_loaded_maps.unwrap_or(0.0) * factor.max(1.0) * (1.0 + TOLERANCE);
    if measured.waits_per_day.is_some_and(|waits| waits * days > most_waits) {
        Standing::MoreWaits
    } else if measured.mean_loaded_maps.is_some_and(|maps| maps > most_maps) {
        Standing::MoreMaps
    } else {
        Standing::AsPromised
    }
}
