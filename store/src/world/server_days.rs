//! Servers' days.

use std::collections::BTreeMap;

use maplens_summary::{
    Merge, Parts, RunKey, ServerDay, ServerDayKey, Span, TickTotals, Timestamp, Window, millis,
    minutes,
};

use super::{RowContent, SourceDay, blob_cells, origin, summary_in};
use crate::blobs::{InBlobs, column_list};
use crate::schema::{OBSERVED_SPANS, SERVER_DAYS};
use crate::value::{Value, values};
use crate::{Result, World};

const SCHEMA_WITH_MAP_PROCESSES: i64 = 3;

impl World<'_> {
    /// Every stored server day, without its quarter hours.
    pub fn server_days(&mut self) -> Result<Vec<(ServerDayKey, ServerDay)>> {
        let mut days = self.read_server_days("world = ?", &values![self.name], Parts::NONE)?;
        for source in self.journal()?.keys() {
            days.extend(self.read_entries(source, 0, Parts::NONE, &|_| false)?.servers);
        }
        Ok(days)
    }

    /// Which sources have which of a window's days, in order.
    pub fn source_days(&mut self, window: Window) -> Result<Vec<SourceDay>> {
        let sql = "SELECT DISTINCT day, server, origin FROM maplens.server_days \
                   WHERE world = ? AND day >= ? AND day <= ?";
        let mut days = self.select(sql, &values![self.name, window.from, window.to], |row| {
            let server = row[1].get::<&str>()?.into();
            Ok(SourceDay { day: row[0].get()?, server, origin: origin(&row[2])? })
        })?;
        days.sort();
        Ok(days)
    }

    /// Whether any import observed some of this time.
    pub fn has_imports_during(&mut self, span: Span) -> Result<bool> {
        let rows = "maplens.observed_spans WHERE world = ? AND day >= ? AND day <= ? \
                    AND origin <> 'probe' AND start_ms < ? AND end_ms > ?";
        let [first_day, last_day] = [span.start, span.end].map(|time| self.calendar.day_of(time));
        let parameters = values![self.name, first_day, last_day, span.end.0, span.start.0];
        Ok(self.count(rows, &parameters)? > 0)
    }

    /// From the first report of a process that runs one map to the last, if there are such.
    pub fn map_process_extent(&mut self) -> Result<Option<Span>> {
        if self.version < SCHEMA_WITH_MAP_PROCESSES {
            return Ok(None);
        }
        let sql = "SELECT MIN(start_ms), MAX(end_ms) FROM maplens.observed_spans \
                   WHERE world = ? AND day_start_ms IS NOT NULL";
        let extents = self.select(sql, &values![self.name], |row| {
            let bounds = row[0].get::<Option<i64>>()?.zip(row[1].get::<Option<i64>>()?);
            Ok(bounds.map(|(start, end)| Span::new(Timestamp(start), Timestamp(end))))
        })?;
        Ok(extents.into_iter().flatten().next())
    }

    /// The rows that meet a condition and hold their summaries.
    pub(super) fn read_server_days(
        &mut self,
        filter: &str,
        parameters: &[Value<'_>],
        parts: Parts,
    ) -> Result<Vec<(ServerDayKey, ServerDay)>> {
        let blobs = ServerDay::blobs_for(parts);
        let sql = format!(
            "SELECT day, server, origin, content_version, run, {} \
             FROM maplens.server_days WHERE {filter}",
            column_list(&blobs)
        );
        let rows = self.select(&sql, parameters, |row| {
            let server = row[1].get::<&str>()?.into();
            let key = ServerDayKey {
                day: row[0].get()?,
                run: RunKey { server, origin: origin(&row[2])?, run: row[4].get()? },
                content_version: row[3].get::<&str>()?.into(),
            };
            Ok(summary_in(&row[5..], &blobs, parts)?.map(|day| (key, day)))
        })?;
        Ok(rows.into_iter().flatten().collect())
    }

    pub(super) fn insert_server_days(
        &mut self,
        days: &BTreeMap<ServerDayKey, ServerDay>,
        content: RowContent,
    ) -> Result<()> {
        let world = self.name;
        let calendar = self.calendar;
        let mut spans = days.iter().flat_map(|(ServerDayKey { day, run, .. }, summary)| {
            let whole_day = summary.process_per_map.then(|| calendar.span_of(*day));
            observed_spans(summary).map(move |(map, span)| {
                Vec::from(values![
                    world,
                    *day,
                    &*run.server,
                    run.origin.as_str(),
                    run.run,
                    span.start.0,
                    span.end.0,
                    summary.polls_saved_maps.then_some(true),
                    map,
                    whole_day.map(|day| day.start.0),
                    whole_day.map(|day| day.end.0),
                    whole_day.map(|_| summary.is_unbroken()),
                ])
            })
        });
        self.backend.insert(&OBSERVED_SPANS, &mut spans)?;
        self.insert_stalls(days)?;
        let mut rows = days.iter().map(|(key, day)| {
            figures(world, key, day).into_iter().chain(blob_cells(day, content)).collect()
        });
        self.backend.insert(&SERVER_DAYS, &mut rows)
    }
}

/// The run's own, and then those of each map that it could not always count.
fn observed_spans(day: &ServerDay) -> impl Iterator<Item = (Option<&str>, Span)> {
    let of_maps = day.uncounted.iter().flat_map(|(map, gaps)| {
        let mut spans = day.observed.difference(gaps).spans().to_vec();
        // An empty one, so that the map has a row even if it was never counted.
        spans.extend(gaps.extent().map(|gap| Span::new(gap.start, gap.start)));
        spans.into_iter().map(|span| (Some(map.as_str()), span))
    });
    day.observed.spans().iter().map(|span| (None, *span)).chain(of_maps)
}

fn figures<'a>(world: &'a str, key: &'a ServerDayKey, day: &ServerDay) -> Vec<Value<'a>> {
    let mut ticks = TickTotals::default();
    for rounds in day.loops.values().map(|named| &named.quarters).chain([&day.quarters]) {
        rounds.entries().iter().for_each(|(_, quarter)| ticks.merge(&quarter.ticks));
    }
    let ticks = (ticks.count > 0).then_some(ticks);
    Vec::from(values![
        world,
        key.day,
        &*key.run.server,
        key.run.origin.as_str(),
        &*key.content_version,
        key.run.run,
        minutes(day.running.total_ms()),
        minutes(day.observed.total_ms()),
        day.running.extent().map(|span| span.end),
        ticks.map(|ticks| ticks.count),
        ticks.map(|ticks| millis(ticks.total_ns)),
        ticks.map(|ticks| millis(ticks.max_ns)),
        day.drops.events,
        day.drops.frames,
        day.drops.maps,
    ])
}
