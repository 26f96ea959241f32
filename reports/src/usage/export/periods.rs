//! A row for each map and hour or quarter hour.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use maplens_summary::{
    Day, DayRows, MapDay, MapQuarter, Merge, QUARTER_MS, Quarter, Span, millis, minutes,
};
use serde::Serialize;

use super::{ExportOptions, history_of};
use crate::core::{History, MapHistory, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Period {
    Hour,
    Quarter,
}

/// What gets rows of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SplitBy {
    pub server: bool,
    pub version: bool,
    pub phase: bool,
}

/// The figures that are kept by quarter hour, under the keys of a day's row.
#[derive(Clone, Debug, Default, Serialize)]
pub struct PeriodUsage {
    pub day: Day,
    pub starts_at: DateTime<Utc>,
    pub map: String,
    pub visits: Option<u32>,
    pub player_minutes: Option<f64>,
    pub peak_players: Option<u32>,
    pub observed_minutes: f64,
    pub occupied_minutes: Option<f64>,
    pub tick_count: Option<u64>,
    pub tick_max_ms: Option<f64>,
    pub cost_ms: Option<f64>,
    /// These three are `None` unless the rows are split by them.
    pub server: Option<String>,
    pub version: Option<String>,
    /// A phase's row holds only its cost. The row without one holds all else, so sums still hold.
    pub phase: Option<String>,
}

/// One day's rows.
pub(super) fn rows_of(
    scope: &Scope,
    day: DayRows,
    period: Period,
    options: ExportOptions,
) -> impl Iterator<Item = PeriodUsage> {
    let split = options.split;
    let sources = day.servers.iter().map(|(key, _)| key);
    let sources = sources.filter(|key| scope.selects(&key.run.server, &key.content_version));
    let parts = BTreeSet::from_iter(sources.map(|key| {
        let server = split.server.then(|| key.run.server.to_string());
        (server, split.version.then(|| key.content_version.to_string()))
    }));
    let day = Rc::new(day);
    parts.into_iter().flat_map(move |(server, version)| {
        let rows = if split.server || split.version {
            let mut part = scope.narrowed(scope.stored().map(|(name, _)| name));
            part.selection.server = server.clone().or(part.selection.server);
            part.selection.content_version = version.clone();
            rows_in(&part, day.clone(), period, options)
        } else {
            rows_in(scope, day.clone(), period, options)
        };
        let version = version.filter(|version| !version.is_empty());
        rows.map(move |row| PeriodUsage { server: server.clone(), version: version.clone(), ..row })
    })
}

/// Those of a scope's servers and version: by map, and then by time.
fn rows_in(
    scope: &Scope,
    day: Rc<DayRows>,
    period: Period,
    options: ExportOptions,
) -> impl Iterator<Item = PeriodUsage> + use<> {
    let history = history_of(scope, &day, options);
    let mut places = vec![Vec::new(); history.maps.len()];
    for (place, (key, _)) in day.maps.iter().enumerate() {
        let index = scope.name_of(key.map.key()).and_then(|name| history.index_of(name.key()));
        if let Some(index) = index.filter(|_| scope.selects(&key.server, &key.content_version)) {
            places[index].push(place);
        }
    }
    places.into_iter().enumerate().flat_map(move |(index, places)| {
        let map = &history.maps[index];
        let stored = places.into_iter().map(|place| &day.maps[place]).map(|(key, row)| {
            let mut servers = history.servers.iter();
            (servers.any(|server| server.is_gateway && server.name == key.server), &**row)
        });
        let sums = sums_of(map, history.span(), &Vec::from_iter(stored), period);
        rows_of_map(map, &history, sums, period, options.only_active)
    })
}

impl Period {
    fn quarters(self) -> usize {
        if self == Self::Hour { 4 } else { 1 }
    }
}

/// A map's period.
#[derive(Clone, Default)]
struct Sums {
    figures: MapQuarter,
    phases_ns: BTreeMap<Arc<str>, u64>,
}

/// For each period of a day. Each of `rows` says whether it is a gateway's.
fn sums_of(map: &MapHistory, day: Span, rows: &[(bool, &MapDay)], period: Period) -> Vec<Sums> {
    let mut sums = vec![Sums::default(); day.by_quarter().count().div_ceil(period.quarters())];
    let place =
        |quarter: &Quarter| (quarter.0 - day.start.quarter().0) as usize / period.quarters();
    // As in the day's own row, a gateway's ticks may count as work.
    let all_ticks =
        rows.iter().fold(0_u64, |sum, (_, row)| sum.saturating_add(row.totals.ticks.count));
    for (is_gateway, row) in rows {
        let is_work = *is_gateway && all_ticks > map.totals.ticks.count;
        for (quarter, figures) in row.quarters.entries() {
            let as_work = MapQuarter { work_ns: figures.cost_ns(), ..MapQuarter::default() };
            if let Some(sum) = sums.get_mut(place(quarter)) {
                sum.figures.merge(if is_work { &as_work } else { figures });
            }
        }
        for (phase, quarters) in &row.phase_quarters {
            for (quarter, cost_ns) in quarters.entries() {
                if let Some(sum) = sums.get_mut(place(quarter)) {
                    sum.phases_ns.entry(phase.clone()).or_default().merge(cost_ns);
                }
            }
        }
    }
    sums
}

fn rows_of_map(
    map: &MapHistory,
    history: &History,
    sums: Vec<Sums>,
    period: Period,
    only_active: bool,
) -> Vec<PeriodUsage> {
    let knows_visits = map.knows_visits(history);
    let length_ms = period.quarters() as i64 * QUARTER_MS;
    let midnight = history.span().start;
    let mut rows = Vec::new();
    for (number, Sums { figures, phases_ns }) in (0..).zip(sums) {
        let start = midnight + number * length_ms;
        let span = Span::new(start, start + length_ms);
        let observed_ms = map.observed.ms_within(span);
        let occupied_ms = map.occupied.ms_within(span);
        let is_active = occupied_ms > 0 || figures != MapQuarter::default();
        if !is_active && (observed_ms == 0 || only_active) {
            continue;
        }
        let blank = || PeriodUsage {
            day: history.window.from,
            starts_at: start.to_utc(),
            map: map.name.spelling().to_owned(),
            ..PeriodUsage::default()
        };
        let is_seen = observed_ms > 0 || figures.visits > 0;
        let has_ticks = figures.ticks.count > 0;
        let other_ns =
            phases_ns.values().fold(figures.cost_ns(), |rest, ns| rest.saturating_sub(*ns));
        rows.push(PeriodUsage {
            visits: (is_seen && knows_visits).then_some(figures.visits),
            player_minutes: is_seen.then(|| minutes(figures.player_ms)),
            peak_players: is_seen.then_some(figures.peak_players),
            observed_minutes: minutes(observed_ms),
            occupied_minutes: is_seen.then(|| minutes(occupied_ms)),
            tick_count: has_ticks.then_some(figures.ticks.count),
            tick_max_ms: has_ticks.then(|| millis(figures.ticks.max_ns)),
            cost_ms: (figures.cost_ns() > 0).then(|| millis(other_ns)),
            ..blank()
        });
        rows.extend(phases_ns.into_iter().map(|(phase, cost_ns)| PeriodUsage {
            phase: Some(phase.to_string()),
            cost_ms: Some(millis(cost_ns)),
            ..blank()
        }));
    }
    rows
}
