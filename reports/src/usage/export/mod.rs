//! A row for each map and day. There may be millions, so they are handed over as they are made.

mod periods;

use maplens_summary::{Day, DayRows, Intervals, Merge, Parts};
pub use periods::{Period, PeriodUsage, SplitBy};
use serde::Serialize;

use crate::core::{Answer, Coverage, History, Reader, Result, Scope};
use crate::usage::lists::NEEDS;
use crate::usage::map_usage::MapUsage;

#[derive(Clone, Copy, Debug, Default)]
pub struct ExportOptions {
    /// Leaves out the rows in which nothing happened.
    pub only_active: bool,
    /// Only for hours and quarter hours.
    pub split: SplitBy,
}

#[derive(Clone, Debug, Serialize)]
pub struct DayUsage {
    pub day: Day,
    #[serde(flatten)]
    pub usage: MapUsage,
}

/// Gives `consume` the rows, by day and then by map.
pub fn by_day<T: Send>(
    reader: &mut Reader,
    options: ExportOptions,
    consume: impl FnOnce(Answer<&mut dyn Iterator<Item = DayUsage>>) -> T + Send,
) -> Result<T> {
    let scope = reader.scope(reader.selection(NEEDS.view))?;
    let window = reader.window;
    let coverage = coverage(reader)?;
    reader.stream(&[(window, NEEDS.parts)], None, |days| {
        let mut rows = days.flat_map(|day| rows_of(history_of(&scope, &day, options), options));
        consume(Answer { coverage, body: &mut rows })
    })
}

/// Gives `consume` the rows, by day, server and version where split by those, map, and time.
pub fn by_period<T: Send>(
    reader: &mut Reader,
    period: Period,
    options: ExportOptions,
    consume: impl FnOnce(Answer<&mut dyn Iterator<Item = PeriodUsage>>) -> T + Send,
) -> Result<T> {
    let scope = reader.scope(reader.selection(NEEDS.view))?;
    let window = reader.window;
    let coverage = coverage(reader)?;
    let parts = Parts { quarters: true, phases: options.split.phase, ..Parts::NONE };
    reader.stream(&[(window, parts)], None, |days| {
        let mut rows = days.flat_map(|day| periods::rows_of(&scope, day, period, options));
        consume(Answer { coverage, body: &mut rows })
    })
}

/// Known before any map's day is read.
pub(crate) fn coverage(reader: &mut Reader) -> Result<Coverage> {
    let mut observed = Intervals::default();
    for (key, day) in reader.source.server_days()? {
        if reader.query.server.as_deref().is_none_or(|name| *name == *key.run.server) {
            observed.merge(&day.observed);
        }
    }
    Ok(Coverage::new(reader.source.calendar(), reader.window, &observed))
}

fn history_of(scope: &Scope, day: &DayRows, options: ExportOptions) -> History {
    if options.only_active {
        History::of_day(&scope.narrowed(day.maps.iter().map(|(key, _)| &key.map)), day)
    } else {
        History::of_day(scope, day)
    }
}

/// The rows of a one-day history: one for each map that a server named.
pub(crate) fn rows_of(history: History, options: ExportOptions) -> impl Iterator<Item = DayUsage> {
    (0..history.maps.len()).filter_map(move |index| {
        let map = &history.maps[index];
        (!map.hosts.is_empty() && (map.is_active() || !options.only_active))
            .then(|| DayUsage { day: history.window.from, usage: MapUsage::of(map, &history) })
    })
}
