//! Servers' days.

use std::collections::{BTreeMap, BTreeSet};

use maplens_summary::{
    Merge, Parts, Quarters, RunKey, ServerDay, ServerDayKey, TickTotals, millis, minutes,
};

use super::{ONE_SOURCE_DAY, origin};
use crate::schema::{OBSERVED_SPANS, SERVER_DAYS};
use crate::value::{Value, values};
use crate::{Result, World};

impl World<'_> {
    /// Every stored server day, without its quarter hours.
    pub fn server_days(&mut self) -> Result<Vec<(ServerDayKey, ServerDay)>> {
        self.read_server_days("world = ?", &values![self.name], Parts::NONE)
    }

    pub(super) fn read_server_days(
        &mut self,
        filter: &str,
        parameters: &[Value<'_>],
        parts: Parts,
    ) -> Result<Vec<(ServerDayKey, ServerDay)>> {
        let quarters = if parts.quarters { ", quarters" } else { "" };
        let sql = format!(
            "SELECT day, server, origin, content_version, run, totals{quarters} \
             FROM maplens.server_days WHERE {filter}"
        );
        self.select(&sql, parameters, |row| {
            let server = row[1].get::<&str>()?.into();
            let key = ServerDayKey {
                day: row[0].get()?,
                run: RunKey { server, origin: origin(&row[2])?, run: row[4].get()? },
                content_version: row[3].get::<&str>()?.into(),
            };
            let (running, observed, drops, stray_leaves, poll_interval_ms) = row[5].decoded()?;
            let quarters = row.get(6).map_or(Ok(Quarters::default()), Value::decoded)?;
            let day = ServerDay {
                running,
                observed,
                drops,
                stray_leaves,
                poll_interval_ms,
                quarters,
                ..ServerDay::default()
            };
            Ok((key, day))
        })
    }

    pub(super) fn add_server_days(
        &mut self,
        mut days: BTreeMap<ServerDayKey, ServerDay>,
    ) -> Result<()> {
        let world = self.name;
        let groups: BTreeSet<_> =
            days.keys().map(|key| (key.day, key.run.server.clone(), key.run.origin)).collect();
        for (day, server, origin) in groups {
            let parameters = values![world, day, &*server, origin.as_str()];
            let stored = self.read_server_days(ONE_SOURCE_DAY, &parameters, Parts::ALL)?;
            if !stored.is_empty() {
                for table in [&SERVER_DAYS, &OBSERVED_SPANS] {
                    let sql = format!("DELETE FROM maplens.{} WHERE {ONE_SOURCE_DAY}", table.name);
                    self.backend.execute(&sql, &parameters)?;
                }
            }
            for (key, row) in stored {
                days.entry(key).or_default().merge(&row);
            }
        }
        let mut spans = days.iter().flat_map(|(ServerDayKey { day, run, .. }, summary)| {
            summary.observed.spans().iter().map(|span| {
                let (origin, start, end) = (run.origin.as_str(), span.start.0, span.end.0);
                Vec::from(values![world, *day, &*run.server, origin, run.run, start, end])
            })
        });
        self.backend.insert(&OBSERVED_SPANS, &mut spans)?;
        self.backend.insert(&SERVER_DAYS, &mut days.iter().map(|(key, day)| write(world, key, day)))
    }
}

fn write<'a>(world: &'a str, key: &'a ServerDayKey, day: &ServerDay) -> Vec<Value<'a>> {
    let mut ticks = TickTotals::default();
    day.quarters.entries().iter().for_each(|(_, quarter)| ticks.merge(&quarter.ticks));
    let ticks = (ticks.count > 0).then_some(ticks);
    let totals = (&day.running, &day.observed, day.drops, day.stray_leaves, day.poll_interval_ms);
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
        Value::encoded(&totals),
        Value::encoded(&day.quarters),
    ])
}
