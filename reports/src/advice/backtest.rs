//! What a policy would have done, beside what the host did.

use std::cmp::Reverse;

use maplens_summary::{Calendar, minutes};
use serde::Serialize;

use super::PolicyFile;
use super::costs::{Costs, load_time_us};
use super::explain::{listed, timeout};
use super::replay::Replay;
use super::score::sum;
use super::timeouts::{Timeouts, seconds};
use super::world::policy_maps;
use crate::history::MapHistory;
use crate::render::{Block, Report, Table};
use crate::units::{self, or_dash};
use crate::{Baseline, History, Policy, Settings};

/// The policy to replay.
#[derive(Clone, Copy, Debug)]
pub enum Tested<'a> {
    /// Each map's own. A map that it does not list stays loaded.
    File(&'a PolicyFile),
    /// One rule for every map, whatever its pins and bosses.
    Fixed(Baseline),
}

/// The figures of a replay, for one map or for all.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcome {
    /// Gaps longer than `unload_after` that ended in an entry.
    pub cold_loads: u64,
    /// Observed stretches in which anyone came.
    pub first_loads: u64,
    /// Time loaded and empty.
    pub idle_resident_minutes: f64,
    /// Entries that found the map loaded and its mobs gone.
    pub mob_respawns: u64,
    /// The load time of the cold loads.
    pub wait_seconds: Option<f64>,
    /// Time spent ticking while empty.
    pub idle_tick_ms: Option<f64>,
    /// Loads that the host reported after a stretch's first stay.
    pub measured_cold_loads: Option<u64>,
    /// The other loads that it reported.
    pub measured_first_loads: Option<u64>,
}

/// One map's replay.
#[derive(Clone, Debug, Default, Serialize)]
pub struct MapOutcome {
    /// The map.
    pub map: String,
    /// The kind of its policy.
    pub policy: Policy,
    /// `None` is never.
    pub evict_mobs_after_s: Option<u64>,
    /// `None` is never.
    pub unload_after_s: Option<u64>,
    /// What came of it.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// The answer to `backtest`.
#[derive(Clone, Debug, Serialize)]
pub struct Backtest {
    /// The sum over all maps.
    pub total: Outcome,
    /// What limits the answer, or makes the policy unsafe.
    pub warnings: Vec<String>,
    /// The observed maps, most cold loads first. Templates are left out.
    pub maps: Vec<MapOutcome>,
}

/// Replays a policy over a history.
pub fn backtest(history: &History, settings: &Settings, tested: Tested) -> Backtest {
    let mut maps = policy_maps(history);
    maps.retain(|map| !map.observed.is_empty());
    let timeouts_of = |map: &MapHistory| match tested {
        Tested::File(file) => file.timeouts_of(&map.name).unwrap_or(Timeouts::ALWAYS_LOADED),
        Tested::Fixed(rule) => Timeouts::of(rule),
    };
    let mut reports_loads = vec![false; history.servers.len()];
    for host in history.maps.iter().flat_map(|map| &map.hosts) {
        let mut events = host.lifecycle.events.iter();
        reports_loads[host.server] |= events.any(|event| load_time_us(event.change).is_some());
    }
    let mut total = Outcome::default();
    let rows = maps.iter().zip(Costs::of(&maps)).map(|(map, costs)| {
        let timeouts = timeouts_of(map);
        let replay = Replay::of(map, history.span(), timeouts, |_| {});
        let is_measured = map.hosts.iter().any(|host| reports_loads[host.server]);
        let (measured_cold_loads, measured_first_loads) =
            is_measured.then(|| measured_loads(map)).unzip();
        let outcome = Outcome {
            cold_loads: replay.cold_loads,
            first_loads: replay.first_loads,
            idle_resident_minutes: minutes(replay.idle_ms),
            mob_respawns: replay.respawns,
            wait_seconds: costs.wait_seconds(replay.cold_loads),
            idle_tick_ms: costs.idle_tick_ms(&replay),
            measured_cold_loads,
            measured_first_loads,
        };
        total.add(&outcome);
        MapOutcome {
            map: map.name.to_string(),
            policy: timeouts.policy(settings.baseline),
            evict_mobs_after_s: seconds(timeouts.evict_ms),
            unload_after_s: seconds(timeouts.unload_ms),
            outcome,
        }
    });
    let mut rows: Vec<MapOutcome> = rows.collect();
    rows.sort_by_key(|row| Reverse(row.outcome.cold_loads));

    let those = |applies: &dyn Fn(&MapHistory) -> bool| {
        listed(maps.iter().filter(|map| applies(map)).map(|map| map.name.spelling()))
    };
    let is_dropped = |map: &MapHistory| timeouts_of(map) != Timeouts::ALWAYS_LOADED;
    let mut warnings = vec![
        those(&|map| is_dropped(map) && map.has_boss && !settings.durable_boss_timers).map(|maps| {
            format!("This policy evicts or unloads boss maps, whose boss could respawn early: {maps}.")
        }),
        those(&|map| is_dropped(map) && map.pin == Some(Policy::AlwaysLoaded))
            .map(|maps| format!("This policy evicts or unloads maps pinned AlwaysLoaded: {maps}.")),
        those(&|map| Some(timeouts_of(map).unload_ms) < map.poll_interval_ms(history)).map(|maps| {
            format!("Polls cannot judge a time-out shorter than their interval: {maps}.")
        }),
    ];
    if let Tested::File(file) = tested {
        let unknown = file.names().filter(|name| history.index_of(name.key()).is_none());
        warnings.extend([
            those(&|map| file.timeouts_of(&map.name).is_none()).map(|maps| {
                format!("Not in the policy file, so replayed as AlwaysLoaded: {maps}.")
            }),
            listed(unknown.map(|name| name.spelling())).map(|maps| {
                format!("In the policy file, but not among the maps replayed: {maps}.")
            }),
        ]);
    }
    Backtest { total, warnings: warnings.into_iter().flatten().collect(), maps: rows }
}

/// The cold loads and the first loads that a map's hosts reported.
fn measured_loads(map: &MapHistory) -> (u64, u64) {
    let (mut cold, mut first) = (0, 0);
    let stretches = map.observed.spans();
    for event in map.hosts.iter().flat_map(|host| &host.lifecycle.events) {
        let Some(took_us) = load_time_us(event.change) else { continue };
        let stretch = stretches.get(stretches.partition_point(|stretch| stretch.end < event.at));
        let first_stay = stretch.and_then(|stretch| map.summary.occupied.within(*stretch).next());
        let began = event.at - (took_us / 1000) as i64;
        // A first load, too, may end after the stay that caused it, but it follows no report.
        let follows = if event.before.is_some() { event.at } else { began };
        let is_cold = first_stay.is_some_and(|stay| follows >= stay.end);
        *(if is_cold { &mut cold } else { &mut first }) += 1;
    }
    (cold, first)
}

impl Outcome {
    fn add(&mut self, other: &Self) {
        self.cold_loads += other.cold_loads;
        self.first_loads += other.first_loads;
        self.idle_resident_minutes += other.idle_resident_minutes;
        self.mob_respawns += other.mob_respawns;
        self.wait_seconds = sum(self.wait_seconds, other.wait_seconds);
        self.idle_tick_ms = sum(self.idle_tick_ms, other.idle_tick_ms);
        self.measured_cold_loads = sum(self.measured_cold_loads, other.measured_cold_loads);
        self.measured_first_loads = sum(self.measured_first_loads, other.measured_first_loads);
    }
}

impl Report for Backtest {
    type Row = MapOutcome;

    fn rows(&mut self) -> &mut Vec<MapOutcome> {
        &mut self.maps
    }

    fn blocks(&self, _calendar: Calendar) -> Vec<Block> {
        let total = &self.total;
        let mut summary = format!(
            "On {}, this policy gives {}, {} and {} idle resident minutes.",
            units::counted(self.maps.len(), "map"),
            units::counted(total.cold_loads, "cold load"),
            units::counted(total.first_loads, "first load"),
            units::count(total.idle_resident_minutes.round() as u64),
        );
        if let Some(wait) = total.wait_seconds.filter(|wait| *wait > 0.0) {
            summary += &format!(" Players wait {} for cold loads.", units::millis(wait * 1000.0));
        }
        if let Some(measured) = total.measured_cold_loads {
            summary += &format!(" The host reported {}.", units::counted(measured, "cold load"));
        }
        let titles = [
            "Map",
            ">Unload after",
            ">Cold loads",
            ">Measured",
            ">First loads",
            ">Idle resident",
            ">Wait",
        ];
        let rows = self.maps.iter().map(|MapOutcome { map, unload_after_s, outcome, .. }| {
            [
                map.clone(),
                timeout(*unload_after_s),
                units::count(outcome.cold_loads),
                or_dash(outcome.measured_cold_loads, units::count),
                units::count(outcome.first_loads),
                units::minutes(outcome.idle_resident_minutes),
                or_dash(outcome.wait_seconds, |wait| units::millis(wait * 1000.0)),
            ]
        });
        vec![Block::Text(summary), Table::list(titles, rows)]
    }
}
