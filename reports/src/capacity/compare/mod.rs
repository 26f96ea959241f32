//! Two histories side by side, and the maps, phases and activities whose cost rose
//! by more than their players explain.
//!
//! Doubt favours the map. If its crowd never varied, its cost may grow in proportion to its
//! players. If it had no players before, only its cost when empty is judged. A crowd with fewer
//! idle players counts as a larger one. A cost that grows faster than linearly with a much larger
//! crowd is named like any other rise.
//!
//! Phases and activities are judged over all compared maps, with the most growth that time or
//! players can explain. One is named if it passes the same factor, or is new, and adds 1% of all
//! cost.

mod parts;
mod patch;
mod sentences;
mod sides;
mod usage;

use maplens_summary::{
    Day, Intervals, MapName, Merge, Parts, ServerQuarter, Window, millis, minutes,
};
pub use parts::ComparedPart;
use parts::{ExplainedGrowth, PartComparison, PartKind};
pub use patch::{costly_patch, patch_selections};
use serde::Serialize;
use sides::SideChoice;
pub use usage::UsageChange;

use crate::core::{Answer, CostSums, Coverage, History, Needs, Notice, Rare, Reader, Result};

pub const NEEDS: Needs = Needs {
    parts: Parts { quarters: true, lifecycle: true, activities: true, ..Parts::NONE },
    ..Needs::TOTALS
};

/// Well clear of the few percent by which a map's cost drifts from week to week.
pub const DEFAULT_RISE: f64 = 1.25;
/// This share of a map's cost may be put down to the wrong one of its two parts. It matters where
/// a few players must tell what many would cost.
const DOUBT: f64 = 0.02;

/// A map that was never empty, and never had this many times its mean players, had a steady crowd.
const VARIED_CROWD: f64 = 1.25;

#[derive(Clone, Debug)]
pub struct CompareOptions {
    /// Without it, as many days as `after`, just before them.
    pub before: Option<Window>,
    /// Without it, the window's days after `before`.
    pub after: Option<Window>,
    /// Two content versions, in place of days.
    pub versions: Option<[String; 2]>,
    pub factor: f64,
}

/// One of the two, as a whole. The figures of the tick are `None` without whole-server ticks.
#[derive(Clone, Debug, Serialize)]
pub struct Side {
    pub version: Option<String>,
    pub from: Day,
    pub to: Day,
    pub observed_minutes: f64,
    pub mean_players: Option<f64>,
    pub cost_ms_per_minute: Option<f64>,
    pub mean_tick_ms: Option<f64>,
    pub tick_p99_ms: Option<f64>,
    pub worst_tick_ms: Option<f64>,
}

/// A map on both sides. Costs are per loaded minute.
#[derive(Clone, Debug, Serialize)]
pub struct ComparedMap {
    pub map: String,
    /// Its cost after, over `expected_ms_per_minute`.
    pub times_expected: f64,
    pub cost_ms_per_minute_before: f64,
    pub cost_ms_per_minute_after: f64,
    /// What it would have cost before with the players that it had after.
    pub expected_ms_per_minute: f64,
    pub mean_players_before: f64,
    pub mean_players_after: f64,
    /// This and the next make up most of the rise, if any one does.
    pub phase: Option<String>,
    pub activity: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub before: Side,
    pub after: Side,
    pub maps_compared: usize,
    /// The least `times_expected` that is listed.
    pub factor: f64,
    /// The largest unexplained cost first.
    pub maps: Vec<ComparedMap>,
    /// This and the next are over all compared maps, the largest unexplained cost first.
    pub phases: Vec<ComparedPart>,
    pub activities: Vec<ComparedPart>,
    /// The maps with a cost after, and nothing before to hold it against.
    pub not_compared: Vec<String>,
    pub usage: Vec<UsageChange>,
}

/// Lists what costs at least `factor` times what it did, for the same players.
pub fn compare(reader: &mut Reader, options: &CompareOptions) -> Result<Answer<Comparison>> {
    let [old, new] = sides::choose(reader, options)?;
    let before = Measured::read(reader, old)?;
    let after = Measured::read(reader, new)?;
    let body = Comparison::of(&before, &after, options.factor);

    let mut observed = before.observed;
    observed.merge(&after.observed);
    let days = Window {
        from: body.before.from.min(body.after.from),
        to: body.before.to.max(body.after.to),
    };
    Ok(Answer { coverage: Coverage::new(reader.source.calendar(), days, &observed), body })
}

impl Comparison {
    fn of(before: &Measured, after: &Measured, factor: f64) -> Self {
        // Both list every map that the world has heard of.
        let pairs = before.maps.iter().zip(&after.maps);
        let mut judged = Vec::new();
        let mut not_compared = Vec::new();
        for (place, (old, new)) in
            pairs.clone().enumerate().filter(|(_, (_, new))| new.cost.cost_ms > 0.0)
        {
            match compared(old, new) {
                Some((map, growth)) => judged.push((place, map, growth)),
                None => not_compared.push(new.name.to_string()),
            }
        }
        let maps_compared = judged.len();
        let growths = judged.iter().map(|(place, _, growth)| (*place, *growth));
        let parts = PartComparison::new(before, after, growths);

        let added = |map: &ComparedMap| map.cost_ms_per_minute_after - map.expected_ms_per_minute;
        let risen = judged.into_iter().filter(|(_, map, _)| map.times_expected >= factor);
        let mut maps = Vec::from_iter(risen.map(|(place, map, _)| {
            let added_ms = added(&map) * after.maps[place].cost.loaded_minutes;
            let phase = parts.behind(PartKind::Phase, place, added_ms);
            ComparedMap {
                phase,
                activity: parts.behind(PartKind::Activity, place, added_ms),
                ..map
            }
        }));
        maps.sort_by(|a, b| added(b).total_cmp(&added(a)));
        Self {
            before: before.side.clone(),
            after: after.side.clone(),
            maps_compared,
            factor,
            maps,
            phases: parts.risen(PartKind::Phase, factor),
            activities: parts.risen(PartKind::Activity, factor),
            not_compared,
            usage: usage::changes(pairs),
        }
    }

    /// Whether it lists any map, phase or activity.
    pub fn has_a_rise(&self) -> bool {
        !(self.maps.is_empty() && self.phases.is_empty() && self.activities.is_empty())
    }
}

/// The little that is compared of a history, so that two need not be held at once.
struct Measured {
    side: Side,
    observed: Intervals,
    running_minutes: f64,
    maps: Vec<MeasuredMap>,
    phases: parts::Parts,
    activities: parts::Parts,
}

struct MeasuredMap {
    name: MapName,
    cost: Rare<CostSums>,
    observed_ms: i64,
    player_ms: i64,
    active_ms: i64,
    peak_players: u32,
    had_players: bool,
}

impl Measured {
    fn read(reader: &mut Reader, choice: SideChoice) -> Result<Self> {
        let reading = reader.read_selection(choice.selection(reader), NEEDS)?;
        let history = &reading.history;
        reader
            .notices
            .extend(history.servers.is_empty().then_some(Notice::NothingStored(choice.days)));
        let mut running = history.observed.clone();
        history.servers.iter().for_each(|server| running.merge(&server.summary.running));
        let maps = history.maps.iter().map(|map| MeasuredMap {
            name: map.name.clone(),
            cost: map.cost.clone(),
            observed_ms: map.observed.total_ms(),
            player_ms: map.totals.player_ms,
            active_ms: map.totals.active_ms,
            peak_players: map.totals.peak_players,
            had_players: map.totals.had_players(),
        });
        Ok(Self {
            side: Side { version: choice.version, ..side(history, running.total_ms()) },
            observed: history.reported(),
            running_minutes: minutes(running.total_ms()),
            maps: maps.collect(),
            phases: parts::phases_of(history),
            activities: parts::activities_of(&reading),
        })
    }
}

fn compared(before: &MeasuredMap, after: &MeasuredMap) -> Option<(ComparedMap, ExplainedGrowth)> {
    let active = |map: &MeasuredMap| {
        (map.active_ms > 0).then(|| map.active_ms as f64 / map.player_ms as f64)
    };
    // Idle players cost less, so a livelier crowd counts as a larger one.
    let livelier = active(after).zip(active(before)).map_or(1.0, |(a, b)| (a / b).max(1.0));
    let expected = expected_ms(before, &after.cost, livelier).filter(|cost| *cost > 0.0)?;
    let map = ComparedMap {
        map: after.name.to_string(),
        times_expected: after.cost.cost_ms / expected,
        cost_ms_per_minute_before: before.cost.ms_per_minute()?,
        cost_ms_per_minute_after: after.cost.ms_per_minute()?,
        expected_ms_per_minute: expected / after.cost.loaded_minutes,
        mean_players_before: before.cost.mean_players()?,
        mean_players_after: after.cost.mean_players()?,
        phase: None,
        activity: None,
    };
    Some((map, ExplainedGrowth::of_map(before, after, expected)))
}

/// The most that the minutes and players of `after` would have cost at the rates of `before`.
fn expected_ms(before: &MeasuredMap, after: &CostSums, livelier: f64) -> Option<f64> {
    let peak = f64::from(before.peak_players);
    let before = &before.cost;
    let has_varied =
        before.empty_minutes() > 0.0 || peak >= VARIED_CROWD * before.mean_players()?;
    let player_minutes = after.player_minutes * livelier;
    let old = before.split();
    let new = after.split();
    let Some(empty) = old.empty_ms_per_minute.filter(|_| has_varied) else {
        // A steady crowd cannot tell the two parts apart, so either may be the whole cost.
        let by_time = before.ms_per_minute()? * after.loaded_minutes;
        return Some(by_time.max(before.cost_ms / before.player_minutes * player_minutes));
    };
    let each = match old.ms_per_player_minute {
        Some(each) => {
            let at_most = each + DOUBT * before.cost_ms / before.player_minutes;
            new.ms_per_player_minute.map_or(at_most, |new| new.clamp(each, at_most))
        }
        None if player_minutes == 0.0 => 0.0,
        // With no players before, only the cost when empty can be judged.
        None => new.ms_per_player_minute?,
    };
    let evicted =
        (before.evicted_minutes > 0.0).then(|| before.evicted_cost_ms / before.evicted_minutes);
    Some(
        empty * (after.loaded_minutes - after.evicted_minutes)
            + evicted.unwrap_or(empty) * after.evicted_minutes
            + each * player_minutes,
    )
}

fn side(history: &History, running_ms: i64) -> Side {
    let mut whole = ServerQuarter::default();
    for server in &history.servers {
        let named = server.summary.loops.values().map(|named| &named.quarters);
        let rounds =
            named.chain([&server.summary.quarters]).flat_map(|quarters| quarters.entries());
        rounds.for_each(|(_, quarter)| whole.merge(quarter));
    }
    let totals = history.maps.iter().map(|map| &map.totals);
    let player_ms: f64 = totals.clone().map(|totals| totals.player_ms as f64).sum();
    let cost_ms: f64 = totals.map(|totals| millis(totals.cost_ns())).sum();
    let observed_ms = history.observed.total_ms();
    let ticks = (whole.ticks.count > 0).then_some(whole.ticks);
    let p99 = whole.tick_histogram.quantiles_ns([0.99]);
    Side {
        version: None,
        from: history.window.from,
        to: history.window.to,
        observed_minutes: minutes(observed_ms),
        mean_players: (observed_ms > 0).then(|| player_ms / observed_ms as f64),
        cost_ms_per_minute: (cost_ms > 0.0 && running_ms > 0)
            .then(|| cost_ms / minutes(running_ms)),
        mean_tick_ms: ticks.map(|ticks| millis(ticks.total_ns) / ticks.count as f64),
        tick_p99_ms: p99.map(|[p99]| millis(p99.min(whole.ticks.max_ns))),
        worst_tick_ms: ticks.map(|ticks| millis(ticks.max_ns)),
    }
}
