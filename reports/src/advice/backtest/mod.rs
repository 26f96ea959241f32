//! What a policy would have done, beside what the host did.

mod decisions;
mod reported;

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

pub use decisions::{DecisionList, DecisionRow};
use maplens_policy::decide::Abilities;
use maplens_policy::{Keep, Policy, PolicyFile, Timeouts};
use maplens_summary::{Parts, minutes};
pub use reported::PolicyInUse;
pub(super) use reported::is_preload;
use reported::{Reports, policies_in_use};
use serde::Serialize;

use super::NEEDS;
use super::hosts::{Hosts, check_presets, has_probe};
use super::replaying::{Replay, followed_timeouts, replay_world};
use super::timeouts::seconds;
use super::world::costs::Costs;
use super::world::policy_maps;
use super::world::score::sum;
use crate::core::{
    Answer, Baseline, History, MapHistory, MissingMoves, Names, Needs, Pin, Reader, Result,
    Settings,
};

#[derive(Clone, Copy, Debug)]
pub enum Tested<'a> {
    /// As a keeper on this host would follow it.
    File(&'a PolicyFile),
    /// One rule for every map, whatever its pins, bosses and host. Mobs go when the baseline's do,
    /// unless told otherwise.
    Fixed { evict_mobs_after: Option<Duration>, unload_after: Duration },
}

/// The figures of a replay, for one map or for all.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcome {
    /// Entries that found the map unloaded again.
    pub cold_loads: u64,
    /// Entries that were its first in an observed stretch, and found it unloaded.
    pub first_loads: u64,
    pub idle_resident_minutes: f64,
    /// Entries that found the map loaded and its mobs gone.
    pub mob_respawns: u64,
    /// The load time of the cold loads.
    pub wait_seconds: Option<f64>,
    pub idle_tick_ms: Option<f64>,
    pub measured_cold_loads: Option<u64>,
    pub measured_first_loads: Option<u64>,
    pub preloads: u64,
    /// Those who arrived at the instant of a cold or first load.
    pub players_waiting: u64,
    pub player_wait_seconds: Option<f64>,
    pub measured_preloads: Option<u64>,
    pub shadow_cold_loads: Option<u64>,
    pub shadow_first_loads: Option<u64>,
    pub shadow_preloads: Option<u64>,
    /// Entries that found a loaded map without its mobs, first ones included.
    pub measured_respawns: Option<u64>,
    pub shadow_respawns: Option<u64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct MapOutcome {
    pub map: String,
    /// `None` where the file has no advice, and the time-outs are the host's own.
    pub policy: Option<Policy>,
    /// `None` is never.
    pub evict_mobs_after_s: Option<u64>,
    /// `None` is never.
    pub unload_after_s: Option<u64>,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The forecast decides in place of `unload_after_s`.
    pub by_forecast: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Backtest {
    /// Of a policy file.
    pub policy_version: Option<String>,
    pub total: Outcome,
    pub warnings: Vec<BacktestWarning>,
    pub policies_in_use: Vec<PolicyInUse>,
    /// The observed maps, most cold loads first. Templates are left out.
    pub maps: Vec<MapOutcome>,
    /// Empty unless they were asked for.
    #[serde(skip)]
    pub decisions: DecisionList,
}

#[derive(Clone, Debug)]
pub enum BacktestWarning {
    DropsBosses(Names),
    /// The keeper would refuse, and so does the replay.
    RefusedForBosses(Names),
    BeyondTheHost(Names),
    DropsPinned(Names),
    ShorterThanPolls(Names),
    /// With the kind of the file's default, if it has one.
    NotInFile(Names, Option<Policy>),
    /// Servers that declare other abilities or time-outs than the settings or their records give.
    Undeclared(Names),
    NotInStore(Names),
    ForecastLeftOut(MissingMoves),
    /// The shadow figures are not all of the policy that was replayed.
    ShadowOfOtherPolicies(Names),
}

pub fn backtest(
    reader: &mut Reader,
    tested: Tested,
    lists_decisions: bool,
) -> Result<Answer<Backtest>> {
    let has_forecast = matches!(tested, Tested::File(file) if file.forecast.is_some());
    let parts = Parts { moves: has_forecast || lists_decisions, ..NEEDS.parts };
    let history = &reader.read(Needs { parts, ..NEEDS })?.history;
    let is_chosen = reader.map_filter(history, NEEDS.view)?;
    if let Tested::File(_) = tested {
        check_presets(history, reader.settings)?;
    }
    let answer = backtest_for(history, reader.settings, tested, is_chosen, lists_decisions);
    Ok(Answer::of(history, answer))
}

/// Replays a policy over a whole history, since maps decide each other's fate, and tells of some.
pub fn backtest_for(
    history: &History,
    settings: &Settings,
    tested: Tested,
    is_chosen: impl Fn(&str) -> bool,
    lists_decisions: bool,
) -> Backtest {
    let known = Hosts::of(history, settings);
    let (mut policy, hosts) = match tested {
        Tested::File(file) => (file.clone(), known.as_declared(history, has_probe)),
        Tested::Fixed { evict_mobs_after, unload_after } => {
            let evict_mobs_after = evict_mobs_after.unwrap_or(settings.baseline.evict_mobs_after);
            let default = Keep::For(Baseline { evict_mobs_after, unload_after }.timeouts()).into();
            let baseline = settings.baseline.timeouts();
            (PolicyFile { default, baseline, ..PolicyFile::default() }, Hosts::all(Abilities::ALL))
        }
    };
    let policy_version = matches!(tested, Tested::File(_)).then(|| policy.version().to_string());
    let missing_moves = history.missing_moves().filter(|_| policy.forecast.is_some());
    policy.forecast.take_if(|_| missing_moves.is_some());
    let policy = Arc::new(policy);
    let mut maps = policy_maps(history);
    maps.retain(|map| !map.observed.is_empty());
    let is_shown = Vec::from_iter(maps.iter().map(|map| is_chosen(map.name.spelling())));
    let mut decisions = Vec::new();
    let replays = replay_world(history, &maps, &policy, &hosts, history.span(), |change| {
        if let Some(action) = change.action.filter(|_| lists_decisions && is_shown[change.map]) {
            decisions.push((change.at, change.map as u32, action));
        }
    });

    let reports = Reports::of(history);
    let mut total = Outcome::default();
    let mut rows = Vec::new();
    let by_forecast = policy.forecast.as_ref().map(|own| own.keys()).unwrap_or_default();
    let costs = Costs::of(&maps, settings).into_iter().enumerate();
    for (at, costs) in costs.filter(|(at, _)| is_shown[*at]) {
        let map = maps[at];
        let outcome = Outcome::of(map, &replays[at], costs, &reports);
        let host = hosts.of_map(history, map);
        let timeouts = followed_timeouts(map, &policy, host);
        let has_advice = policy.rule_of(&map.name).keep != Keep::AsHostDoes;
        let baseline = host.abilities.allowed(policy.baseline, false);
        let unload_after_s = seconds(timeouts.unload_ms);
        total.add(&outcome);
        rows.push(MapOutcome {
            map: map.name.to_string(),
            policy: has_advice.then(|| Policy::of(timeouts, baseline)),
            evict_mobs_after_s: seconds(timeouts.evict_ms),
            unload_after_s,
            outcome,
            by_forecast: unload_after_s.is_some() && by_forecast.contains(map.name.key()),
        });
    }
    rows.sort_by_key(|row| Reverse(row.outcome.cold_loads));

    let shown = maps.iter().zip(&is_shown).filter(|(_, is_shown)| **is_shown);
    let shown = Vec::from_iter(shown.map(|(map, _)| *map));
    let mut warnings = warn_of_maps(history, settings, &shown, &policy, &hosts, &known);
    let policies_in_use = policies_in_use(history);
    if let Tested::File(file) = tested {
        let names = shown.iter().map(|map| &map.name);
        let unlisted = names.filter(|name| file.own_rule_of(name).is_none());
        let unknown = file.names().filter(|name| {
            history.index_of(name.key()).is_none() && file.patterns.exactly(name).is_none()
        });
        let default = file.default.keep.timeouts().map(|own| Policy::of(own, file.baseline));
        warnings.extend(Names::of(unlisted).map(|maps| BacktestWarning::NotInFile(maps, default)));
        let undeclared = known.differing(&hosts, history).map(|server| &server.name);
        warnings.extend(Names::of(undeclared).map(BacktestWarning::Undeclared));
        warnings.extend(
            Names::of(unknown.filter(|name| is_chosen(name.spelling())))
                .map(BacktestWarning::NotInStore),
        );
    }
    let shadows = policies_in_use.iter().filter(|used| used.shadow).map(|used| &used.version);
    let others = shadows.filter(|version| Some(*version) != policy_version.as_ref());
    let others = Names::of(std::collections::BTreeSet::from_iter(others));
    warnings.extend(others.map(BacktestWarning::ShadowOfOtherPolicies));
    warnings.extend(missing_moves.map(BacktestWarning::ForecastLeftOut));
    let decisions = if lists_decisions {
        DecisionList::new(history, &maps, decisions)
    } else {
        DecisionList::default()
    };
    Backtest { policy_version, total, warnings, policies_in_use, maps: rows, decisions }
}

/// What a policy asks for one map, and what comes of that.
struct AskedAndTaken<'a> {
    map: &'a MapHistory,
    asked: Timeouts,
    taken: Timeouts,
    /// What was asked, as far as the host can do it.
    possible: Timeouts,
    /// What was taken, as far as all that is known of bosses allows it.
    safe: Timeouts,
}

/// `replayed` are the hosts as the replay had them, and `known` as the settings have them.
fn warn_of_maps(
    history: &History,
    settings: &Settings,
    maps: &[&MapHistory],
    policy: &PolicyFile,
    replayed: &Hosts,
    known: &Hosts,
) -> Vec<BacktestWarning> {
    let advised = Vec::from_iter(maps.iter().filter_map(|&map| {
        let asked = policy.rule_of(&map.name).keep.timeouts()?;
        let host = replayed.of_map(history, map);
        let taken = followed_timeouts(map, policy, host);
        let boss_timers_survive = known.of_map(history, map).abilities.boss_timers_survive;
        let safe = Abilities { boss_timers_survive, ..Abilities::ALL }.allowed(taken, map.has_boss);
        Some(AskedAndTaken {
            map,
            asked,
            taken,
            possible: host.abilities.allowed(asked, false),
            safe,
        })
    }));
    let those = |applies: &dyn Fn(&AskedAndTaken) -> bool| {
        Names::of(advised.iter().filter(|each| applies(each)).map(|each| &each.map.name))
    };
    let must_stay =
        |map: &MapHistory| settings.pin_of(&map.name) == Some(Pin::Kind(Policy::AlwaysLoaded));
    let warnings = [
        those(&|each| each.safe != each.taken).map(BacktestWarning::DropsBosses),
        those(&|each| each.possible != each.taken).map(BacktestWarning::RefusedForBosses),
        those(&|each| each.possible != each.asked).map(BacktestWarning::BeyondTheHost),
        those(&|each| each.taken != Timeouts::NEVER && must_stay(each.map))
            .map(BacktestWarning::DropsPinned),
        those(&|each| Some(each.taken.unload_ms) < each.map.poll_interval_ms(history))
            .map(BacktestWarning::ShorterThanPolls),
    ];
    warnings.into_iter().flatten().collect()
}

impl Outcome {
    fn of(map: &MapHistory, replay: &Replay, costs: Costs, reports: &Reports) -> Self {
        let measured = reports.measured(map);
        let shadow = reports.in_shadow(map);
        Self {
            cold_loads: replay.cold_loads,
            first_loads: replay.first_loads,
            idle_resident_minutes: minutes(replay.idle_ms),
            mob_respawns: replay.respawns,
            wait_seconds: costs.wait_seconds(replay.cold_loads),
            idle_tick_ms: costs.idle_tick_ms(replay),
            measured_cold_loads: measured.map(|loads| loads.cold),
            measured_first_loads: measured.map(|loads| loads.first),
            preloads: replay.preloads,
            players_waiting: replay.players_waiting,
            player_wait_seconds: costs.wait_seconds(replay.players_waiting),
            measured_preloads: measured.map(|loads| loads.ahead),
            shadow_cold_loads: shadow.map(|loads| loads.cold),
            shadow_first_loads: shadow.map(|loads| loads.first),
            shadow_preloads: shadow.map(|loads| loads.ahead),
            measured_respawns: reports.measured_respawns(map),
            shadow_respawns: shadow.map(|loads| loads.respawns),
        }
    }

    fn add(&mut self, other: &Self) {
        macro_rules! add_where_known {
            ($($field:ident),+) => { $(self.$field = sum(self.$field, other.$field);)+ };
        }
        self.cold_loads += other.cold_loads;
        self.first_loads += other.first_loads;
        self.idle_resident_minutes += other.idle_resident_minutes;
        self.mob_respawns += other.mob_respawns;
        self.preloads += other.preloads;
        self.players_waiting += other.players_waiting;
        add_where_known!(wait_seconds, player_wait_seconds, idle_tick_ms);
        add_where_known!(measured_cold_loads, measured_first_loads, measured_preloads);
        add_where_known!(shadow_cold_loads, shadow_first_loads, shadow_preloads);
        add_where_known!(measured_respawns, shadow_respawns);
    }
}
