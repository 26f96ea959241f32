//! Maps' days.

use std::collections::{BTreeMap, BTreeSet};

use maplens_summary::{MapDay, MapDayKey, MapName, Merge, Parts, millis, minutes};

use super::{ONE_SOURCE_DAY, origin};
use crate::schema::MAP_DAYS;
use crate::value::{Value, values};
use crate::{Result, World};

impl World<'_> {
    pub(super) fn read_map_days(
        &mut self,
        filter: &str,
        parameters: &[Value<'_>],
        parts: Parts,
    ) -> Result<Vec<(MapDayKey, MapDay)>> {
        let optional = [
            ("sketches", parts.sketches),
            ("quarters", parts.quarters),
            ("lifecycle", parts.lifecycle),
            ("transitions", parts.transitions),
        ];
        let wanted = optional.into_iter().filter_map(|(column, wanted)| wanted.then_some(column));
        let blobs: Vec<&str> = std::iter::once("totals").chain(wanted).collect();
        let sql = format!(
            "SELECT day, server, origin, content_version, map_key, {} \
             FROM maplens.map_days WHERE {filter}",
            blobs.join(", ")
        );
        self.select(&sql, parameters, |row| {
            let key = MapDayKey {
                day: row[0].get()?,
                server: row[1].get::<&str>()?.into(),
                origin: origin(&row[2])?,
                content_version: row[3].get::<&str>()?.into(),
                map: MapName::from_stored(row[4].get()?, row[4].get()?),
            };
            let mut day = MapDay::default();
            for (column, blob) in blobs.iter().zip(&row[5..]) {
                match *column {
                    "sketches" => (day.players, day.tick_histogram) = blob.decoded()?,
                    "quarters" => day.quarters = blob.decoded()?,
                    "lifecycle" => day.lifecycle = blob.decoded()?,
                    "transitions" => day.transitions = blob.decoded()?,
                    _ => (day.totals, day.occupied) = blob.decoded()?,
                }
            }
            Ok((key, day))
        })
    }

    pub(super) fn add_map_days(&mut self, mut days: BTreeMap<MapDayKey, MapDay>) -> Result<()> {
        let world = self.name;
        let groups: BTreeSet<_> =
            days.keys().map(|key| (key.day, key.server.clone(), key.origin)).collect();
        for (day, server, origin) in groups {
            let parameters = values![world, day, &*server, origin.as_str()];
            let stored = self.read_map_days(ONE_SOURCE_DAY, &parameters, Parts::ALL)?;
            if !stored.is_empty() {
                let sql = format!("DELETE FROM maplens.map_days WHERE {ONE_SOURCE_DAY}");
                self.backend.execute(&sql, &parameters)?;
            }
            for (key, row) in stored {
                days.entry(key).or_default().merge(&row);
            }
        }
        self.backend.insert(&MAP_DAYS, &mut days.iter().map(|(key, day)| write(world, key, day)))
    }
}

fn write<'a>(world: &'a str, key: &'a MapDayKey, day: &MapDay) -> Vec<Value<'a>> {
    let totals = &day.totals;
    let ticks = (totals.ticks.count > 0).then_some(totals.ticks);
    let percentiles = day.tick_percentiles_ns();
    let measured = |nanos: u64| (nanos > 0).then(|| millis(nanos));
    Vec::from(values![
        world,
        key.day,
        &*key.server,
        key.origin.as_str(),
        &*key.content_version,
        key.map.key(),
        totals.visits,
        day.players.count(),
        minutes(totals.player_ms),
        minutes(totals.active_ms),
        minutes(day.occupied.total_ms()),
        totals.peak_players,
        totals.last_visit,
        totals.npc_interactions,
        totals.mob_kills,
        totals.packets(),
        totals.bytes(),
        totals.mob_count,
        totals.npc_count,
        totals.memory_bytes,
        measured(totals.cpu_ns),
        measured(totals.work_ns),
        ticks.map(|ticks| ticks.count),
        ticks.map(|ticks| millis(ticks.total_ns)),
        percentiles.map(|[median, _]| millis(median)),
        percentiles.map(|[_, p99]| millis(p99)),
        ticks.map(|ticks| millis(ticks.max_ns)),
        Value::encoded(&(totals, &day.occupied)),
        Value::encoded(&(&day.players, &day.tick_histogram)),
        Value::encoded(&day.quarters),
        Value::encoded(&day.lifecycle),
        Value::encoded(&day.transitions),
    ])
}
