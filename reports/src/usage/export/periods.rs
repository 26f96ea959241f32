//! A row for each map and hour or quarter hour.

use chrono::{DateTime, Utc};
use maplens_summary::{Day, DayRows, MapDay, MapQuarter, Merge, QUARTER_MS, Span, millis, minutes};
use serde::Serialize;

use super::ExportOptions;
use crate::core::{History, MapHistory, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Period {
    Hour,
    Quarter,
}

/// The figures that are kept by quarter hour, under the keys of a day's row.
#[derive(Clone, Debug, Serialize)]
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
}

/// By map, and then by time. `history` is that of the day.
pub(crate) fn rows_of(
    scope: &Scope,
    day: DayRows,
    history: History,
    period: Period,
    options: ExportOptions,
) -> impl Iterator<Item = PeriodUsage> + use<> {
    let mut stored: Vec<Vec<(bool, MapDay)>> = vec![Vec::new(); history.maps.len()];
    for (key, row) in day.maps {
        let index = scope.name_of(key.map.key()).and_then(|name| history.index_of(name.key()));
        if let Some(index) = index.filter(|_| scope.selects(&key.server, &key.content_version)) {
            let is_gateway =
                history.servers.iter().any(|it| it.is_gateway && it.name == key.server);
            stored[index].push((is_gateway, *row));
        }
    }
    let maps = stored.into_iter().enumerate();
    maps.flat_map(move |(index, rows)| {
        of_map(&history.maps[index], &history, &rows, period, options)
    })
}

/// Each of `rows` says whether it is a gateway's.
fn of_map(
    map: &MapHistory,
    history: &History,
    rows: &[(bool, MapDay)],
    period: Period,
    options: ExportOptions,
) -> Vec<PeriodUsage> {
    let (day, step) = (history.span(), if period == Period::Hour { 4 } else { 1 });
    let mut sums = vec![MapQuarter::default(); day.by_quarter().count().div_ceil(step)];
    // As in the day's own row, a gateway's ticks may count as work.
    let all_ticks =
        rows.iter().fold(0_u64, |sum, (_, row)| sum.saturating_add(row.totals.ticks.count));
    for (is_gateway, row) in rows {
        let is_work = *is_gateway && all_ticks > map.totals.ticks.count;
        for (quarter, figures) in row.quarters.entries() {
            let as_work = MapQuarter { work_ns: figures.cost_ns(), ..MapQuarter::default() };
            if let Some(sum) = sums.get_mut((quarter.0 - day.start.quarter().0) as usize / step) {
                sum.merge(if is_work { &as_work } else { figures });
            }
        }
    }
    let (knows_visits, length_ms) = (map.knows_visits(history), step as i64 * QUARTER_MS);
    let rows = (0..).zip(sums).filter_map(|(number, sum)| {
        let start = day.start + number * length_ms;
        let span = Span::new(start, start + length_ms);
        let (observed_ms, occupied_ms) =
            (map.observed.ms_within(span), map.occupied.ms_within(span));
        let is_active = occupied_ms > 0 || sum != MapQuarter::default();
        let is_seen = observed_ms > 0 || sum.visits > 0;
        (is_active || observed_ms > 0 && !options.only_active).then(|| PeriodUsage {
            day: history.window.from,
            starts_at: start.to_utc(),
            map: map.name.spelling().to_owned(),
            visits: (is_seen && knows_visits).then_some(sum.visits),
            player_minutes: is_seen.then(|| minutes(sum.player_ms)),
            peak_players: is_seen.then_some(sum.peak_players),
            observed_minutes: minutes(observed_ms),
            occupied_minutes: is_seen.then(|| minutes(occupied_ms)),
            tick_count: (sum.ticks.count > 0).then_some(sum.ticks.count),
            tick_max_ms: (sum.ticks.count > 0).then(|| millis(sum.ticks.max_ns)),
            cost_ms: (sum.cost_ns() > 0).then(|| millis(sum.cost_ns())),
        })
    });
    rows.collect()
}
