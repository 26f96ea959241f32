//! What a policy would have done, beside what the host did.

use std::cmp::Reverse;
use std::time::Duration;

use maplens_summary::minutes;
use serde::Serialize;

use super::replaying::Replay;
use super::timeouts::{Timeouts, seconds};
use super::world::costs::{Costs, load_time_us};
use super::world::policy_maps;
use super::world::score::sum;
use super::{NEEDS, PolicyFile};
use crate::model::{Baseline, History, MapHistory, Names, Policy, Reader, Result, Settings};
use crate::questions::Answer;

#[derive(Clone, Copy, Debug)]
pub enum Tested<'a> {
    /// Each map's own. A map that it does not list stays loaded.
    File(&'a PolicyFile),
    /// One rule for every map, whatever its pins and bosses. Mobs go when the baseline's do,
    /// unless told otherwise.
    Fixed { evict_mobs_after: Option<Duration>, unload_after: Duration },
}

/// The figures of a replay, for one map or for all.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcome {
    /// Gaps longer than `unload_after` that ended in an entry.
    pub cold_loads: u64,
    /// Observed stretches in which anyone came.
    pub first_loads: u64,
    pub idle_resident_minutes: f64,
    /// Entries that found the map loaded and its mobs gone.
    pub mob_respawns: u64,
    /// The load time of the cold loads.
    pub wait_seconds: Option<f64>,
    pub idle_tick_ms: Option<f64>,
    /// Loads that the host reported after a stretch's first stay.
    pub measured_cold_loads: Option<u64>,
    pub measured_first_loads: Option<u64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct MapOutcome {
    pub map: String,
    pub policy: Policy,
    /// `None` is never.
    pub evict_mobs_after_s: Option<u64>,
    /// `None` is never.
    pub unload_after_s: Option<u64>,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Clone, Debug, Serialize)]
pub struct Backtest {
    pub total: Outcome,
    pub warnings: Vec<BacktestWarning>,
    /// The observed maps, most cold loads first. Templates are left out.
    pub maps: Vec<MapOutcome>,
}

/// Each names the maps that it is about.
#[derive(Clone, Debug)]
pub enum BacktestWarning {
    DropsBosses(Names),
    DropsPinned(Names),
    ShorterThanPolls(Names),
    NotInFile(Names),
    NotInStore(Names),
}

pub fn backtest(reader: &mut Reader, tested: Tested) -> Result<Answer<Backtest>> {
    let history = &reader.read(NEEDS)?.history;
    let is_chosen = reader.map_filter(history, NEEDS.view)?;
    Ok(Answer::of(history, backtest_for(history, reader.settings, tested, is_chosen)))
}

/// Replays a policy over some of a history's maps.
pub fn backtest_for(
    history: &History,
    settings: &Settings,
    tested: Tested,
    is_chosen: impl Fn(&str) -> bool,
) -> Backtest {
    let mut maps = policy_maps(history);
    maps.retain(|map| !map.observed.is_empty());
    let priced = maps.iter().copied().zip(Costs::of(&maps));
    let (maps, costs): (Vec<_>, Vec<_>) =
        priced.filter(|(map, _)| is_chosen(map.name.spelling())).unzip();
    let timeouts_of = |map: &MapHistory| match tested {
        Tested::File(file) => file.timeouts_of(&map.name).unwrap_or(Timeouts::ALWAYS_LOADED),
        Tested::Fixed { evict_mobs_after, unload_after } => {
            let evict_mobs_after = evict_mobs_after.unwrap_or(settings.baseline.evict_mobs_after);
            Baseline { evict_mobs_after, unload_after }.timeouts()
        }
    };
    let mut reports_loads = vec![false; history.servers.len()];
    for host in history.maps.iter().flat_map(|map| &map.hosts) {
        let mut events = host.lifecycle.events.iter();
        reports_loads[host.server] |= events.any(|event| load_time_us(event.change).is_some());
    }
    let mut total = Outcome::default();
    let rows = maps.iter().zip(costs).map(|(map, costs)| {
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
            policy: timeouts.policy(settings.baseline.timeouts()),
            evict_mobs_after_s: seconds(timeouts.evict_ms),
            unload_after_s: seconds(timeouts.unload_ms),
            outcome,
        }
    });
    let mut rows: Vec<MapOutcome> = rows.collect();
    rows.sort_by_key(|row| Reverse(row.outcome.cold_loads));

    let those = |applies: &dyn Fn(&MapHistory) -> bool| {
        Names::of(maps.iter().filter(|map| applies(map)).map(|map| &map.name))
    };
    let is_dropped = |map: &MapHistory| timeouts_of(map) != Timeouts::ALWAYS_LOADED;
    let mut warnings = vec![
        those(&|map| is_dropped(map) && map.has_boss && !settings.durable_boss_timers)
            .map(BacktestWarning::DropsBosses),
        those(&|map| is_dropped(map) && map.pin == Some(Policy::AlwaysLoaded))
            .map(BacktestWarning::DropsPinned),
        those(&|map| Some(timeouts_of(map).unload_ms) < map.poll_interval_ms(history))
            .map(BacktestWarning::ShorterThanPolls),
    ];
    if let Tested::File(file) = tested {
        let unknown = file.names().filter(|name| history.index_of(name.key()).is_none());
        warnings.extend([
            those(&|map| file.timeouts_of(&map.name).is_none()).map(BacktestWarning::NotInFile),
            Names::of(unknown.filter(|name| is_chosen(name.spelling())))
                .map(BacktestWarning::NotInStore),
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
        let first_stay = stretch.and_then(|stretch| map.occupied.within(*stretch).next());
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
