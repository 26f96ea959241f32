//! Two histories side by side, and the maps whose cost rose by more than their players explain.

mod sides;
mod usage;

use maplens_summary::{Day, Merge, Parts, ServerQuarter, Window, millis, minutes};
use serde::Serialize;
pub use usage::UsageChange;

use super::{Answer, Coverage};
use crate::model::{CostSums, History, MapHistory, Needs, Notice, Reader, Result, Selection};

pub const NEEDS: Needs =
    Needs { parts: Parts { quarters: true, lifecycle: true, ..Parts::NONE }, ..Needs::TOTALS };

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
    /// The maps with a cost after, and nothing before to hold it against.
    pub not_compared: Vec<String>,
    pub usage: Vec<UsageChange>,
}

/// Lists the maps that cost at least `factor` times what they did, for the same players.
pub fn compare(reader: &mut Reader, options: &CompareOptions) -> Result<Answer<Comparison>> {
    let [before, after] = sides::choose(reader, options)?.map(|choice| {
        let (window, content_version) = (choice.days, choice.version);
        let selection = Selection { window, content_version, ..reader.selection(NEEDS.view) };
        let reading = reader.read_selection(selection, NEEDS)?;
        if reading.history.servers.is_empty() {
            reader.notices.push(Notice::NothingStored(window));
        }
        Result::<_>::Ok(reading)
    });
    let [old, new] = [before?, after?];
    let (before, after) = (&old.history, &new.history);
    let mut body = side_by_side(before, after, options.factor);
    [body.before.version, body.after.version] =
        [&old, &new].map(|it| it.scope.selection.content_version.clone());
    let mut observed = before.observed.clone();
    observed.merge(&after.observed);
    let days = Window {
        from: before.window.from.min(after.window.from),
        to: before.window.to.max(after.window.to),
    };
    Ok(Answer { coverage: Coverage::new(after.calendar, days, &observed), body })
}

fn side_by_side(before: &History, after: &History, factor: f64) -> Comparison {
    let (mut maps, mut not_compared) = (Vec::new(), Vec::new());
    for map in after.maps.iter().filter(|map| map.cost.cost_ms > 0.0) {
        let earlier = before.index_of(map.name.key()).map(|index| &before.maps[index]);
        match earlier.and_then(|earlier| compared(earlier, map)) {
            Some(compared) => maps.push(compared),
            None => not_compared.push(map.name.to_string()),
        }
    }
    let maps_compared = maps.len();
    maps.retain(|map| map.times_expected >= factor);
    let added = |map: &ComparedMap| map.cost_ms_per_minute_after - map.expected_ms_per_minute;
    maps.sort_by(|a, b| added(b).total_cmp(&added(a)));
    Comparison {
        before: side(before),
        after: side(after),
        maps_compared,
        factor,
        maps,
        not_compared,
        usage: usage::changes(before, after),
    }
}

fn compared(before: &MapHistory, after: &MapHistory) -> Option<ComparedMap> {
    let active = |map: &MapHistory| {
        let totals = &map.totals;
        (totals.active_ms > 0).then(|| totals.active_ms as f64 / totals.player_ms as f64)
    };
    // Idle players cost less, so a livelier crowd counts as a larger one.
    let livelier = active(after).zip(active(before)).map_or(1.0, |(a, b)| (a / b).max(1.0));
    let expected = expected_ms(before, &after.cost, livelier).filter(|cost| *cost > 0.0)?;
    Some(ComparedMap {
        map: after.name.to_string(),
        times_expected: after.cost.cost_ms / expected,
        cost_ms_per_minute_before: before.cost.ms_per_minute()?,
        cost_ms_per_minute_after: after.cost.ms_per_minute()?,
        expected_ms_per_minute: expected / after.cost.loaded_minutes,
        mean_players_before: before.cost.mean_players()?,
        mean_players_after: after.cost.mean_players()?,
    })
}

/// The most that the minutes and players of `after` would have cost at the rates of `before`.
fn expected_ms(before: &MapHistory, after: &CostSums, livelier: f64) -> Option<f64> {
    let (peak, before) = (f64::from(before.totals.peak_players), &before.cost);
    let has_varied =
        before.empty_minutes() > 0.0 || peak >= VARIED_CROWD * before.mean_players()?;
    let player_minutes = after.player_minutes * livelier;
    let (old, new) = (before.split(), after.split());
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

fn side(history: &History) -> Side {
    let (mut whole, mut running) = (ServerQuarter::default(), history.observed.clone());
    for server in &history.servers {
        let named = server.summary.loops.values().map(|it| &it.quarters);
        let rounds = named.chain([&server.summary.quarters]).flat_map(|it| it.entries());
        rounds.for_each(|(_, quarter)| whole.merge(quarter));
        running.merge(&server.summary.running);
    }
    let totals = history.maps.iter().map(|map| &map.totals);
    let player_ms: f64 = totals.clone().map(|totals| totals.player_ms as f64).sum();
    let cost_ms: f64 = totals.map(|totals| millis(totals.cost_ns())).sum();
    let (observed_ms, running_ms) = (history.observed.total_ms(), running.total_ms());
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
